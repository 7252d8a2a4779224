"""What `status`, a scrape and a sample cost as the catalogue grows: python -m tests.bench.monitoring [SIZE...]"""

import os
import random
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path

from podsync.ids import new_token
from podsync.monitoring.metrics import render
from podsync.monitoring.sampler import sample_health
from podsync.monitoring.status import read_status
from podsync.store.documents.monitoring import HealthNote, HealthSample
from tests.monitoring.support import ago, checked, failing, favorite
from tests.support.services import start_mongo, start_redis
from tests.support.spies import examined, mongo_commands
from tests.support.system import System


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


def forget(services, *documents):
    for document in documents:
        services.collection(document).delete_many({})


def run(services, size):
    rng, batch = random.Random(size), 5000
    while (missing := size - services.podcasts.estimated_document_count()) > 0:
        services.podcasts.insert_many([podcast(rng) for _ in range(min(batch, missing))])
    print(f"{size:,} podcasts")
    forget(services, HealthNote, HealthSample)
    read_status(services)
    measure(services, "status, no sampler", read_status)
    measure(services, "sample, with a census", sample_health)
    measure(services, "status", read_status)
    measure(services, "/metrics", render)
    stopped = {"last_episode_sync_success_at": ago(7200), "next_episode_sync_at": ago(3600)}
    services.podcasts.update_many({}, {"$set": stopped})
    forget(services, HealthNote, HealthSample)
    measure(services, "status, no sampler, all late", read_status)
    measure(services, "sample, with a census, all late", sample_health)
    services.podcasts.delete_many({})


def main(sizes):
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        mongo = os.environ.get("TEST_MONGO_URL") or stack.enter_context(start_mongo(folder / "mongo")).url
        redis = stack.enter_context(start_redis(folder / "redis")).database_url(0)
        url = f"{mongo.rstrip('/')}/bench_{new_token()[:12]}"
        services = stack.enter_context(closing(System(url, redis, folder))).migrate().services
        stack.callback(services.db.client.drop_database, services.db.name)
        for size in sizes:
            run(services, size)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])
