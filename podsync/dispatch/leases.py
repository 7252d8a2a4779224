"""A lease gives one job the right to sync a podcast. It is `queued` or `urgent`, then `running`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pymongo import ReturnDocument, UpdateOne

from podsync import clock
from podsync.dispatch.due import FETCHABLE, reached
from podsync.ids import Id, any_form, new_token
from podsync.parse import SHOW_DETAIL_FIELDS
from podsync.services import Services
from podsync.store.documents import NOT_BLANK, Record

TOKEN, UNTIL, STATE = "episode_sync_lease_token", "episode_sync_lease_until", "episode_sync_lease_state"
NO_LEASE = dict.fromkeys((TOKEN, UNTIL, STATE))
NOT_STARTED = {STATE: {"$ne": "running"}}
UNUSED_BY_SYNC = dict.fromkeys((*SHOW_DETAIL_FIELDS, "recent_runs", "search_terms", "history_walk"), 0)


@dataclass(frozen=True, slots=True)
class Lease:
    podcast_id: Id
    token: str

    @property
    def held(self) -> Record:
        return {"_id": self.podcast_id, TOKEN: self.token}


def free(now: datetime) -> Record:
    return {UNTIL: reached(now)}


def free_or(now: datetime, *states: str) -> Record:
    return {"$or": [free(now), {STATE: {"$in": states}}]}


def take(services: Services, conditions: Sequence[Record], *, urgent: bool) -> list[Lease]:
    """Leases each podcast that still meets its condition, which names its `_id`. It is due from now on."""
    if not conditions:
        return []
    now = clock.now()
    leases = [Lease(condition["_id"], new_token()) for condition in conditions]
    terms = _terms(services, "urgent" if urgent else "queued")
    is_due = {"$min": {"next_episode_sync_at": now}}
    writes = [
        UpdateOne(condition, {"$set": terms | {TOKEN: lease.token}} | is_due, hint="_id_")
        for condition, lease in zip(conditions, leases, strict=True)
    ]
    won = services.podcasts.bulk_write(writes, ordered=False).matched_count
    if won in (0, len(leases)):
        return leases[:won]
    tokens = set(services.podcasts.distinct(TOKEN, {"_id": {"$in": [lease.podcast_id for lease in leases]}}))
    return [lease for lease in leases if lease.token in tokens]


def start(services: Services, lease: Lease) -> Record | None:
    """The podcast, for the first delivery of a job whose token is current."""
    return _start(services, lease.held | NOT_STARTED | {"_id": any_form(str(lease.podcast_id))}, lease.token)


def take_and_start(services: Services, podcast_id: Id, condition: Record) -> Record | None:
    """For work here and now. It takes over a job that has not started."""
    available = free_or(clock.now(), "queued", "urgent")
    return _start(services, {"_id": podcast_id} | condition | available, new_token())


def of(podcast: Record) -> Lease:
    return Lease(podcast["_id"], podcast[TOKEN])


def requeue(services: Services, lease: Lease) -> bool:
    return bool(services.podcasts.update_one(lease.held, {"$set": _terms(services, "queued")}).matched_count)


def release(services: Services, leases: Sequence[Lease], *, due_at: datetime | None = None) -> None:
    """Without `due_at` the podcasts are due, and keep their place in line."""
    update: Record = {"$set": NO_LEASE, "$min": {"next_episode_sync_at": clock.now()}}
    if due_at:
        update = {"$set": NO_LEASE | {"next_episode_sync_at": due_at}}
    services.podcasts.bulk_write([UpdateOne(lease.held, update) for lease in leases], ordered=False)


def put_off(services: Services, lease: Lease, until: datetime, reason: str) -> None:
    times = dict.fromkeys(("next_episode_sync_at", "episode_sync_put_off_until"), until)
    services.podcasts.update_one(lease.held, {"$set": NO_LEASE | times | {"episode_sync_reason": reason}})


def release_unstarted(services: Services, *, taken_before: datetime) -> int:
    ends = clock.after(taken_before, services.settings.lease_seconds)
    lost = {TOKEN: NOT_BLANK, UNTIL: {"$lt": ends}} | NOT_STARTED
    return services.podcasts.update_many(lost, {"$set": NO_LEASE}).modified_count


def _start(services: Services, condition: Record, token: str) -> Record | None:
    # The lease starts again, so time spent in the queue is not taken from the sync.
    update = {"$set": _terms(services, "running") | {TOKEN: token}, "$unset": {"episode_sync_again": 1}}
    return services.podcasts.find_one_and_update(
        condition | FETCHABLE, update, UNUSED_BY_SYNC, return_document=ReturnDocument.AFTER, hint="_id_"
    )


def _terms(services: Services, state: str) -> Record:
    return {UNTIL: clock.after(clock.now(), services.settings.lease_seconds), STATE: state}
