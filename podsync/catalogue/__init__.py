"""Adding, finding, changing and removing podcasts."""
