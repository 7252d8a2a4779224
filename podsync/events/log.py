"""The event log. Position n + 1 is only ever written by someone who saw n, so a reader meets no gap."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from podsync import clock
from podsync.jobs import WEBHOOKS
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.duplicates import ignoring_duplicates

LONGEST_TURN_SECONDS = 0.5


class _Writers:
    """Threads that raced for the same position would only make each other try again."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._turn_began = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The lock only saves work, so a thread waits out a long queue, but not a writer that hangs."""
        while not self._lock.acquire(timeout=LONGEST_TURN_SECONDS):
            if monotonic() - self._turn_began > LONGEST_TURN_SECONDS:
                yield
                return
        self._turn_began = monotonic()
        try:
            yield
        finally:
            self._lock.release()


_writers = _Writers()


def last_position(services: Services) -> int:
    newest = services.events.find_one({}, {"_id": 1}, sort=[("_id", -1)])
    return int(newest["_id"]) if newest else 0


def append(services: Services, events: list[Record]) -> None:
    """Safe to repeat: an event that is in the log already is left out."""
    with _writers.turn():
        _insert(services, events)
    if services.settings.webhook_url:
        services.jobs.wake(WEBHOOKS)


def _insert(services: Services, events: list[Record]) -> None:
    while events:
        stamp = {"created_at": clock.now()}
        numbered = enumerate(events, last_position(services) + 1)
        with ignoring_duplicates():
            services.events.insert_many([{"_id": position, **event, **stamp} for position, event in numbered])
            break
        logged = services.events.distinct("event_id", {"event_id": {"$in": [e["event_id"] for e in events]}})
        known = set(logged)
        events = [event for event in events if event["event_id"] not in known]
