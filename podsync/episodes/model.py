"""What reconciling takes and gives."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum
from typing import Any

from podsync.parse.model import Episode

type Identity = tuple[str | None, str]


def identity(item: Episode) -> Identity:
    """Listed items with the same identity are one episode."""
    return item.guid, item.enclosure_url


class View(Enum):
    """How much a document shows, and so what may be concluded from it."""

    WHOLE = "whole"  # the feed: adds, updates, renames, and notes what left
    PARTIAL = "partial"  # a cut-off feed: adds and updates
    PUSH = "push"  # as PARTIAL, but the feed may not list these yet
    HISTORY = "history"  # an older page: adds
    INDEX = "podcast_index"  # a directory's copy: adds

    @property
    def adds_only(self) -> bool:
        return self in (View.HISTORY, View.INDEX)

    @property
    def source(self) -> str:
        return "feed" if self in (View.WHOLE, View.PARTIAL) else self.value


@dataclass(slots=True, eq=False)
class Stored:
    """A stored episode, without its details."""

    id: Any
    dedupe_key: str | None = None
    guid: str | None = None
    title: str | None = None
    publish_date: datetime | None = None
    enclosure_url: str | None = None
    enclosure_type: str | None = None
    enclosure_length: int | None = None
    details_digest: bytes | None = None
    source: str | None = None
    missed_at: datetime | None = None
    gone: bool | None = None
    pushed_at: datetime | None = None
    fence: int | None = None

    @property
    def listed(self) -> bool:
        """Whether the feed had it when we last looked."""
        return self.missed_at is None and self.source in (None, "feed")


type Pair = tuple[Episode, Stored]


@dataclass(slots=True)
class Match:
    item: Episode
    stored: Stored | None  # None: a new episode
    key: str
    renamed: bool = False


@dataclass(slots=True)
class Plan:
    matches: list[Match] = field(default_factory=list)
    left: list[Stored] = field(default_factory=list)
    # Items that may be a listed episode under another name. Only the whole feed can tell.
    undecided: int = 0
    # Most of the feed changed GUID or media URL at once, as when a show changes host.
    migration: bool = False
