"""One backfill request at a time, each lane at its own pace. Kept in MongoDB, so it outlives Redis."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime

from pymongo.errors import DuplicateKeyError, PyMongoError

from podsync import clock
from podsync.clock import EPOCH
from podsync.dispatch.due import reached
from podsync.history.walk import Lane
from podsync.ids import new_token
from podsync.limits import Pace
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.backfill import BackfillTurn

# The holder keeps renewing its turn, so this is only how long a dead or frozen one holds up the rest.
LONGEST_SILENCE = 15
_THE_TURN = {"_id": "turn"}


@dataclass(slots=True)
class Turn:
    requested_at: datetime | None = None  # set by the holder; a turn without a request costs the lane nothing


class Turns:
    def __init__(self, services: Services) -> None:
        settings = services.settings
        self.paces: dict[Lane, Pace] = {
            "pages": Pace("backfill", settings.backfill_pages_per_minute),
            "index": Pace("podcast-index", settings.podcast_index_calls_per_minute),
        }
        self._collection = services.collection(BackfillTurn)
        self._seconds = min(settings.lease_seconds, LONGEST_SILENCE)

    def ready_at(self) -> dict[Lane, datetime]:
        """When each lane's pace allows its next request."""
        latest = (self._collection.find_one(_THE_TURN) or {}).get("requested_at", {})
        return {lane: clock.after(latest.get(lane, EPOCH), pace.gap) for lane, pace in self.paces.items()}

    @contextmanager
    def take(self, lane: Lane) -> Iterator[Turn | None]:
        """None if someone has the turn, or the lane is not ready."""
        token, turn, over = new_token(), Turn(), threading.Event()
        if not self._claim(lane, token):
            yield None
            return
        held = _THE_TURN | {"token": token}
        threading.Thread(target=self._renew, args=(held, over), name="backfill-turn", daemon=True).start()
        try:
            yield turn
        finally:
            over.set()
            used = {f"requested_at.{lane}": turn.requested_at} if turn.requested_at else {}
            self._collection.update_one(held, {"$set": {"token": None, "until": None} | used})

    def _claim(self, lane: Lane, token: str) -> bool:
        now = clock.now()
        rested = reached(clock.after(now, -self.paces[lane].gap))
        free = _THE_TURN | {"until": reached(now), f"requested_at.{lane}": rested}
        try:
            self._collection.update_one(free, {"$set": self._term() | {"token": token}}, upsert=True)
        except DuplicateKeyError:
            return False
        return True

    def _renew(self, held: Record, over: threading.Event) -> None:
        while not over.wait(self._seconds / 4):
            with suppress(PyMongoError):
                self._collection.update_one(held, {"$set": self._term()})

    def _term(self) -> Record:
        return {"until": clock.after(clock.now(), self._seconds)}
