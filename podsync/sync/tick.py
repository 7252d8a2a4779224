"""What beat sets off. Apart from dispatch, all of it goes on while dispatch is switched off."""

import time

from podsync import clock, jobs
from podsync.dispatch.dispatcher import dispatch
from podsync.episodes.journal import recover_abandoned
from podsync.services import Services

LAST_TICK_KEY = "podsync:dispatch:last-tick"


def tick(services: Services) -> None:
    services.jobs.woke(jobs.DISPATCH)
    dispatch(services)
    services.redis.set(LAST_TICK_KEY, time.time())
    recover_abandoned(services)
    for task in _chores(services):
        services.jobs.wake(task)


def _chores(services: Services) -> list[jobs.Task]:
    def has_work(field: str) -> bool:
        return services.podcasts.find_one({field: {"$lte": clock.now()}}, {"_id": 1}) is not None

    wanted = {
        jobs.SAMPLE: True,
        jobs.BACKFILL: has_work("history_backfill_due_at"),
        jobs.WEBHOOKS: bool(services.settings.webhook_url),
        jobs.WEBSUB: bool(services.settings.public_url),
    }
    return [task for task, is_wanted in wanted.items() if is_wanted]
