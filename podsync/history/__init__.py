"""Filling in the episodes that a feed no longer lists. `docs/history.md` describes it."""

from podsync.history.requesting import request_backfill

__all__ = ["request_backfill"]
