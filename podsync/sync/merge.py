"""Stores episodes that came another way than by a sync."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from podsync import clock
from podsync.clock import EPOCH
from podsync.dispatch.leases import UNUSED_BY_SYNC
from podsync.episodes import journal
from podsync.episodes.candidates import load_all, load_candidates
from podsync.episodes.changes import Context, describe
from podsync.episodes.journal import ConflictError
from podsync.episodes.model import View
from podsync.episodes.reconcile import reconcile
from podsync.errors import NotFoundError
from podsync.ids import Id
from podsync.parse.model import Episode, Show
from podsync.services import Services
from podsync.store.documents import Record
from podsync.sync import show as shows
from podsync.sync.draft import RECENT


@dataclass(frozen=True, slots=True)
class Merged:
    added: int
    updated: int
    undecided: int  # items that only a fetch of the whole feed can place


def merge(
    services: Services,
    podcast_id: Id,
    items: Sequence[Episode],
    view: View,
    *,
    show: Show | None = None,
    walk_start: int = 0,
) -> Merged:
    """Stores a push, a page of history or the Index's episodes. Needs no lease, and is safe beside a sync."""
    while podcast := services.podcasts.find_one({"_id": podcast_id}, UNUSED_BY_SYNC | {"listing": 0}):
        journal.catch_up(services, podcast)
        try:
            return _merge(services, podcast, items, view, show, walk_start)
        except ConflictError:
            continue
    raise NotFoundError("the podcast was removed")


def _merge(
    services: Services,
    podcast: Record,
    items: Sequence[Episode],
    view: View,
    show: Show | None,
    walk_start: int,
) -> Merged:
    now, slim = clock.now(), services.settings.slim
    migration = podcast.get("migration_revision") or 0
    if view is View.HISTORY:
        stored = load_candidates(services, podcast["_id"], items, nearby=bool(migration))
    else:
        stored = load_all(services, podcast["_id"])
    plan = reconcile(items, stored, view, walk_start=walk_start, migration=migration)
    context = Context(
        podcast["_id"],
        view,
        now,
        journal.next_revision(podcast),
        slim=slim,
        announce_after=None if view.adds_only else podcast.get("announce_after") or now - RECENT,
        announce_edits=True,
    )
    change = describe(plan, context)
    fields = _date_range(podcast, [match.item for match in plan.matches], view, now)
    if slim and view.adds_only and change:
        fields["history_is_slim"] = True
    if view is View.PUSH and change.updates:
        # A hub may deliver an old push late. A 304 would never put that right, so a later poll reads it all.
        settled = clock.after(now, services.settings.interval_seconds / 4)
        fields["episode_sync_full_at"] = min(settled, podcast.get("episode_sync_full_at") or settled)
    if show:
        fields |= shows.details(podcast, show, slim=slim, whole=False)[0]
        if show.live_items:
            change.events += shows.live_events(podcast, show, now)
            fields["live_items"] = show.live_items
    if change or fields:
        journal.commit(
            services, podcast, change, fields=fields | ({"changed_at": now} if change.visible else {})
        )
        journal.settle(services, podcast)
    return Merged(len(change.inserts), len(change.updates), plan.undecided)


def _date_range(podcast: Record, items: Sequence[Episode], view: View, now: datetime) -> Record:
    fields = {}
    dates = [item.publish_date for item in items if item.publish_date and item.publish_date <= now]
    if dates and min(dates) < (podcast.get("history_earliest_publish_date") or now):
        fields["history_earliest_publish_date"] = min(dates)
    if dates and not view.adds_only and max(dates) > (podcast.get("latest_episode_publish_date") or EPOCH):
        fields["latest_episode_publish_date"] = max(dates)
    return fields
