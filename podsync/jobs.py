"""The tasks' names, queues and priorities, and sending them by name."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from celery import Celery
from celery.signals import before_task_publish
from kombu.exceptions import KombuError
from redis import Redis, RedisError

from podsync.ids import new_token
from podsync.settings import Settings

REDIS_TIMEOUT = 2
BROKER_ERRORS = (KombuError, RedisError, OSError)

FIRST, URGENT, NORMAL, LOWEST = 0, 1, 5, 20
# Redis has a list per step, and a priority above 9 counts as 9. Everyone must agree on these.
PRIORITY_STEPS = [FIRST, URGENT, NORMAL, 9]
STEP_SEPARATOR = "\x06\x16"


@dataclass(frozen=True, slots=True)
class Task:
    name: str
    queue: str
    priority: int


DISPATCH = Task("dispatch-due-podcasts", "dispatch", FIRST)
SAMPLE = Task("sample-health", "dispatch", FIRST)
SYNC = Task("sync-episodes-feed", "feeds", NORMAL)
WEBHOOKS = Task("deliver-webhooks", "push", URGENT)
WEBSUB = Task("tend-websub-subscriptions", "push", NORMAL)
BACKFILL = Task("backfill-podcast-history", "backfill", LOWEST)
TASKS = [DISPATCH, SAMPLE, SYNC, WEBHOOKS, WEBSUB, BACKFILL]
QUEUES = list(dict.fromkeys(task.queue for task in TASKS))


@dataclass(frozen=True, slots=True)
class Job:
    task: Task
    args: tuple[Any, ...] = ()
    id: str | None = None
    priority: int | None = None
    delay: float | None = None  # held in a worker's memory: seconds, never minutes


@dataclass(frozen=True, slots=True)
class QueueState:
    length: int
    age_seconds: float


TRANSPORT_OPTIONS = {
    "priority_steps": PRIORITY_STEPS,
    "sep": STEP_SEPARATOR,
    # Redis need not track the jobs that workers hold: a killed worker's come back through their leases.
    "ack_emulation": False,
    "socket_timeout": REDIS_TIMEOUT,
    "socket_connect_timeout": REDIS_TIMEOUT,
    "socket_keepalive": True,
    "max_retries": 0,
}


def broker_url(settings: Settings) -> str:
    """Of the options that a Redis URL may have, kombu takes only those for TLS."""
    url = urlsplit(str(settings.redis_url))
    given = dict(parse_qsl(url.query))
    # Unless told to, kombu does not check the server's certificate.
    options = {"ssl_cert_reqs": "required"} if url.scheme == "rediss" else {}
    options |= {name: value for name, value in given.items() if name.startswith("ssl_")}
    return url._replace(
        path=f"/{given['db']}" if "db" in given else url.path, query=urlencode(options)
    ).geturl()


@before_task_publish.connect
def _stamp(headers: dict[str, Any], **_: Any) -> None:
    headers["enqueued_at"] = time.time()


class Jobs:
    def __init__(self, settings: Settings, redis: Redis) -> None:
        self._settings = settings
        self._redis = redis

    @cached_property
    def _app(self) -> Celery:
        app = Celery(set_as_current=False, fixups=[])
        app.conf.update(
            broker_write_url=broker_url(self._settings),
            broker_transport_options=dict(TRANSPORT_OPTIONS),
            task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        )
        return app

    def send(self, jobs: Iterable[Job]) -> None:
        """Raises one of BROKER_ERRORS, after which any of the jobs may still be delivered."""
        amqp = self._app.amqp
        with self._app.producer_or_acquire() as producer, producer.batch():
            # What `send_task` does, less the routing and the result object, which double its cost.
            for job in jobs:
                message = amqp.as_task_v2(
                    job.id or new_token(),
                    job.task.name,
                    job.args,
                    countdown=job.delay,
                    ignore_result=True,
                    argsrepr=str(job.args[:1]),  # the podcast id without its lease token
                    kwargsrepr="{}",
                )
                priority = job.priority or job.task.priority
                amqp.send_task_message(
                    producer, job.task.name, message, queue=job.task.queue, priority=priority, declare=[]
                )

    def wake(self, task: Task, *, delay: float | None = None) -> None:
        """Has a task that finds its work in MongoDB run soon, unless it is about to already.

        A lost wake-up is harmless, since a later tick sends another.
        """
        patience_ms = round((2 * self._settings.dispatch_seconds + (delay or 0)) * 1000)
        with suppress(*BROKER_ERRORS):
            if self._redis.set(_wake_key(task), 1, nx=True, px=patience_ms):
                self.send([Job(task, delay=delay)])

    def woke(self, task: Task) -> None:
        """Such a task calls this before it looks for work, so that later work wakes it again."""
        self._redis.delete(_wake_key(task))

    def queue_state(self, queue: str) -> QueueState:
        with self._redis.pipeline(transaction=False) as pipeline:
            for step in PRIORITY_STEPS:
                key = f"{queue}{STEP_SEPARATOR}{step}" if step else queue
                pipeline.llen(key)
                pipeline.lindex(key, -1)
            replies = pipeline.execute()
        now = time.time()
        stamps = [json.loads(oldest)["headers"].get("enqueued_at", now) for oldest in replies[1::2] if oldest]
        return QueueState(sum(replies[::2]), now - min([now, *stamps]))

    def close(self) -> None:
        if "_app" in vars(self):
            self._app.close()


def _wake_key(task: Task) -> str:
    return f"podsync:wake:{task.name}"
