"""Finds the late podcasts among those that are due or put off."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from heapq import nlargest
from typing import Any

from podsync.dispatch.due import (
    EARLIEST_FIRST,
    LATENESS_STARTS,
    due,
    is_active,
    is_waiting_after_failure,
    put_off,
    seconds_late,
)
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.documents import Record

WORST_SHOWN = 10
_FIELDS = (
    *LATENESS_STARTS,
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
    def find(query: Record, **options: Any) -> list[Record]:
        return services.podcasts.find(query, _FIELDS, limit=most, batch_size=most, **options).to_list()

    waiting = find(due(now, favorite=favorite), sort=EARLIEST_FIRST, hint="due")
    return (waiting + find(put_off(now, favorite=favorite), hint="put_off"))[:most]


def _sample(services: Services, size: int) -> list[Record]:
    """Ids are random, so the first ones are a fair sample."""
    fields = (*_FIELDS, "feed_url", "local", "paused", "gone")
    return services.podcasts.find({}, fields, hint="_id_", limit=size, batch_size=size).to_list()


def _tally(podcasts: Iterable[Record], now: datetime, settings: Settings) -> _Tally:
    tally = _Tally()
    for podcast in podcasts:
        if is_waiting_after_failure(podcast, now):
            continue
        if (late := seconds_late(podcast, now, settings)) > 0:
            tally.late.append((late, podcast))
        elif not (
            podcast.get("last_episode_sync_success_at") or podcast.get("consecutive_episode_sync_failures")
        ):
            tally.new += 1
    return tally


def _worst(late: list[tuple[float, Record]]) -> list[Record]:
    worst = nlargest(WORST_SHOWN, late, key=lambda pair: pair[0])
    return [{"id": str(podcast["_id"]), "seconds_late": round(seconds, 1)} for seconds, podcast in worst]
