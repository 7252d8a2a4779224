"""The job that subscribes, renews and unsubscribes."""

import logging
import time
from contextlib import suppress

from redis.exceptions import LockError

from podsync import clock
from podsync.catalogue.addresses import login_of
from podsync.errors import FeedError
from podsync.ids import new_token
from podsync.jobs import WEBSUB
from podsync.limits import DeferredError, StoppedError
from podsync.push import proof
from podsync.push.websub import rules
from podsync.push.websub.callbacks import NEEDED_FIELDS, note
from podsync.push.websub.hubs import Hubs, keeps_secrets
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import LEAVING, Subscription
from podsync.sync.syncer import Syncer

LOCK_KEY = "podsync:websub:lock"
_FIELDS = NEEDED_FIELDS | {"websub_due_at": 1, "previous_feed_urls": 1}


def tend(syncer: Syncer) -> None:
    """One job at a time, so that slow hubs hold one slot. The claims in MongoDB are what keeps it right."""
    services = syncer.services
    services.jobs.woke(WEBSUB)
    lock = services.redis.lock(LOCK_KEY, timeout=services.settings.lease_seconds, blocking=False)
    if not (services.settings.public_url and lock.acquire()):
        return
    try:
        Tender(syncer).work(seconds=services.settings.lease_seconds / 10)
    except StoppedError:
        return
    finally:
        with suppress(LockError):
            lock.release()
    # A job that came meanwhile found the lock taken.
    if _next_leaving(services) or _next_podcast(services):
        services.jobs.wake(WEBSUB)


def _next_leaving(services: Services) -> Record | None:
    due = {"due_at": {"$lte": clock.now()}, "state": "leaving"}
    return services.collection(Subscription).find_one(due)


def _next_podcast(services: Services) -> Record | None:
    due = {"websub_due_at": {"$lte": clock.now()}}
    return services.podcasts.find_one(due, _FIELDS, sort=[("websub_due_at", 1)])


class Tender:
    def __init__(self, syncer: Syncer) -> None:
        self._services, self._settings = syncer.services, syncer.services.settings
        self._credentials = syncer.credentials
        self._subscriptions = syncer.services.collection(Subscription)
        self._hubs = Hubs(syncer)

    def work(self, seconds: float) -> None:
        self._subscriptions.delete_many({"due_at": {"$lte": clock.now()}, "state": {"$ne": "leaving"}})
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            if subscription := _next_leaving(self._services):
                self._unsubscribe(subscription)
            elif podcast := _next_podcast(self._services):
                self._attend(podcast)
            else:
                return

    def _attend(self, podcast: Record) -> None:
        subscriptions = self._subscriptions.find({"podcast_id": podcast["_id"]}).to_list()
        plan = rules.plan(podcast, subscriptions, clock.now(), self._settings)
        if plan.leave:
            unwanted = {"_id": {"$in": [old["_id"] for old in plan.leave]}}
            self._subscriptions.delete_many(unwanted | {"state": {"$in": ["pending", "refused"]}})
            self._subscriptions.update_many(unwanted, {"$set": LEAVING})
            proof.withdraw(self._services, podcast["_id"])
        unchanged = {name: podcast[name] for name in ("_id", "websub_due_at")}
        claim = {"$set" if plan.due_at else "$unset": {"websub_due_at": plan.due_at}}
        if self._services.podcasts.update_one(unchanged, claim).matched_count and plan.attempt:
            self._subscribe(self._record_request(podcast, plan))

    def _record_request(self, podcast: Record, plan: rules.Plan) -> Record:
        """Before the request is sent, since the hub's challenge can beat its answer."""
        token, offer, login = new_token(), podcast["websub_offer"], login_of(self._credentials, podcast)
        subscription = {
            "_id": token,
            "podcast_id": podcast["_id"],
            "hub": offer["hub"],
            "topic": offer["topic"],
            "callback": rules.callback_url(self._settings, token),
            "secret": new_token() + new_token(),
            "private": bool(podcast.get("private") or login),
            # Without the login, a hub sees another feed than we do.
            "trusted": not login and keeps_secrets(offer["hub"], self._settings),
            "state": "pending",
            "attempt": plan.attempt,
            "renew_at": plan.due_at,
            "due_at": clock.after(clock.now(), 2 * rules.longest_wait(self._settings)),
        }
        self._subscriptions.delete_many(
            {"podcast_id": podcast["_id"], "state": {"$in": ["pending", "refused"]}}
        )
        self._subscriptions.insert_one(subscription)
        return subscription

    def _subscribe(self, subscription: Record) -> None:
        one, taken_at = {"_id": subscription["_id"]}, None
        try:
            taken_at = self._hubs.subscribe(subscription)
        except (FeedError, DeferredError) as error:
            note("websub_failed", subscription, logging.WARNING, error=error.code, detail=str(error))
            if isinstance(error, FeedError) and error.status:
                self._subscriptions.update_one(one | {"state": "pending"}, {"$set": {"state": "refused"}})
        finally:
            # A redirect may have carried the secret elsewhere. Without an answer, nobody knows.
            if taken_at != subscription["hub"] and not (taken_at and keeps_secrets(taken_at, self._settings)):
                self._subscriptions.update_one(one, {"$set": {"trusted": False}})

    def _unsubscribe(self, subscription: Record) -> None:
        """Asked once. If that fails, the next push gets a 410, and the lease runs out in any case."""
        left = {"state": "left", "due_at": clock.after(clock.now(), rules.longest_wait(self._settings))}
        leaving = {"_id": subscription["_id"], "state": "leaving"}
        if self._subscriptions.update_one(leaving, {"$set": left}).matched_count:
            try:
                self._hubs.unsubscribe(subscription)
            except (FeedError, DeferredError) as error:
                note("websub_unsubscribe_failed", subscription, error=error.code)
