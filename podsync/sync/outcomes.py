"""What a success or a failure does to a podcast's state and schedule. Pure."""

from datetime import datetime
from random import Random

from podsync.cadence import next_check
from podsync.clock import EPOCH, after
from podsync.errors import FeedError
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.units import HOUR

FAILURE_WAITS = (HOUR / 4, HOUR, 4 * HOUR, 24 * HOUR)
LONGEST_FAVORITE_WAIT = HOUR
JITTER = 0.1
DEAD_AFTER_RUNS = 3


def after_success(podcast: Record, began: datetime, now: datetime, settings: Settings, rng: Random) -> Record:
    upcoming = next_check(
        podcast.get("cadence"),
        began,
        settings,
        favorite=bool(podcast.get("is_favorite")),
        push_proven=(podcast.get("push_proven_until") or EPOCH) > now,
        rng=rng,
    )
    return {
        "last_episode_sync_success_at": now,
        "episode_sync_status": "ok",
        "episode_sync_error": None,
        "episode_sync_error_message": None,
        "consecutive_episode_sync_failures": 0,
        "consecutive_not_found": 0,
        "failing_since": None,
        "gone": False,
        "next_episode_sync_at": upcoming.due_at,
        "episode_sync_interval_seconds": upcoming.interval,
        "episode_sync_reason": upcoming.reason,
    }


def after_failure(
    podcast: Record, error: FeedError, now: datetime, settings: Settings, rng: Random
) -> Record:
    failures = (podcast.get("consecutive_episode_sync_failures") or 0) + 1
    not_found = (podcast.get("consecutive_not_found") or 0) + 1 if error.code == "not_found" else 0
    since = _failing_since(podcast, now) if failures > 1 else now
    dead = not_found >= DEAD_AFTER_RUNS
    too_long = failures >= DEAD_AFTER_RUNS and (now - since).total_seconds() >= settings.gone_after_seconds
    gone = bool(podcast.get("gone")) or (dead and error.status == 410) or too_long
    unavailable = dead or gone or podcast.get("episode_sync_status") == "unavailable"
    keen = bool(podcast.get("is_favorite")) and not unavailable
    wait, why = _wait(failures, error, settings, rng, keen=keen)
    return {
        "episode_sync_status": "unavailable" if unavailable else "failing",
        "episode_sync_error": "feed_dead" if dead else error.code,
        "episode_sync_error_message": f"{error}, in {not_found} runs in a row" if dead else str(error),
        "consecutive_episode_sync_failures": failures,
        "consecutive_not_found": not_found,
        "failing_since": since,
        "gone": gone,
        "next_episode_sync_at": after(now, wait),
        "episode_sync_not_before": after(now, error.retry_after) if error.retry_after else None,
        "episode_sync_reason": "Not checked again unless asked for, because the feed is gone."
        if gone
        else why,
    }


def _failing_since(podcast: Record, now: datetime) -> datetime:
    return podcast.get("failing_since") or podcast.get("last_episode_sync_success_at") or now


def _wait(
    failures: int, error: FeedError, settings: Settings, rng: Random, *, keen: bool
) -> tuple[float, str]:
    wait = FAILURE_WAITS[min(failures, len(FAILURE_WAITS)) - 1] * rng.uniform(1 - JITTER, 1 + JITTER)
    if keen:
        wait = min(wait, LONGEST_FAVORITE_WAIT * rng.uniform(1 - JITTER, 1))
    wait *= settings.time_scale
    asked = error.retry_after or 0
    # A host that never stops asking for short waits gets our own longer ones in the end.
    if asked > wait or (asked > settings.max_retry_wait_seconds and failures < len(FAILURE_WAITS)):
        return asked, "Checked next when the host's Retry-After allows."
    runs = "the last run" if failures == 1 else f"{failures} runs in a row"
    return wait, f"Checked next after a wait, because {runs} failed."
