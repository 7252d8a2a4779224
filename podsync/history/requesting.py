"""Asking for a podcast's history."""

from contextlib import suppress

from podsync import clock, jobs
from podsync.dispatch.due import FETCHABLE, is_active
from podsync.dispatch.on_demand import enqueue_by_hand
from podsync.history.walk import DUE_AT, REASON, STATUS, Walk
from podsync.ids import Id
from podsync.services import Services


def request_backfill(services: Services, podcast_id: Id, *, restart: bool = False) -> None:
    """Has the workers take it up now, or after its first sync. A local podcast is left alone."""
    if mark_due(services, podcast_id, restart=restart):
        services.jobs.wake(jobs.BACKFILL)
    elif is_active(services.podcasts.find_one({"_id": podcast_id}) or {}):
        with suppress(*jobs.BROKER_ERRORS):
            enqueue_by_hand(services, [podcast_id])


def mark_due(services: Services, podcast_id: Id, *, restart: bool = False) -> bool:
    """False if its feed was never read whole. The sync that does so makes a pending podcast due."""
    podcast = {"_id": podcast_id} | FETCHABLE
    verdict = (REASON, "history_backfill_completed_at", "history_missing_episodes")
    pending = {STATUS: "pending", **dict.fromkeys(verdict)}
    if restart:
        services.podcasts.update_one(podcast, {"$set": pending | Walk().as_fields()})
    else:
        services.podcasts.update_one(podcast | {STATUS: {"$ne": "running"}}, {"$set": pending})
    was_read = podcast | {"first_page": {"$ne": None}}
    return bool(services.podcasts.update_one(was_read, {"$set": {DUE_AT: clock.now()}}).matched_count)
