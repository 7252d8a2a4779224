"""The backfill job."""

from typing import Any

from celery import signals

from podsync import jobs
from podsync.history.job import BackfillJob
from tasks.application import app, syncer


@app.task(name=jobs.BACKFILL.name)
def backfill_podcast_history() -> None:
    BackfillJob(syncer()).run()


@signals.worker_ready.connect
def _resume(**_: Any) -> None:
    if jobs.BACKFILL.queue in app.amqp.queues.consume_from:
        BackfillJob(syncer()).resume()
