"""The job that posts events, in order as far as the receiver allows."""

import logging
import time
from contextlib import suppress
from datetime import datetime

from podsync import clock
from podsync.clock import EPOCH
from podsync.events.log import last_position
from podsync.events.reading import read_from
from podsync.jobs import WEBHOOKS, Job
from podsync.limits import StoppedError
from podsync.push.outbound import backoff
from podsync.push.webhooks.progress import LockLostError, Progress, load
from podsync.push.webhooks.receiver import Failure, Receiver
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import WebhookRetry

log = logging.getLogger("podsync.webhooks")

BATCH = 100
ALARM_KEY = "podsync:webhooks:alarm"
SHORTEST_ALARM = 0.25


def deliver(services: Services, receiver: Receiver) -> None:
    services.jobs.woke(WEBHOOKS)
    load(services)
    if progress := Progress.lock(services):
        try:
            with suppress(LockLostError, StoppedError):
                Delivery(services, receiver, progress).run()
        finally:
            progress.release()
    # Looked for after the release, since a job that came meanwhile found the lock taken.
    if due_at := _next_work(services):
        _set_alarm(services, (due_at - clock.now()).total_seconds())


def _next_work(services: Services) -> datetime | None:
    stored = load(services)
    if last_position(services) > stored["position"]:
        due_at = EPOCH
    elif retry := services.collection(WebhookRetry).find_one({}, sort=[("due_at", 1)]):
        due_at = retry["due_at"]
    else:
        return None
    return max(due_at, stored["paused_until"], stored["locked_until"])


def _set_alarm(services: Services, seconds: float) -> None:
    """Retries need no beat. Unlike a delayed `wake`, this holds up no event that comes sooner."""
    seconds = max(SHORTEST_ALARM, min(seconds, services.settings.dispatch_seconds))
    # The key ends a little early, so that the job which it stands for finds it gone and sets the next.
    covered_ms = max(1, int(seconds * 900))
    if not 0 <= services.redis.pttl(ALARM_KEY) <= covered_ms:
        services.redis.set(ALARM_KEY, 1, px=covered_ms)
        services.jobs.send([Job(WEBHOOKS, delay=seconds)])


class Delivery:
    def __init__(self, services: Services, receiver: Receiver, progress: Progress) -> None:
        self._services, self._settings = services, services.settings
        self._receiver, self._progress = receiver, progress
        self._retries = services.collection(WebhookRetry)
        self._deadline = time.monotonic() + services.settings.lease_seconds / 10

    def run(self) -> None:
        """New events and those set aside take turns, so that neither starves the other."""
        while self._may_go_on() and self._send_new() + self._send_set_aside():
            pass

    def _may_go_on(self) -> bool:
        return time.monotonic() < self._deadline and self._progress.paused_until <= clock.now()

    def _send_new(self) -> int:
        progress = self._progress
        events = read_from(self._services, progress.position + 1, BATCH)
        if events and (pruned := events[0]["_id"] - progress.position - 1):
            self._report_lost(pruned)
            progress.position += pruned
        for event in events:
            if not self._may_go_on():
                break
            failure = self._post(event)
            if failure and failure.is_outage:
                self._pause(failure)
                # Waiting keeps the order, but it may be this very event that brings the receiver down.
                if failure.unreachable or progress.failures < self._settings.fetch_attempts:
                    break
            else:
                progress.failures = 0
            if failure:
                self._set_aside(event, failure, attempts=1)
            progress.position = event["_id"]
        return len(events)

    def _send_set_aside(self) -> int:
        due = self._retries.find({"due_at": {"$lte": clock.now()}}, sort=[("due_at", 1)], limit=BATCH)
        for retry in (retries := due.to_list()):
            if not self._may_go_on():
                break
            if not (event := self._services.events.find_one({"_id": retry["_id"]})):
                self._report_lost(1, event_id=retry["event_id"])
            elif failure := self._post(event):
                self._set_aside(event, failure, attempts=retry["attempts"] + 1)
                if failure.is_outage:
                    break
                continue
            self._retries.delete_one({"_id": retry["_id"]})
        return len(retries)

    def _post(self, event: Record) -> Failure | None:
        self._progress.keep()
        failure = self._receiver.post(event)
        self._services.counters.add("webhooks:failed" if failure else "webhooks:delivered")
        if failure:
            log.warning("webhook_failed", extra={"event_id": event["event_id"], "detail": failure.message})
        return failure

    def _pause(self, failure: Failure) -> None:
        self._progress.failures += 1
        self._progress.paused_until = self._after(
            failure, self._progress.failures, longest=self._settings.dispatch_seconds
        )

    def _set_aside(self, event: Record, failure: Failure, *, attempts: int) -> None:
        retry = {
            "event_id": event["event_id"],
            "created_at": event["created_at"],
            "attempts": attempts,
            "error": failure.message,
            "due_at": self._after(failure, attempts, longest=self._settings.interval_seconds),
        }
        self._retries.update_one({"_id": event["_id"]}, {"$set": retry}, upsert=True)

    def _after(self, failure: Failure, attempts: int, *, longest: float) -> datetime:
        wait = backoff(self._settings.retry_base_seconds, attempts, longest)
        return clock.after(clock.now(), max(wait, min(failure.retry_after, self._settings.interval_seconds)))

    def _report_lost(self, count: int, **fields: str) -> None:
        """They grew older than the log keeps events before the receiver took them."""
        self._services.counters.add("webhooks:lost", count)
        log.error("webhooks_lost", extra={"count": count} | fields)
