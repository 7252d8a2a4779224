"""Webhook delivery and WebSub subscriptions."""

from functools import cache
from typing import Any

from celery import signals

from podsync import jobs
from podsync.push.outbound import Until
from podsync.push.webhooks.delivery import deliver
from podsync.push.webhooks.receiver import Receiver
from podsync.push.websub.tending import tend
from tasks.application import app, services, settings, syncer


@cache
def _receiver() -> Receiver:
    return Receiver(settings, Until(syncer().gate.stopped))


@app.task(name=jobs.WEBHOOKS.name)
def deliver_webhooks() -> None:
    if settings.webhook_url:
        deliver(services(), _receiver())


@signals.worker_ready.connect
def _resume(**_: Any) -> None:
    """The worker before this one may have died with the next delivery in its memory."""
    if settings.webhook_url and jobs.WEBHOOKS.queue in app.amqp.queues.consume_from:
        services().jobs.send([jobs.Job(jobs.WEBHOOKS)])


@app.task(name=jobs.WEBSUB.name)
def tend_websub_subscriptions() -> None:
    tend(syncer())
