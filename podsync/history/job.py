"""The workers' backfill job. It does what is ready, and has itself woken for the rest."""

import time
from datetime import datetime

from podsync import clock
from podsync.dispatch.due import ACTIVE
from podsync.history.steps import Stepper
from podsync.history.triage import BATCH, triage
from podsync.history.walk import DUE_AT, EARLIEST_DUE, LANE, Lane
from podsync.jobs import BACKFILL
from podsync.sync.syncer import Syncer

# A delayed wake-up swallows all others, so this is also how long new work may go unnoticed.
LONGEST_DELAY = 5
# A wait up to this long is cheaper to sit out than another job.
LONGEST_SLEEP = 0.25
# A job starts no step after this long, so that a worker with one slot takes turns with its other queues.
SLICE_SECONDS = 1


class BackfillJob:
    def __init__(self, syncer: Syncer) -> None:
        self._services, self._stopped = syncer.services, syncer.gate.stopped
        self._stepper = Stepper(syncer)
        self._longest_delay = min(LONGEST_DELAY, self._services.settings.dispatch_seconds)
        self._short_delay = self._longest_delay / 5

    def run(self) -> None:
        delay: float | None = self._longest_delay  # after an error too, the walk must go on
        try:
            self._triage()
            delay = self._work()
        finally:
            if delay is not None:
                self._services.jobs.wake(BACKFILL, delay=min(delay, self._longest_delay) or None)

    def resume(self) -> None:
        """For a worker that starts. The one before it may have died with the wake-up in its memory."""
        if self._next():
            self._services.jobs.woke(BACKFILL)
            self._services.jobs.wake(BACKFILL)

    def _triage(self) -> None:
        try:
            taken = triage(self._services, ACTIVE)
        finally:
            self._services.jobs.woke(BACKFILL)
        # During an import every sync wakes us. Booking the next job at once turns those into batches.
        if 0 < taken < BATCH:
            self._services.jobs.wake(BACKFILL, delay=self._short_delay)

    def _work(self) -> float | None:
        """Returns the wait until there is more to do; None if there is nothing."""
        ends_at = time.monotonic() + SLICE_SECONDS
        while upcoming := self._next():
            ready_at, lane = upcoming
            wait = max((ready_at - clock.now()).total_seconds(), 0)
            if not lane or wait > LONGEST_SLEEP or time.monotonic() > ends_at or self._stopped.wait(wait):
                return wait
            if not self._stepper.step(lane, ACTIVE):
                return self._short_delay
        return None

    def _next(self) -> tuple[datetime, Lane | None] | None:
        """The lane that is ready first, and when. Without a lane, it is triage, which opens the next job."""
        due = {lane: at for lane in self._stepper.turns.paces if (at := self._first_due(lane))}
        paced = self._stepper.turns.ready_at() if due else {}
        ready: list[tuple[datetime, Lane | None]] = [(max(at, paced[lane]), lane) for lane, at in due.items()]
        if at := self._first_due(None):
            # An import keeps triage busy, and must not starve a lane that is ready.
            ready.append((max(at, clock.now()), None))
        return min(ready, key=lambda entry: entry[0], default=None)

    def _first_due(self, lane: Lane | None) -> datetime | None:
        waiting = ACTIVE | {LANE: lane, DUE_AT: {"$gte": clock.EPOCH}}
        first = self._services.podcasts.find_one(waiting, {DUE_AT: 1}, sort=EARLIEST_DUE)
        return first[DUE_AT] if first else None
