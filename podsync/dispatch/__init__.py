"""Which podcasts are due, and handing them to the workers."""
