"""The event log. Position n + 1 is only ever written by someone who saw n, so a reader meets no gap."""

import threading

from podsync import clock
from podsync.jobs import WEBHOOKS
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.duplicates import ignoring_duplicates

# Threads that raced for the same position would only make each other try again.
_one_writer = threading.Lock()
LONGEST_WAIT_SECONDS = 0.5  # the lock only saves work, so nobody waits long for a writer that hangs


def last_position(services: Services) -> int:
    newest = services.events.find_one({}, {"_id": 1}, sort=[("_id", -1)])
    return int(newest["_id"]) if newest else 0


def append(services: Services, events: list[Record]) -> None:
    """Safe to repeat: an event that is in the log already is left out."""
    has_turn = _one_writer.acquire(timeout=LONGEST_WAIT_SECONDS)
    try:
        _insert(services, events)
    finally:
        if has_turn:
            _one_writer.release()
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
