"""Delivers the event log as Standard Webhooks. `docs/events.md` describes the rules."""

from podsync.push.webhooks.progress import backlog

__all__ = ["backlog"]
