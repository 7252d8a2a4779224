"""A fault run and a soak."""

import random
import shutil
import time
from collections import Counter
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass

import psutil
from pymongo.errors import PyMongoError

from podsync import clock
from tests.chaos.checker import check, count_stranded, measure_limits
from tests.chaos.cluster import Cluster
from tests.chaos.world import World
from tests.support.rig import rig
from tests.support.system import ROOT, wait_for

FAULTS = [
    *["worker kill", "worker freeze", "worker delay", "redis flush"] * 3,
    *["worker cut", "redis restart", "hosts cut", "beat kill"] * 2,
    *["beat freeze", "mongo restart"],
]
FENCES = {
    "podsync/episodes/journal.py": [
        (', "revision": podcast.get("revision")} | (guard or {})', "}"),
        ('{"fence": {"$not": {"$gte": podcast["revision"]}}}', "{}"),
    ],
    "podsync/sync/run.py": [
        (
            "self.lease.held | {name: self.podcast.get(name) for name in WATCHED}",
            '{"_id": self.lease.podcast_id}',
        )
    ],
}


@dataclass
class Findings:
    violations: Counter
    limits: dict
    faults: Counter
    totals: dict


@contextmanager
def _running(feeds, seed, per_minute, *, fenced=True):
    # The feeds are due more often than the limit allows, so the limit is always what holds them back.
    interval = max(4, feeds / per_minute * 60 * 0.75)
    settings = {
        "dispatch_seconds": 1,
        "lease_seconds": 6,
        "feeds_per_minute": per_minute,
        "retry_base_seconds": 0.05,
    }
    with (
        rig(own_mongo=True, interval_seconds=interval, **settings) as system,
        closing(World(feeds, seed)) as world,
    ):
        if not fenced:
            system.variables["PYTHONPATH"] = str(_build_without_fences(system.folder / "build"))
        for feed, podcast_id in zip(
            world.feeds, system.add(*(feed.url for feed in world.feeds)), strict=True
        ):
            feed.podcast_id = podcast_id
        with Cluster(system, world) as cluster:
            wait_for(lambda: world.hosts[0].seen)
            yield system, world, cluster


def _build_without_fences(folder):
    for package in ("podsync", "tasks"):
        shutil.copytree(ROOT / package, folder / package)
    for name, fences in FENCES.items():
        source = (folder / name).read_text()
        for fence, gap in fences:
            assert source.count(fence) == 1, f"{name} no longer holds {fence}"
            source = source.replace(fence, gap)
        (folder / name).write_text(source)
    return folder


def fault_run(feeds, faults, seed, per_minute, *, fenced=True):
    rng = random.Random(seed)
    with _running(feeds, seed, per_minute, fenced=fenced) as (system, world, cluster):
        for fault in rng.sample(faults, len(faults)):
            time.sleep(rng.uniform(1, 2))
            with suppress(PyMongoError):
                world.note_imports(system)
            cluster.inflict(fault, rng)
        cluster.recover()
        return _settle(system, world, cluster, Counter(faults))


def soak(feeds, minutes, per_minute):
    """Returns the findings, and each worker's resident MB minute by minute."""
    with _running(feeds, 0, per_minute) as (system, world, cluster):
        workers, memory = [psutil.Process(node.process.pid) for node in cluster.workers], []
        for _ in range(minutes):
            time.sleep(60)
            world.note_imports(system)
            memory.append([worker.memory_info().rss / 1e6 for worker in workers])
        return _settle(system, world, cluster, Counter()), memory


def _settle(system, world, cluster, faults):
    """The feeds stop changing, and every podcast has to come round by itself."""
    world.lively, calm_since = False, clock.now()
    settings = system.services.settings
    longest_failure_wait = 1.1 * 86400 * settings.time_scale

    def all_checked():
        time.sleep(1)
        cluster.restart_exited()
        return count_stranded(system, calm_since) == 0

    with suppress(AssertionError):
        wait_for(all_checked, longest_failure_wait + 3 * settings.interval_seconds + 30)
    totals = {
        "requests": sum(len(host.seen) for host in world.hosts),
        "feed changes": sum(len(feed.changes) for feed in world.feeds),
        "episodes": system.services.episodes.count_documents({}),
        "events": system.services.events.count_documents({}),
        "syncs fenced off": sum(
            process.output.count('"outcome": "superseded"') for process in system.processes
        ),
        "internal errors": sum(
            process.output.count('"event": "internal_error"') for process in system.processes
        ),
    }
    return Findings(check(system, world, calm_since), measure_limits(system, world), faults, totals)
