"""The health sampler, and Sentry in workers and beat."""

from typing import Any

from celery import signals

from podsync import jobs
from podsync.errors import UsageError
from podsync.monitoring.sampler import sample_health
from podsync.monitoring.sentry import init_sentry
from tasks.application import app, services, settings


@app.task(name=jobs.SAMPLE.name)
def sample() -> None:
    sample_health(services())


@signals.worker_init.connect
@signals.beat_init.connect
def _start_sentry(**_: Any) -> None:
    try:
        init_sentry(settings)
    except UsageError as error:
        raise SystemExit(f"podsync: {error}") from None
