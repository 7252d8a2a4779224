"""What `status`, a scrape and a sample cost: python -m tests.bench.monitoring [SIZE...]"""

import random
import sys
import time
from itertools import batched
from unittest.mock import patch

from podsync import clock
from podsync.logs import configure_logging
from podsync.monitoring.metrics import render
from podsync.monitoring.sampler import sample_health
from podsync.monitoring.status import read_status
from tests.monitoring.support import checked, failing, favorite
from tests.support.rig import rig
from tests.support.spies import examined, mongo_commands


def podcast(rng):
    """2% favourites, 2% failing, 1% paused; the rest spread over their hour."""
    draw = rng.random()
    if draw < 0.02:
        return favorite(rng.uniform(0, 750))
    if draw < 0.04:
        return failing(host=f"{rng.randrange(50)}.example", wait=rng.uniform(0, 3600))
    return checked(rng.uniform(0, 3450), paused=draw < 0.05)


def measure(services, label, work):
    with mongo_commands() as commands:
        began = time.thread_time()
        work(services)
        cpu = time.thread_time() - began
    reads = [command for name, command in commands if name in ("find", "aggregate")]
    costs = [examined(services.db, command)[:2] for command in reads]
    keys, documents = map(sum, zip(*costs, strict=True))
    print(
        f"  {label:32} {cpu * 1000:7.1f} ms {len(commands):4} trips {keys:8,} keys {documents:8,} documents"
    )


def run(services, size):
    """The clock stands still, so that a slow database does not age the catalogue."""
    rng, now = random.Random(size), clock.now()
    with patch.object(clock, "now", lambda: now):
        for batch in batched((podcast(rng) for _ in range(size)), 5000, strict=False):
            services.podcasts.insert_many(batch)
        print(f"{size:,} podcasts")
        read_status(services)
        measure(services, "status, no sampler", read_status)
        measure(services, "sample, with a census", sample_health)
        measure(services, "status", read_status)
        measure(services, "/metrics", render)
        now = clock.after(now, 3 * 3600)
        measure(services, "status, no sampler, all late", read_status)
        measure(services, "sample, with a census, all late", sample_health)


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or [10_000, 100_000]):
        with rig(log_level="error") as system:
            configure_logging(system.services.settings)
            run(system.services, size)
