"""Works out what storing a fetched feed would write."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from bson import ObjectId

from podsync import clock
from podsync.cadence import learn
from podsync.clock import EPOCH
from podsync.episodes import journal, listing
from podsync.episodes.changes import Change, Context, describe
from podsync.episodes.listing import Row
from podsync.episodes.model import Stored, View
from podsync.episodes.reconcile import reconcile
from podsync.errors import FeedError
from podsync.parse import PARSER_VERSION
from podsync.services import Services
from podsync.store.documents import Record
from podsync.sync import show as shows
from podsync.sync.reading import Reading
from podsync.turns import computing

RECENT = timedelta(days=7)


@dataclass(slots=True)
class Draft:
    """What storing a feed would write."""

    change: Change
    rows: list[Row]
    with_episodes: Record  # the podcast's fields that must change together with the events
    afterwards: Record  # those that may only be stored once the episodes are
    cleared: list[str] = field(default_factory=list)


def draft_feed(services: Services, podcast: Record, reading: Reading, view: View, began: datetime) -> Draft:
    stored = reading.load_stored(services, podcast["_id"])
    if not reading.has_episodes and (stored or view is View.PARTIAL):
        cause = "is cut off before its first episode" if reading.feed.partial else "has no episodes any more"
        raise FeedError(
            "empty_feed", f"the feed {cause}; what is stored stays", status=reading.response.status
        )
    with computing:
        return _draft(podcast, reading, stored, _context(podcast, reading, stored, view, began))


def _context(
    podcast: Record, reading: Reading, stored: Sequence[Stored], view: View, began: datetime
) -> Context:
    now, imported = clock.now(), bool(podcast.get("announce_after"))
    # Only an episode that left is judged against the feed's window.
    some_may_leave = any(old.listed for old in stored)
    return Context(
        podcast["_id"],
        view,
        now,
        journal.next_revision(podcast),
        slim=reading.slim,
        read_at=began,
        announce_after=podcast.get("announce_after") or _after_adopted(podcast, stored, now),
        latest=podcast.get("latest_episode_publish_date"),
        announce_edits=imported and not _parser_is_new(podcast),
        announce_gone=imported,
        window_start=listing.window_start(reading.rows({}), now) if some_may_leave else None,
    )


def _draft(podcast: Record, reading: Reading, stored: Sequence[Stored], context: Context) -> Draft:
    now, show, whole = context.now, reading.feed.show, context.view is View.WHOLE
    plan = reconcile(reading.feed.episodes, stored, context.view, skipped=len(reading.skipped_ids()))
    change = describe(plan, context)
    change.events += shows.live_events(podcast, show, now)
    rows = reading.rows(change.ids)
    details, cleared = shows.details(podcast, show, slim=reading.slim, whole=whole)
    change.visible |= bool(details)

    together: Record = {"live_items": show.live_items} | ({"changed_at": now} if change.visible else {})
    if change.inserts and _push_was_silent(podcast):
        together["push_proven_until"] = None
    if plan.migration:
        together["migration_revision"] = context.revision
    if whole:
        together["announce_after"] = listing.window_start(rows, now) or min(
            listing.earliest(rows) or EPOCH, now
        )
    cadence = learn(
        listing.publish_times(rows),
        show.schedule if whole else None,
        now,
        previous=podcast.get("cadence"),
        last_success_at=podcast.get("last_episode_sync_success_at"),
    )
    # An episode that the app stored under an id of another type has no place in a listing.
    packable = whole and all(isinstance(episode_id, ObjectId) for episode_id in change.ids.values())
    afterwards = details | {"cadence": cadence, "listing": listing.pack(rows) if packable else None}
    return Draft(change, rows, together, afterwards, cleared)


def _parser_is_new(podcast: Record) -> bool:
    """Then the differences are most likely ours, not the publisher's."""
    reader = podcast.get("episode_sync_reader")
    return bool(reader) and not str(reader).startswith(f"{PARSER_VERSION}:")


def _push_was_silent(podcast: Record) -> bool:
    """For a poll that found a new episode: a push would have stored it, and a ping would have been noted."""
    pinged_at = (podcast.get("last_ping") or {}).get("at") or EPOCH
    checked_at = podcast.get("last_episode_sync_attempt_at") or EPOCH
    return bool(podcast.get("push_proven_until")) and pinged_at < checked_at


def _after_adopted(podcast: Record, stored: Sequence[Stored], now: datetime) -> datetime | None:
    """A first import announces nothing. After adopted episodes, what is newer and recent is news."""
    if not podcast.get("last_episode_sync_success_at"):
        stored = [old for old in stored if old.fence is None]
    dates = [old.publish_date for old in stored if old.publish_date and old.publish_date <= now]
    return max(clock.after(max(dates), 0.001), now - RECENT) if dates else None
