"""Finds the late podcasts among the due ones."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from heapq import nlargest

from bson import ObjectId

from podsync.clock import EPOCH, after
from podsync.dispatch.due import EARLIEST_FIRST, due, is_active, is_waiting_after_failure, seconds_late
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.documents import Record

WORST_SHOWN = 10
# A podcast whose host was busy is put off by up to this many ticks, and may be late meanwhile.
POSTPONED_TICKS = 3
_STARTS = ("last_episode_sync_success_at", "episode_sync_promised_since", "created_at")
_FIELDS = (
    *_STARTS,
    *("is_favorite", "next_episode_sync_at", "episode_sync_interval_seconds"),
    "consecutive_episode_sync_failures",
)


@dataclass(slots=True)
class _Tally:
    late: list[tuple[float, Record]] = field(default_factory=list)
    new: int = 0  # never checked, and not late yet


def measure_lateness(services: Services, now: datetime, total: int, most: int) -> Record:
    """Exact while at most `most` favourites and `most` others are due; past that, scaled up from a sample."""
    figures: Record = {"estimated": False}
    sample: list[Record] = []
    for kind, favorite in [("favorites", True), ("others", False)]:
        podcasts = _first_due(services, now, favorite, most + 1)
        found = _tally(podcasts, now, services.settings)
        late, new = len(found.late), found.new
        if len(podcasts) > most:
            sample = sample or _sample(services, most)
            alike = (p for p in sample if is_active(p) and bool(p.get("is_favorite")) == favorite)
            part, scale = _tally(alike, now, services.settings), total / len(sample)
            late, new = max(late, round(len(part.late) * scale)), max(new, round(part.new * scale))
            figures["estimated"] = True
        figures[kind] = {"late": late, "new": new, "worst": _worst(found.late)}
    return figures


def _first_due(services: Services, now: datetime, favorite: bool, most: int) -> list[Record]:
    query = due(after(now, POSTPONED_TICKS * services.settings.dispatch_seconds), favorite=favorite)
    return services.podcasts.find(
        query, _FIELDS, sort=EARLIEST_FIRST, hint="due", limit=most, batch_size=most
    ).to_list()


def _sample(services: Services, size: int) -> list[Record]:
    """Ids are random, so the first ones are a fair sample."""
    fields = (*_FIELDS, "feed_url", "local", "paused", "gone")
    return services.podcasts.find({}, fields, hint="_id_", limit=size, batch_size=size).to_list()


def _tally(podcasts: Iterable[Record], now: datetime, settings: Settings) -> _Tally:
    tally = _Tally()
    for podcast in podcasts:
        if is_waiting_after_failure(podcast, now):
            continue
        if (late := seconds_late(_with_start(podcast, now), now, settings)) > 0:
            tally.late.append((late, podcast))
        elif not (
            podcast.get("last_episode_sync_success_at") or podcast.get("consecutive_episode_sync_failures")
        ):
            tally.new += 1
    return tally


def _with_start(podcast: Record, now: datetime) -> Record:
    """One that the app inserted has no times. Its id may tell when that was, or else its first lease."""
    if any(map(podcast.get, _STARTS)):
        return podcast
    made = podcast["_id"].generation_time if isinstance(podcast["_id"], ObjectId) else None
    believable = made and made <= after(now, 60)
    return podcast | {"created_at": made if believable else podcast.get("next_episode_sync_at") or EPOCH}


def _worst(late: list[tuple[float, Record]]) -> list[Record]:
    worst = nlargest(WORST_SHOWN, late, key=lambda pair: pair[0])
    return [{"id": str(podcast["_id"]), "seconds_late": round(seconds, 1)} for seconds, podcast in worst]
