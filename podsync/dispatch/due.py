"""Due, stale and late, as queries and as tests of a loaded podcast."""

from datetime import datetime

from bson import ObjectId

from podsync.cadence import fixed_interval
from podsync.clock import EPOCH, after
from podsync.settings import Settings
from podsync.store.documents import NOT_BLANK, Record

# These spellings match missing fields too, and let the `due` index give its entries in order.
FALSE = {"$in": [None, False]}
EITHER = {"$in": [None, False, True]}
FETCHABLE = {"feed_url": NOT_BLANK, "local": FALSE}
ACTIVE = FETCHABLE | {"paused": FALSE, "gone": FALSE}
LATENESS_STARTS = ("last_episode_sync_success_at", "episode_sync_promised_since", "created_at")
EARLIEST_FIRST = [("next_episode_sync_at", 1)]


def reached(now: datetime) -> Record:
    return {"$not": {"$gt": now}}


def due(now: datetime, *, favorite: bool) -> Record:
    return ACTIVE | {"is_favorite": True if favorite else FALSE, "next_episode_sync_at": reached(now)}


def put_off(now: datetime, *, favorite: bool) -> Record:
    """Those that would be due, had their host not been busy or told us to stay away."""
    later = {"episode_sync_put_off_until": {"$gt": now}, "next_episode_sync_at": {"$gt": now}}
    return ACTIVE | {"is_favorite": True if favorite else FALSE} | later


def is_active(podcast: Record) -> bool:
    return bool(podcast.get("feed_url")) and not any(map(podcast.get, ("local", "paused", "gone")))


def is_waiting_after_failure(podcast: Record, now: datetime) -> bool:
    failures = podcast.get("consecutive_episode_sync_failures")
    return bool(failures) and (podcast.get("next_episode_sync_at") or EPOCH) > now


def interval_of(podcast: Record, settings: Settings) -> float:
    fixed = fixed_interval(settings, favorite=bool(podcast.get("is_favorite")))
    if podcast.get("is_favorite") or settings.cadence == "fixed":
        return fixed
    return float(podcast.get("episode_sync_interval_seconds") or fixed)


def is_stale(podcast: Record, now: datetime, settings: Settings) -> bool:
    if podcast.get("local") or not podcast.get("feed_url"):
        return False
    age = now - (podcast.get("last_episode_sync_success_at") or EPOCH)
    return age.total_seconds() > interval_of(podcast, settings)


def seconds_late(podcast: Record, now: datetime, settings: Settings) -> float:
    """How far past its promised interval a podcast is; negative while the promise holds.

    The clock starts at the last success, or when it was added, favourited or resumed, or its failure
    wait ended, whichever is latest.
    """
    starts = list(LATENESS_STARTS)
    if podcast.get("consecutive_episode_sync_failures"):
        starts.append("next_episode_sync_at")
    times = [time for time in map(podcast.get, starts) if isinstance(time, datetime)]  # the app may keep text
    since = max(times, default=None) or _inserted_at(podcast, now)
    promised = podcast.get("episode_sync_interval_seconds") or interval_of(podcast, settings)
    return (now - since).total_seconds() - promised


def _inserted_at(podcast: Record, now: datetime) -> datetime:
    """One that the app inserted has no times. Its id may tell when that was, or else its first lease."""
    made = podcast["_id"].generation_time if isinstance(podcast["_id"], ObjectId) else None
    return made if made and made <= after(now, 60) else podcast.get("next_episode_sync_at") or EPOCH
