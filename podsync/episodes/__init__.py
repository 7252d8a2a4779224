"""Which episode an item is, and what to write about it."""
