"""Checks a minute and memory against hosts that take a second to answer."""

import time

from tests.bench.meter import Meter, peak_mb, server_pids, table
from tests.parse.generated import generated_feed
from tests.support.feeds import item, rss
from tests.support.hosts import Host, feed_reply
from tests.support.rig import rig
from tests.support.system import wait_for

HOSTS = 80
FEEDS = 2400
SECONDS = 40
# Workers, slots in each, and the limit.
SETUPS = [(1, 160, 6000), *((count, 20, 60_000) for count in (1, 2, 3, 4))]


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


def main():
    with rig(interval_seconds=15, dispatch_seconds=3) as system:
        hosts = [Host(f"127.0.0.{number + 1}") for number in range(HOSTS)]
        system.add(*serve(hosts))
        assert system.configure(interval_seconds=3600).sync().failed == 0
        system.configure(interval_seconds=15)
        for host in hosts:
            host.delay = 1
        columns = ["Workers", "Slots each", "Limit", "Checks a minute", "Peak MB a worker"]
        rows = (measure(system, hosts, *setup) for setup in SETUPS)
        table([*columns, "Our share of a core", "MongoDB's", "Redis's"], rows)


if __name__ == "__main__":
    main()
