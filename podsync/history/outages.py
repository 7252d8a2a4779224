"""When to try a source again, and when to give it up. Pure."""

from datetime import datetime

from podsync import clock
from podsync.errors import FeedError
from podsync.fetch.rules import TRANSIENT
from podsync.history.walk import Walk, ending, going_on
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.sync.outcomes import FAILURE_WAITS, JITTER
from podsync.units import WEEK


def after_failure(
    walk: Walk, error: FeedError, cause: str, now: datetime, settings: Settings, chance: float
) -> Record:
    """The podcast's update. A passing fault gets a feed's quick attempts, each in its own turn."""
    failures = max(walk.failures + 1, 0 if error.code in TRANSIENT else settings.fetch_attempts)
    since = walk.failing_since or now
    left = WEEK * settings.time_scale - (now - since).total_seconds()
    if left <= 0 and failures > settings.fetch_attempts:
        return ending(walk.recovered(), "failed", f"{cause}; given up after a week of retries")
    wait = _wait(failures, settings) * (1 - JITTER + 2 * JITTER * chance)
    due_at = clock.after(now, max(min(wait, left), error.retry_after or 0))
    return going_on(walk.but(failures=failures, failing_since=since), due_at, cause)


def is_outage(walk: Walk, settings: Settings) -> bool:
    """Whether the quick attempts are used up."""
    return walk.failures >= settings.fetch_attempts


def _wait(failures: int, settings: Settings) -> float:
    if failures < settings.fetch_attempts:
        return settings.retry_base_seconds * 2.0 ** (failures - 1)
    return (
        FAILURE_WAITS[min(failures - settings.fetch_attempts, len(FAILURE_WAITS) - 1)] * settings.time_scale
    )
