"""Checks a minute and memory against hosts that take a second to answer."""

import time

from tests.bench.meter import Meter, peak_mb, server_pids, table
from tests.parse.generated import generated_feed
from tests.support.feeds import item, rss
from tests.support.hosts import Host, feed_reply
from tests.support.rig import rig
from tests.support.system import wait_for

HOSTS = 80
FEEDS = 4000
SECONDS = 40
# Workers, slots in each, and the limit. The second shows whether there is room above 6,000.
SETUPS = [(1, 160, 6000), (1, 160, 7200), *((count, 20, 60_000) for count in (1, 2, 3, 4))]


def serve(hosts):
    """One feed in seven has no validators, as in the wild, and sends a body of the median size every time."""
    small, median = feed_reply(rss([item(1)])), feed_reply(generated_feed(80, paragraphs=9), etag=False)
    for host in hosts:
        host.route("/validators", small)
        host.route("/none", median)
    return [hosts[n % HOSTS].url(f"/{'validators' if n % 7 else 'none'}?{n}") for n in range(FEEDS)]


def measure(system, hosts, count, slots, limit):
    system.configure(worker_concurrency=slots, feeds_per_minute=limit)
    system.services.redis.flushall()
    system.services.podcasts.update_many(
        {}, {"$set": {"next_episode_sync_at": None, "episode_sync_lease_until": None}}
    )
    workers, began = system.workers(count), time.time()
    beat = system.beat()
    wait_for(lambda: hosts[0].seen[-1].began > began)
    time.sleep(5)
    with Meter({"ours": [process.pid for process in (*workers, beat)]} | server_pids(system)) as meter:
        began = time.time()
        time.sleep(SECONDS)
    checks = sum(began <= seen.began < began + SECONDS for host in hosts for seen in host.seen)
    memory = max(peak_mb(worker.pid) for worker in workers)
    system.close()
    cores = [f"{seconds / SECONDS:.0%}" for seconds in meter.used.values()]
    return count, slots, f"{limit:,}", f"{checks * 60 // SECONDS:,}", memory, *cores


def import_all(system):
    """Looking for each show's history is part of its first import, which is not what is measured here."""
    assert system.configure(interval_seconds=3600).sync().failed == 0
    system.worker()
    system.beat()
    pending = {"history_backfill_due_at": {"$exists": True}}
    wait_for(lambda: time.sleep(1) or not system.services.podcasts.find_one(pending), 300)
    system.close()


def main():
    with rig(interval_seconds=15, dispatch_seconds=10) as system:
        hosts = [Host(f"127.0.0.{number + 1}") for number in range(HOSTS)]
        system.add(*serve(hosts))
        import_all(system)
        system.configure(interval_seconds=15)
        for host in hosts:
            host.delay = 1
        columns = ["Workers", "Slots each", "Limit", "Checks a minute", "Peak MB a worker"]
        rows = (measure(system, hosts, *setup) for setup in SETUPS)
        table([*columns, "Our share of a core", "MongoDB's", "Redis's"], rows)


if __name__ == "__main__":
    main()
