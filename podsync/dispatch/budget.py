"""How many jobs may be handed to the queue, so that all start in time and each kind gets its share."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.resources import files
from math import ceil

from podsync.limits.shared import WAITING_KEYS
from podsync.services import Services
from podsync.settings import Settings

SINCE_KEY = "podsync:queue:since"
URGENT_KEY = "podsync:queue:urgent"
SHARE_SCRIPT = files(__package__).joinpath("share.lua").read_text()
FAVORITE_SHARE = 0.9
ON_DEMAND_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Backlog:
    """The jobs that are leased and have not had their turn."""

    urgent: int
    normal: int
    since: datetime  # Redis knows of no job from before this


def queue_seconds(settings: Settings) -> float:
    """How much work the queue holds: enough to last until the next tick, and well inside a lease."""
    return min(1.25 * settings.dispatch_seconds, settings.lease_seconds / 2)


def capacity(settings: Settings) -> int:
    return ceil(settings.feeds_per_minute / 60 * queue_seconds(settings))


def room(settings: Settings, urgent: int, normal: int) -> int:
    """How many more ordinary jobs fit. They always get the share that favourites may not use."""
    jobs = capacity(settings)
    return max(0, jobs - urgent - normal, ceil(jobs * (1 - FAVORITE_SHARE)) - normal)


def read_backlog(services: Services) -> Backlog:
    now = time.time()
    with services.redis.pipeline(transaction=False) as pipeline:
        pipeline.set(SINCE_KEY, now, nx=True)
        pipeline.get(SINCE_KEY)
        for key in (WAITING_KEYS[True], WAITING_KEYS[False]):
            pipeline.zremrangebyscore(key, "-inf", now)
            pipeline.zcard(key)
        _, since, _, urgent, _, normal = pipeline.execute()
    return Backlog(urgent, normal, datetime.fromtimestamp(float(since) - 0.001, UTC))


def book_favorites(services: Services, wanted: int) -> int:
    """Favourites may book a tick further ahead than refreshes, so refreshes never take their place."""
    settings = services.settings
    ahead = _on_demand_seconds(settings) + min(settings.dispatch_seconds, settings.lease_seconds / 4)
    return _book(services, wanted, FAVORITE_SHARE, ahead)


def book_on_demand(services: Services, wanted: int) -> int:
    return _book(services, wanted, ON_DEMAND_SHARE, _on_demand_seconds(services.settings))


def _on_demand_seconds(settings: Settings) -> float:
    return min(settings.dispatch_seconds / 2, settings.lease_seconds / 8)


def _book(services: Services, wanted: int, share: float, ahead: float) -> int:
    cost = 60 / services.settings.feeds_per_minute / share
    return int(services.redis.eval(SHARE_SCRIPT, 1, URGENT_KEY, wanted, cost, ahead))
