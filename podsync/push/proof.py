"""`push_proven_until`: while it is ahead, adaptive cadence eases off. A poll that beats push clears it."""

from collections.abc import Sequence
from datetime import datetime

from podsync import clock
from podsync.ids import Id
from podsync.services import Services
from podsync.store.documents import Record

FIELD = "push_proven_until"


def grant(services: Services, podcast_ids: Sequence[Id], until: datetime) -> None:
    services.podcasts.update_many({"_id": {"$in": list(podcast_ids)}}, {"$max": {FIELD: until}})


def extend(services: Services, podcast_id: Id, until: datetime) -> None:
    """A renewal keeps a proof alive, but is none itself."""
    services.podcasts.update_one(_proven(podcast_id), {"$max": {FIELD: until}})


def withdraw(services: Services, podcast_id: Id) -> None:
    """The next check may have been put off for the sake of push, so it is brought forward."""
    soon = clock.after(clock.now(), services.settings.interval_seconds)
    healthy = {"consecutive_episode_sync_failures": {"$not": {"$gt": 0}}}
    services.podcasts.update_one(_proven(podcast_id) | healthy, {"$min": {"next_episode_sync_at": soon}})
    services.podcasts.update_one(_proven(podcast_id), {"$unset": {FIELD: 1}})


def _proven(podcast_id: Id) -> Record:
    return {"_id": podcast_id, FIELD: {"$gt": clock.now()}}
