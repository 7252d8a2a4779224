"""Renews the liveness file of a worker or beat while a restart would not help it.

A thread looks a few times a tick at what Celery records anyway, so a job pays nothing for it.
"""

import logging
import threading
import time
from typing import Any

from celery import bootsteps, signals
from celery.worker import state
from redis import RedisError

from podsync.jobs import REDIS_TIMEOUT
from podsync.liveness import Pulse
from podsync.services import Services
from tasks.application import app, settings

log = logging.getLogger("podsync.liveness")

LOOK_SECONDS = settings.dispatch_seconds / 6
GOOD_FOR_SECONDS = 2 * settings.dispatch_seconds + 2 * REDIS_TIMEOUT
# A job's fetches end within one lease, and every call to a service has a timeout.
LONGEST_JOB_SECONDS = 2 * settings.lease_seconds


class LoopWatch:
    """Celery's main loop stands still while it waits for Redis, which is no fault of the process."""

    def __init__(self) -> None:
        self._services = Services(settings)
        self._has_turned = True

    def note_turn(self, **_: Any) -> None:
        self._has_turned = True

    def is_well(self) -> bool:
        has_turned, self._has_turned = self._has_turned, False
        return has_turned or not self._redis_answers()

    def _redis_answers(self) -> bool:
        try:
            return bool(self._services.redis.ping())
        except RedisError:
            return False


class WorkerWatch(LoopWatch):
    def __init__(self, queues: list[str], slots: int) -> None:
        super().__init__()
        self._queues, self._slots = queues, slots
        self._jobs_started = 0

    def is_well(self) -> bool:
        return not _has_endless_job() and super().is_well() and not self._ignores_work()

    def _ignores_work(self) -> bool:
        """A loop can go on turning after it has lost its consumer."""
        before, self._jobs_started = self._jobs_started, state.all_total_count[0]
        if self._jobs_started > before or len(state.active_requests) >= self._slots:
            return False
        try:
            return any(self._services.jobs.queue_state(q).age_seconds > LOOK_SECONDS for q in self._queues)
        except RedisError:
            return False


def _has_endless_job() -> bool:
    cutoff = time.time() - LONGEST_JOB_SECONDS
    return any(job.time_start < cutoff for job in state.active_requests)


def _keep_pulse(watch: LoopWatch) -> None:
    pulse = Pulse(settings, GOOD_FOR_SECONDS)
    while True:
        try:
            if watch.is_well():
                pulse.renew()
        except Exception:
            log.exception("liveness_check_failed")
        time.sleep(LOOK_SECONDS)


def _start(watch: LoopWatch) -> None:
    threading.Thread(target=_keep_pulse, args=[watch], name="liveness", daemon=True).start()


class Liveness(bootsteps.StartStopStep):
    requires = ("celery.worker.components:Pool",)

    def start(self, worker: Any) -> None:
        watch = WorkerWatch(list(app.amqp.queues.consume_from), worker.concurrency)
        worker.timer.call_repeatedly(LOOK_SECONDS, watch.note_turn)
        _start(watch)


def _watch_beat(**_: Any) -> None:
    watch = LoopWatch()
    signals.before_task_publish.connect(watch.note_turn, weak=False)
    _start(watch)


if settings.liveness_file:
    app.steps["worker"].add(Liveness)
    signals.beat_init.connect(_watch_beat)
