"""How far a podcast's backfill has come, and the fenced write that moves it on."""

from dataclasses import dataclass, field, fields, replace
from datetime import datetime
from typing import Any, Literal, Self

from podsync.ids import new_token
from podsync.store.documents import Record

type Lane = Literal["pages", "index"]

STATUS, DUE_AT, REASON = "history_backfill_status", "history_backfill_due_at", "history_backfill_reason"
CURSOR, WALK, LANE = "history_backfill_next_url", "history_walk", "history_walk.lane"
EARLIEST_DUE = [(DUE_AT, 1)]


@dataclass(frozen=True, slots=True)
class Walk:
    """Stored as `history_walk`, without the fields that have their defaults."""

    lane: Lane | None = None  # None: triage decides what comes next
    cursor: str | None = field(default=None, repr=False)  # stored apart, under its public name
    start: int = 0  # the podcast's revision when the walk began

    pages: int = 0  # read so far, besides the feed itself
    pages_done: bool = False
    spare_links: tuple[str, ...] = field(default=(), repr=False)
    seen: bytes = b""  # digests of the pages' URLs and contents
    barren: int = 0  # pages in a row that were empty or repeats
    gap: str | None = None  # why some linked page was not read
    notes: tuple[str, ...] = ()  # oddities that hide no episode

    index_done: bool = False
    lookups: int = 0  # those that found nothing
    index_id: int | None = None
    index_total: int | None = None
    index_doubted: bool = False  # only the guid or the id says that it is the same show

    failures: int = 0
    failing_since: datetime | None = None

    @classmethod
    def of(cls, podcast: Record) -> Self:
        stored = podcast.get(WALK) or {}
        values: Record = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in stored.items()
            if name in _DEFAULTS
        }
        return cls(cursor=podcast.get(CURSOR), **values)

    def but(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def recovered(self) -> Self:
        return self.but(failures=0, failing_since=None)

    def as_fields(self) -> Record:
        """Each write has a new stamp, which voids the work of anyone who read the walk before it."""
        values = {
            name: value for name, default in _DEFAULTS.items() if (value := getattr(self, name)) != default
        }
        return {WALK: values | {"stamp": new_token()}, CURSOR: self.cursor}


_DEFAULTS = {each.name: each.default for each in fields(Walk) if each.name != "cursor"}


def unmoved(podcast: Record) -> Record:
    """Matches the podcast while its walk is as it was read."""
    return {"_id": podcast["_id"], f"{WALK}.stamp": (podcast.get(WALK) or {}).get("stamp")}


def going_on(walk: Walk, due_at: datetime, reason: str | None = None) -> Record:
    return {"$set": walk.as_fields() | {STATUS: "running", DUE_AT: due_at, REASON: reason}}


def ending(walk: Walk, status: str, reason: str | None) -> Record:
    return {"$set": walk.as_fields() | {STATUS: status, REASON: reason}, "$unset": {DUE_AT: 1}}
