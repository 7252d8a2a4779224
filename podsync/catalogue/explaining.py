"""A podcast's state in plain sentences, for the command line and the operator's page."""

from dataclasses import dataclass

from podsync import clock
from podsync.clock import EPOCH
from podsync.dispatch import leases
from podsync.dispatch.due import is_active
from podsync.store.documents import Record


@dataclass(frozen=True, slots=True)
class Explanation:
    status: str
    next_check: str
    is_scheduled: bool
    history: str


def explain(podcast: Record) -> Explanation:
    return Explanation(_status(podcast), _next_check(podcast), is_active(podcast), _history(podcast))


def _status(podcast: Record) -> str:
    status = podcast.get("episode_sync_status") or "pending"
    if code := podcast.get("episode_sync_error"):
        return f"{status} ({code}: {podcast.get('episode_sync_error_message')})"
    return status


def _next_check(podcast: Record) -> str:
    now = clock.now()
    if podcast.get("local") or not podcast.get("feed_url"):
        return "Never fetched, because the app keeps this podcast itself."
    if (podcast.get(leases.UNTIL) or EPOCH) > now:
        running = podcast.get(leases.STATE) == "running"
        return "A worker has it now." if running else "It is in the queue, waiting for a worker."
    if podcast.get("paused"):
        return "Never due, because it is paused."
    if podcast.get("gone"):
        return "Not checked again unless asked for, because the feed is gone."
    reason = podcast.get("episode_sync_reason") or "It has never been checked."
    is_due = (podcast.get("next_episode_sync_at") or EPOCH) <= now
    return f"Due, and waiting for the dispatcher to have room. {reason}" if is_due else reason


def _history(podcast: Record) -> str:
    parts = [podcast.get("history_backfill_status") or "pending"]
    if earliest := podcast.get("history_earliest_publish_date"):
        parts.append(f"back to {earliest:%Y-%m-%d}")
    if missing := podcast.get("history_missing_episodes"):
        parts.append(f"{missing} missing")
    reason = podcast.get("history_backfill_reason")
    return ", ".join(parts) + (f" ({reason})" if reason else "")
