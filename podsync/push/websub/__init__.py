"""Subscribes to the hubs that feeds name, and takes their pushes. `docs/push.md` has the rules."""
