"""Handing leased podcasts to the workers."""

import time
from collections.abc import Sequence
from contextlib import suppress

from redis import RedisError

from podsync.dispatch import leases
from podsync.dispatch.budget import SINCE_KEY
from podsync.dispatch.due import interval_of
from podsync.dispatch.leases import Lease
from podsync.ids import Id
from podsync.jobs import BROKER_ERRORS, NORMAL, SYNC, URGENT, Job
from podsync.limits.shared import WAITING_KEYS
from podsync.services import Services
from podsync.store.documents import Record

NEEDED_FIELDS = {"is_favorite": 1, "episode_sync_interval_seconds": 1}


def sync_job(lease: Lease, interval: float, *, urgent: bool, delay: float | None = None) -> Job:
    args = (str(lease.podcast_id), lease.token, interval)
    return Job(SYNC, args, f"{lease.podcast_id}-{lease.token}", URGENT if urgent else NORMAL, delay)


def lease_and_enqueue(
    services: Services, podcasts: Sequence[tuple[Record, Record]], *, urgent: bool
) -> list[Id]:
    """Takes each podcast with the condition that it must still meet, and returns the ids that it enqueued."""
    began = time.time()
    won = leases.take(services, [{"_id": podcast["_id"]} | when for podcast, when in podcasts], urgent=urgent)
    if not won:
        return []
    intervals = {podcast["_id"]: interval_of(podcast, services.settings) for podcast, _ in podcasts}
    ids = [lease.podcast_id for lease in won]
    try:
        _note_waiting(services, ids, began, urgent=urgent)
        services.jobs.send(sync_job(lease, intervals[lease.podcast_id], urgent=urgent) for lease in won)
    except BROKER_ERRORS:
        leases.release(services, won)
        forget_waiting(services, ids)
        raise
    return ids


def forget_waiting(services: Services, ids: Sequence[Id]) -> None:
    with suppress(RedisError), services.redis.pipeline(transaction=False) as pipeline:
        for key in WAITING_KEYS.values():
            pipeline.zrem(key, *map(str, ids))
        pipeline.execute()


def _note_waiting(services: Services, ids: Sequence[Id], began: float, *, urgent: bool) -> None:
    names = list(map(str, ids))
    with services.redis.pipeline(transaction=False) as pipeline:
        pipeline.set(SINCE_KEY, began, nx=True)
        pipeline.zrem(WAITING_KEYS[not urgent], *names)
        pipeline.zadd(WAITING_KEYS[urgent], dict.fromkeys(names, began + services.settings.lease_seconds))
        pipeline.execute()
