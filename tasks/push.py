"""Webhook delivery and WebSub subscriptions."""

from functools import cache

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


@app.task(name=jobs.WEBSUB.name)
def tend_websub_subscriptions() -> None:
    tend(syncer())
