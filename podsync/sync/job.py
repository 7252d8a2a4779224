"""A sync job as a worker runs it."""

import threading
import time
from functools import partial

from podsync.dispatch import dispatcher, leases
from podsync.dispatch.enqueue import sync_job
from podsync.dispatch.leases import Lease
from podsync.errors import FeedError
from podsync.jobs import BROKER_ERRORS
from podsync.limits import DeferredError, StoppedError
from podsync.sync.offline import worker_is_offline
from podsync.sync.result import Outcome, Result
from podsync.sync.run import Run, rng
from podsync.sync.syncer import OFFLINE, Syncer

PARKED_PER_SLOT = 10


class JobRunner:
    def __init__(self, syncer: Syncer) -> None:
        self._syncer = syncer
        self._services = syncer.services
        self._lock = threading.Lock()
        self._parked_until: list[float] = []

    def run(self, lease: Lease, interval: float, *, urgent: bool) -> Result | None:
        """Does nothing if the token is no longer current, or the job has been delivered before."""
        if not (podcast := leases.start(self._services, lease)):
            return None
        on_deferred = partial(self._park, interval=interval, urgent=urgent)
        return self._syncer.sync(podcast, self._judge_silence, on_deferred, urgent=urgent)

    def _judge_silence(self, run: Run, error: FeedError) -> Result:
        try:
            if worker_is_offline(self._syncer, run):
                return self._syncer.leave_due(run, Outcome.OFFLINE, OFFLINE)
        except StoppedError as stop:
            return self._syncer.leave_due(run, Outcome.STOPPED, str(stop))
        return self._syncer.fail(run, error)

    def _park(self, run: Run, deferral: DeferredError, *, interval: float, urgent: bool) -> Result:
        """Frees the slot. The job comes back shortly; past a bound, a later tick leases the podcast again."""
        delay = self._reserve_parking(deferral, urgent)
        try:
            dispatcher.top_up(self._services)
            if delay is not None and leases.requeue(self._services, run.lease):
                self._services.jobs.send([sync_job(run.lease, interval, urgent=urgent, delay=delay)])
                return run.give_up(Outcome.DEFERRED, deferral.code, str(deferral))
        except BROKER_ERRORS:
            return self._syncer.postpone(run, deferral)
        return self._syncer.postpone(
            run, deferral, self._services.settings.dispatch_seconds * rng.uniform(1, 3)
        )

    def _reserve_parking(self, deferral: DeferredError, urgent: bool) -> float | None:
        settings, now = self._services.settings, time.monotonic()
        longest = min(settings.dispatch_seconds, settings.lease_seconds / 4)
        with self._lock:
            self._parked_until = [until for until in self._parked_until if until > now]
            ahead = 0 if urgent else len(self._parked_until)
            if deferral.seconds > longest or ahead >= PARKED_PER_SLOT * settings.worker_concurrency:
                return None
            spacing = self._syncer.gate.lane.patience * (1 + ahead / settings.host_concurrency)
            delay = deferral.seconds + min(longest, spacing) * rng.uniform(0.5, 1)
            self._parked_until.append(now + delay)
        return delay
