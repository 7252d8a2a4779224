"""Turns a plan into the writes and events that it calls for. Pure but for new ids."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import bson
from xxhash import xxh3_64_digest

from podsync.clock import EPOCH
from podsync.episodes.model import Identity, Match, Plan, Stored, View, identity
from podsync.events.model import episode_event
from podsync.ids import Id, new_ids
from podsync.parse import EPISODE_DETAIL_FIELDS
from podsync.parse.model import Episode

CORE_FIELDS = ("guid", "title", "publish_date", "enclosure_url", "enclosure_type", "enclosure_length")
BACKFILLED = (View.HISTORY.source, View.INDEX.source)
ALWAYS_PRESENT = {"description": None, "duration_seconds": None}


@dataclass(slots=True)
class Change:
    inserts: list[dict[str, Any]] = field(default_factory=list)
    updates: list[dict[str, Any]] = field(default_factory=list)  # {_id, update}
    events: list[dict[str, Any]] = field(default_factory=list)
    ids: dict[Identity, Any] = field(default_factory=dict)
    visible: bool = False  # whether the app would see a difference

    def __bool__(self) -> bool:
        return bool(self.inserts or self.updates or self.events)


@dataclass(frozen=True, slots=True)
class Context:
    podcast_id: Id
    view: View
    now: datetime
    revision: int
    slim: bool = False
    read_at: datetime | None = None  # when the document was asked for
    announce_after: datetime | None = None  # None: announce no new episode
    latest: datetime | None = None  # the newest publish date that the feed had before
    announce_edits: bool = False
    announce_gone: bool = False
    window_start: datetime | None = None


def describe(plan: Plan, context: Context) -> Change:
    change, ids = Change(), new_ids(len(plan.matches))
    for match in plan.matches:
        if match.stored is None:
            _add(change, match, next(ids), context)
            continue
        change.ids[identity(match.item)] = match.stored.id
        if not context.view.adds_only:
            _update(change, match, match.stored, context, quiet=plan.migration)
        elif match.stored.source in BACKFILLED and not (match.stored.details_digest or context.slim):
            details = match.item.details  # which slim mode left out
            _write(
                change,
                match.stored,
                ALWAYS_PRESENT | details | {"details_digest": digest(details)},
                context,
                [],
            )
    for stored in plan.left:
        _miss(change, stored, context)
    return change


def digest(details: dict[str, Any]) -> bytes:
    return xxh3_64_digest(bson.encode(details))


def is_taken_down(publish_date: datetime | None, window_start: datetime | None) -> bool:
    """Whether an episode that left the feed was removed, rather than pushed out by newer ones."""
    return publish_date is None or (window_start is not None and publish_date > window_start)


def _core(item: Episode) -> dict[str, Any]:
    return {name: getattr(item, name) for name in CORE_FIELDS}


def _add(change: Change, match: Match, episode_id: Id, context: Context) -> None:
    item = match.item
    episode = {"_id": episode_id, "podcast_id": context.podcast_id, "dedupe_key": match.key, **_core(item)}
    if not context.slim:
        episode |= ALWAYS_PRESENT | item.details
        episode["details_digest"] = digest(item.details)
    episode.update(
        missed_at=None, gone=False, source=context.view.source, created_at=context.now, fence=context.revision
    )
    if context.view is View.PUSH:
        episode["pushed_at"] = context.now
    change.inserts.append(episode)
    change.ids[identity(item)] = episode["_id"]
    change.visible = True
    if context.announce_after and (item.publish_date or context.now) >= context.announce_after:
        change.events.append(episode_event("episode.added", context.podcast_id, episode["_id"], item))


def _update(change: Change, match: Match, stored: Stored, context: Context, *, quiet: bool) -> None:
    pushed_since = (stored.pushed_at or EPOCH) > (context.read_at or context.now)
    fields, cleared, edited = ({}, [], False) if pushed_since else _edits(match, stored, context)
    if context.view is View.PUSH:
        fields |= {"pushed_at": context.now} if fields else {}
    elif not stored.listed or stored.gone:
        fields |= {"missed_at": None, "gone": False, "source": "feed"}
        edited |= bool(stored.gone)
    if not fields:
        return
    _write(change, stored, fields, context, cleared)
    change.visible |= edited or stored.missed_at is not None
    if _is_news(match.item, stored, context):
        change.events.append(episode_event("episode.added", context.podcast_id, stored.id, match.item))
    elif edited and context.announce_edits and stored.source not in BACKFILLED and not quiet:
        change.events.append(episode_event("episode.updated", context.podcast_id, stored.id, match.item))


def _is_news(item: Episode, stored: Stored, context: Context) -> bool:
    """A backfill may store a new episode, in silence, just before the feed shows it to us."""
    if stored.source not in BACKFILLED or context.view is View.PUSH or not context.announce_after:
        return False
    return (item.publish_date or EPOCH) > (context.latest or context.now)


def _edits(match: Match, stored: Stored, context: Context) -> tuple[dict[str, Any], list[str], bool]:
    """The fields to set and to clear, and whether the publisher changed any (rather than we filled it in)."""
    item = match.item
    fields = {name: value for name, value in _core(item).items() if value != getattr(stored, name)}
    edited = bool(fields)
    if match.key != stored.dedupe_key:
        fields["dedupe_key"] = match.key
    if context.slim or (details_digest := digest(item.details)) == stored.details_digest:
        return fields, [], edited
    fields["details_digest"] = details_digest
    if stored.details_digest is None:  # slim, or the app's own: erase nothing
        return fields | item.details, [], edited
    fields |= ALWAYS_PRESENT | item.details
    return fields, [name for name in EPISODE_DETAIL_FIELDS if name not in fields], True


def _miss(change: Change, stored: Stored, context: Context) -> None:
    gone = is_taken_down(stored.publish_date, context.window_start)
    _write(change, stored, {"missed_at": context.now, "gone": gone}, context, [])
    change.visible = True
    if gone and context.announce_gone:
        change.events.append(episode_event("episode.gone", context.podcast_id, stored.id, stored))


def _write(
    change: Change, stored: Stored, fields: dict[str, Any], context: Context, cleared: list[str]
) -> None:
    update: dict[str, Any] = {"$set": fields | {"fence": context.revision}}
    if cleared:
        update["$unset"] = dict.fromkeys(cleared, 1)
    change.updates.append({"_id": stored.id, "update": update})
