"""One module per command, named as the command. Each has a one-line summary and exposes `command`."""
