"""How far delivery has got, and the lock that lets one job at a time move it."""

import time
from datetime import datetime
from typing import Self

from pymongo import ReturnDocument

from podsync import clock
from podsync.clock import EPOCH
from podsync.dispatch.due import reached
from podsync.errors import PodsyncError
from podsync.events.log import last_position
from podsync.events.reading import position_before
from podsync.ids import new_token
from podsync.push.outbound import request_seconds
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import PushProgress, WebhookRetry
from podsync.units import HOUR

OURS = {"_id": "webhooks"}
UNLOCKED = {"lock_token": None, "locked_until": EPOCH}
FRESH_START = UNLOCKED | {"failures": 0, "paused_until": EPOCH}
# A new receiver gets what was written while it was being set up, but no month of stale news.
FIRST_LOOK_BACK = HOUR
SAVE_SECONDS = 1


class LockLostError(PodsyncError):
    """A replay or another job took over."""


def load(services: Services) -> Record:
    progress = services.collection(PushProgress)
    while not (stored := progress.find_one(OURS)):
        start = position_before(services, clock.after(clock.now(), -FIRST_LOOK_BACK))
        progress.update_one(OURS, {"$setOnInsert": FRESH_START | {"position": start}}, upsert=True)
    return stored


def backlog(services: Services) -> tuple[int, float]:
    """How many events the receiver has not taken, and the age of the oldest in seconds."""
    if not services.settings.webhook_url:
        return 0, 0.0
    position, retries, by_age = load(services)["position"], services.collection(WebhookRetry), [("_id", 1)]
    unsent = services.events.find_one({"_id": {"$gt": position}}, {"created_at": 1}, sort=by_age)
    refused = retries.find_one({}, {"created_at": 1}, sort=by_age)
    count = last_position(services) - unsent["_id"] + 1 if unsent else 0
    count += max(1, retries.estimated_document_count()) if refused else 0
    now = clock.now()
    oldest = min([now, *(event["created_at"] for event in (unsent, refused) if event)])
    return count, (now - oldest).total_seconds()


class Progress:
    """Held under the lock. It is saved about once a second, so a crash repeats that much."""

    def __init__(self, services: Services, stored: Record) -> None:
        self._services = services
        self._held = OURS | {"lock_token": stored["lock_token"]}
        self._saved_at = time.monotonic()
        self.position: int = stored["position"]
        self.failures: int = stored["failures"]
        self.paused_until: datetime = stored["paused_until"]

    @classmethod
    def lock(cls, services: Services) -> Self | None:
        free = OURS | dict.fromkeys(["locked_until", "paused_until"], reached(clock.now()))
        taken = {"$set": {"lock_token": new_token(), "locked_until": _lock_end(services)}}
        stored = services.collection(PushProgress).find_one_and_update(
            free, taken, return_document=ReturnDocument.AFTER
        )
        return cls(services, stored) if stored else None

    def keep(self) -> None:
        """Before each request, so that the lock outlasts it."""
        if time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._saved_at = time.monotonic()
            if not self._save({"locked_until": _lock_end(self._services)}):
                raise LockLostError

    def release(self) -> None:
        self._save(UNLOCKED)

    def _save(self, lock: Record) -> bool:
        state = {"position": self.position, "failures": self.failures, "paused_until": self.paused_until}
        progress = self._services.collection(PushProgress)
        return bool(progress.update_one(self._held, {"$set": state | lock}).matched_count)


def _lock_end(services: Services) -> datetime:
    return clock.after(clock.now(), request_seconds(services.settings) + 3 * SAVE_SECONDS)
