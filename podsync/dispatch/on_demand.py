"""Syncs that someone asks for: a listener, a ping or an operator."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from podsync import clock
from podsync.clock import EPOCH
from podsync.dispatch import budget, leases
from podsync.dispatch.due import ACTIVE, FETCHABLE, is_active, is_stale, is_waiting_after_failure, reached
from podsync.dispatch.enqueue import NEEDED_FIELDS, lease_and_enqueue
from podsync.ids import Id
from podsync.jobs import BROKER_ERRORS
from podsync.services import Services
from podsync.store.documents import Record

MOST_BY_HAND = 500


def wants_refresh(services: Services, podcast: Record) -> bool:
    """Whether `refresh_stale` would try. Needs no I/O."""
    now = clock.now()
    under_way = (podcast.get(leases.UNTIL) or EPOCH) > now and podcast.get(leases.STATE) != "queued"
    return (
        is_active(podcast)
        and is_stale(podcast, now, services.settings)
        and not (under_way or is_waiting_after_failure(podcast, now))
        and (podcast.get("episode_sync_not_before") or EPOCH) <= now
    )


def refresh_stale(services: Services, podcasts: Iterable[Record]) -> list[Id]:
    """For podcasts that a listener opened, found or favourited. With Redis down they just stay due."""
    available = ACTIVE | leases.free_or(clock.now(), "queued")
    attempt = "last_episode_sync_attempt_at"
    # A sync that ended after the podcast was loaded has moved the attempt time.
    stale = [(p, available | {attempt: p.get(attempt)}) for p in podcasts if wants_refresh(services, p)]
    return _enqueue_within_share(services, stale)


def sync_soon(services: Services, ids: Sequence[Id]) -> list[Id]:
    """For feeds that are known to have changed, whatever their next check. Only Retry-After is kept.

    One that is being synced is synced once more. One that finds no room is first in line at the next tick.
    """
    now = clock.now()
    allowed = ACTIVE | {"episode_sync_not_before": reached(now)}
    chosen = {"_id": {"$in": list(ids)}} | allowed
    services.podcasts.update_many(
        chosen, {"$set": {"episode_sync_again": True, "next_episode_sync_at": EPOCH}}
    )
    available = allowed | leases.free_or(now, "queued") | {"episode_sync_again": True}
    podcasts = services.podcasts.find(chosen | available, NEEDED_FIELDS)
    return _enqueue_within_share(services, [(podcast, available) for podcast in podcasts])


def enqueue_by_hand(services: Services, ids: Sequence[Id], *, force: bool = False) -> list[Id]:
    """For an operator: due or not, and at most MOST_BY_HAND. Only a lone podcast jumps the queue."""
    chosen = {"_id": {"$in": list(ids[:MOST_BY_HAND])}} | FETCHABLE
    if force:
        services.podcasts.update_many(chosen, {"$unset": {"episode_sync_reader": 1, "declared_move": 1}})
    urgent = len(ids) == 1
    available = FETCHABLE | (leases.free_or(clock.now(), "queued") if urgent else leases.free(clock.now()))
    found = {podcast["_id"]: podcast for podcast in services.podcasts.find(chosen, NEEDED_FIELDS)}
    in_order = [(found[podcast_id], available) for podcast_id in ids if podcast_id in found]
    return lease_and_enqueue(services, in_order, urgent=urgent)


def _enqueue_within_share(services: Services, podcasts: list[tuple[Record, Record]]) -> list[Id]:
    enqueued: list[Id] = []
    with suppress(*BROKER_ERRORS):
        booked = budget.book_on_demand(services, len(podcasts)) if podcasts else 0
        enqueued = lease_and_enqueue(services, podcasts[:booked], urgent=True)
        if unused := booked - len(enqueued):
            budget.book_on_demand(services, -unused)
    return enqueued
