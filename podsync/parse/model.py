"""What reading a feed gives."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(slots=True)
class Episode:
    """One item with media. The named fields are all that slim mode reads."""

    guid: str | None  # trimmed; None when blank
    title: str | None
    publish_date: datetime | None  # UTC, whole milliseconds
    enclosure_url: str
    enclosure_type: str | None = None
    enclosure_length: int | None = None
    is_trailer: bool = False
    # Every other stored field (`description`, `duration_seconds`, ...), ready for BSON, in a fixed key
    # order and without empty values. Empty in slim mode.
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class ScheduleHints:
    """What the feed says about when it changes."""

    rrule: str | None = None
    dtstart: datetime | None = None
    complete: bool = False
    update_period_seconds: float | None = None  # sy:updatePeriod divided by sy:updateFrequency
    ttl_seconds: float | None = None
    uses_podping: bool = False
    live_times: list[datetime] = field(default_factory=list)  # starts and ends of unfinished live items


@dataclass(slots=True)
class Show:
    """The channel. The named fields are read in slim mode too."""

    title: str | None = None
    guid: str | None = None  # podcast:guid in lower case, only if it is a UUID
    blocked: bool = False  # itunes:block or podcast:block asks directories to leave it out
    new_feed_url: str | None = None
    self_url: str | None = None
    hubs: list[str] = field(default_factory=list)
    next_url: str | None = None  # RFC 5005 `next`
    prev_archive_url: str | None = None
    history_complete: bool = False  # fh:complete
    # Each has `status`, and where known `guid`, `title`, `start`, `end` and `enclosure_url`.
    live_items: list[dict[str, Any]] = field(default_factory=list)
    schedule: ScheduleHints = field(default_factory=ScheduleHints)
    details: dict[str, Any] = field(default_factory=dict)  # as in `Episode.details`


@dataclass(slots=True, frozen=True)
class Problem:
    """Something wrong in a feed that could still be read. The message quotes no URL."""

    code: str
    message: str
    place: str | None = None


@dataclass(slots=True)
class Feed:
    show: Show
    # One unsigned 64-bit number per item, in document order. Equal numbers mean equal parse results,
    # within one document and across documents.
    fingerprints: list[int]
    # The items that were read, by fingerprint; None for one that is not an episode. An item whose
    # fingerprint the caller already knew may be absent.
    items: dict[int, Episode | None]
    problems: list[Problem] = field(default_factory=list)
    # The document was cut off, damaged or over the item limit, so an item's absence means nothing.
    partial: bool = False

    @property
    def episodes(self) -> list[Episode]:
        return [episode for episode in self.items.values() if episode]
