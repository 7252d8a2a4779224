"""The tick and the sync job."""

from functools import cache

from celery import Task

from podsync import jobs
from podsync.dispatch.leases import Lease
from podsync.ids import parse_id
from podsync.sync.job import JobRunner
from podsync.sync.tick import tick
from tasks.application import app, services, syncer


@cache
def _runner() -> JobRunner:
    return JobRunner(syncer())


@app.task(name=jobs.DISPATCH.name)
def dispatch_due_podcasts() -> None:
    tick(services())


@app.task(name=jobs.SYNC.name, bind=True)
def sync_episodes_feed(self: Task, podcast_id: str, lease_token: str, interval: float) -> None:
    urgent = (self.request.delivery_info or {}).get("priority") == jobs.URGENT
    _runner().run(Lease(parse_id(podcast_id), lease_token), interval, urgent=urgent)
