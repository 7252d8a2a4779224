"""Each queue's length and age, as a page and as metrics. A queue is listed whether or not it has a worker."""

import asyncio
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from flower.views import BaseHandler
from prometheus_client.core import Metric
from prometheus_client.registry import Collector
from redis import RedisError
from tornado.web import authenticated

from podsync.monitoring.metrics import queue_metrics
from podsync.monitoring.status import read_queues
from podsync.monitoring.thresholds import queue_age_limit
from podsync.services import Services
from podsync.store.documents import Record

TEMPLATE = str(Path(__file__).with_name("queues.html"))
REFRESH_SECONDS = 5


def _queues_if_up(services: Services) -> Record:
    try:
        return read_queues(services)
    except RedisError:
        return {}


class QueueCollector(Collector):
    def __init__(self, services: Services) -> None:
        self._services = services

    def collect(self) -> Iterable[Metric]:
        return queue_metrics(_queues_if_up(self._services))


class QueuesView(BaseHandler):
    @authenticated
    async def get(self) -> None:
        services = self.application.services
        queues = await asyncio.to_thread(_queues_if_up, services)
        self.set_header("Refresh", REFRESH_SECONDS)
        self.render(
            TEMPLATE, queues=queues, workers=await self._workers(), limit=queue_age_limit(services.settings)
        )

    async def _workers(self) -> Counter[str]:
        """By queue. Flower asks a worker for its queues only when told to, and remembers dead ones."""
        flower = self.application
        alive = [name for name, worker in flower.events.state.workers.items() if worker.alive]
        if any("active_queues" not in flower.workers.get(name, {}) for name in alive):
            await asyncio.wait([flower.update_workers()], timeout=REFRESH_SECONDS)
        served = (flower.workers.get(name, {}).get("active_queues") or () for name in alive)
        return Counter(queue["name"] for queues in served for queue in queues)
