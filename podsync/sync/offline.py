"""Tells a host that is down from our own network being down."""

import time
from collections.abc import Collection
from datetime import timedelta
from math import ceil

from podsync import clock
from podsync.dispatch.due import ACTIVE
from podsync.errors import FeedError
from podsync.fetch import Request
from podsync.limits import DeferredError
from podsync.sync.run import Run
from podsync.sync.syncer import Syncer
from podsync.urls import host_of, origin_of

OFFLINE_KEY = "podsync:offline"
UNREACHABLE_KEY = "podsync:unreachable"
LATELY = timedelta(days=2)
WITNESSES = 3


def ask_witnesses(syncer: Syncer, silent_hosts: Collection[str]) -> bool | None:
    """Whether another host that answered lately answers now; None if the catalogue has none."""
    services = syncer.services
    excluded = list(silent_hosts)
    for _ in range(WITNESSES):
        witness = services.podcasts.find_one(
            {
                "episode_sync_status": "ok",
                "episode_sync_error": None,
                "feed_host": {"$nin": [None, *excluded]},
                "last_episode_sync_success_at": {"$gt": clock.now() - LATELY},
            },
            {"feed_url": 1, "feed_host": 1},
        )
        if not witness:
            break
        if _answers(syncer, witness["feed_url"]):
            return True
        excluded.append(witness["feed_host"])
    return False if len(excluded) > len(silent_hosts) else None


def _answers(syncer: Syncer, feed_url: str) -> bool:
    timeout = min(syncer.services.settings.fetch_timeout_seconds, syncer.gate.lane.slow_seconds)
    request = Request(
        origin_of(feed_url) + "/", method="HEAD", attempts=1, timeout=timeout, follow_redirects=False
    )
    try:
        with syncer.visit(urgent=True) as visit:
            syncer.fetcher.fetch(request, visit)
    except FeedError as error:
        return not error.unreachable and error.code != "blocked_url"
    except DeferredError:
        return False
    return True


def worker_is_offline(syncer: Syncer, run: Run) -> bool:
    """For a run that reached no server. The other workers' runs of the last two ticks make the round."""
    services, host = syncer.services, host_of(run.podcast["feed_url"])
    if syncer.fetcher.answered_at > (run.began_monotonic + time.monotonic()) / 2:
        return False
    window, now = 2 * services.settings.dispatch_seconds, time.time()
    with services.redis.pipeline(transaction=False) as pipeline:
        pipeline.zremrangebyscore(UNREACHABLE_KEY, "-inf", now - window)
        pipeline.zadd(UNREACHABLE_KEY, {host: now})
        pipeline.zcard(UNREACHABLE_KEY)
        _, first_silence, silent_hosts = pipeline.execute()
    answered = ask_witnesses(syncer, [host])
    if answered is None and syncer.fetcher.answered_at > max(0, time.monotonic() - window):
        return False
    if answered is None and silent_hosts == 1:
        # Nothing to go by yet. If other hosts are still to be tried, the verdict waits for the next run.
        return bool(first_silence) and _others_are_due(syncer, host)
    if answered:
        services.redis.delete(OFFLINE_KEY)
    else:
        services.redis.set(OFFLINE_KEY, 1, px=ceil(window * 1000))
    return not answered


def _others_are_due(syncer: Syncer, host: str) -> bool:
    untried = {"episode_sync_status": {"$in": [None, "pending"]}, "feed_host": {"$ne": host}} | ACTIVE
    return syncer.services.podcasts.find_one(untried, {"_id": 1}, hint="status") is not None
