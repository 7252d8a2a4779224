"""One check of one podcast: fetch, read, write, and record the outcome."""
