"""Leases the due podcasts that can start in time, favourites first."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from math import ceil

from redis.exceptions import LockError

from podsync import clock
from podsync.dispatch import budget, leases
from podsync.dispatch.due import EARLIEST_FIRST, due
from podsync.dispatch.enqueue import NEEDED_FIELDS, lease_and_enqueue
from podsync.jobs import DISPATCH, SYNC
from podsync.services import Services

log = logging.getLogger(__name__)

LOCK_KEY = "podsync:dispatch:lock"
MORE_DUE_KEY = "podsync:dispatch:more-due"
TOP_UP_KEY = "podsync:dispatch:top-up"


def dispatch(services: Services) -> int:
    """Returns how many jobs it enqueued. The lock only keeps two at once from spending the budget twice."""
    settings = services.settings
    lock = services.redis.lock(LOCK_KEY, timeout=budget.queue_seconds(settings) / 2, blocking=False)
    if not (settings.dispatch_enabled and lock.acquire()):
        return 0
    try:
        return _dispatch(services)
    finally:
        with suppress(LockError):
            lock.release()


def top_up(services: Services) -> None:
    """A job gave up its turn, so one that the last tick had no room for may have it."""
    soon = services.settings.dispatch_seconds / 10
    if services.redis.exists(MORE_DUE_KEY) and services.redis.set(
        TOP_UP_KEY, 1, nx=True, px=ceil(soon * 1000)
    ):
        services.jobs.wake(DISPATCH, delay=soon)


def _dispatch(services: Services) -> int:
    settings = services.settings
    backlog = budget.read_backlog(services)
    if time.time() - backlog.since.timestamp() < 2 * settings.lease_seconds:
        # Redis was emptied, and with it went the jobs of older leases.
        leases.release_unstarted(services, taken_before=backlog.since)

    favorites, more_favorites = _lease(services, True, lambda found: budget.book_favorites(services, found))
    room = budget.room(settings, backlog.urgent + favorites, backlog.normal)
    if services.jobs.queue_state(SYNC.queue).age_seconds > settings.lease_seconds / 2:
        room = 0  # the workers, not the limit, are what holds the queue up
    others, more_others = _lease(services, False, most=room)
    if more_favorites and not more_others:
        spare = budget.capacity(settings) - backlog.urgent - backlog.normal - favorites - others
        favorites += _lease(services, True, most=min(room, spare))[0]

    if more_others:
        services.redis.set(MORE_DUE_KEY, 1, px=ceil(2000 * settings.dispatch_seconds))
    else:
        services.redis.delete(MORE_DUE_KEY)
    services.counters.add("dispatched", favorites + others)
    log.info("dispatch", extra={"favorites": favorites, "others": others, "more_due": more_others})
    return favorites + others


def _lease(
    services: Services,
    favorite: bool,
    book: Callable[[int], int] = lambda found: found,
    most: int | None = None,
) -> tuple[int, bool]:
    """Returns how many it enqueued, and whether more may be due."""
    settings = services.settings
    left = 2 * budget.capacity(settings) if most is None else most
    now = clock.now()
    condition = due(now, favorite=favorite) | leases.free(now)
    enqueued = 0
    while (size := min(left, settings.dispatch_batch)) > 0:
        query = services.podcasts.find(condition, NEEDED_FIELDS, sort=EARLIEST_FIRST, hint="due")
        found = query.limit(size).batch_size(size).to_list()
        booked = found[: book(len(found))] if found else []
        enqueued += len(
            lease_and_enqueue(services, [(podcast, condition) for podcast in booked], urgent=favorite)
        )
        if len(booked) < size:
            return enqueued, len(booked) < len(found)
        left -= size
    return enqueued, True
