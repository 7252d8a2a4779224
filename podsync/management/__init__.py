"""The `podsync` command."""

from podsync.management.frame import main

__all__ = ["main"]
