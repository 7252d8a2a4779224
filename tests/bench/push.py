"""From push or ping to the app, and what delivery and unknown pings cost: `python -m tests.bench.push`."""

import argparse
import json
import random
import statistics
import time

import urllib3
from standardwebhooks import Webhook

from podsync import clock
from podsync.dispatch.on_demand import enqueue_by_hand
from podsync.jobs import SYNC
from podsync.limits.shared import SINCE_KEY
from podsync.push.podping import effects
from podsync.push.podping.pings import Block, pings_in
from tests.events.support import SECRET, App, append, run_delivery
from tests.push.support import serve
from tests.support.feeds import item, items, rss
from tests.support.hive import TRUSTED, Hive, Node, ping
from tests.support.hosts import Host
from tests.support.hub import Hub
from tests.support.rig import rig
from tests.support.spies import mongo_commands
from tests.support.system import wait_for

EPISODES = 300


def delivery_cost(system, app):
    for count in (100, 2000):
        written = append(system, count)
        with mongo_commands() as commands:
            began = time.thread_time()
            run_delivery(system)
            ours = time.thread_time() - began
        assert app.ids[-count:] == written
        floor = bare_delivery(app.url, app.taken[-count:])
        print(
            f"{count:>5} webhooks: {1000 * ours / count:.2f} ms CPU each, {len(commands)} MongoDB commands; "
            f"signing and urllib3 alone {1000 * floor / count:.2f} ms"
        )


def bare_delivery(url, events):
    pool, signer, began = urllib3.PoolManager(), Webhook(SECRET), time.thread_time()
    for event in events:
        body, now = json.dumps(event), clock.now()
        headers = {"webhook-id": event["id"], "webhook-timestamp": str(int(now.timestamp()))}
        headers["webhook-signature"] = signer.sign(event["id"], now, body)
        assert pool.request("POST", url, body=body, headers=headers).status == 204
    return time.thread_time() - began


def unknown_ping_cost(system):
    for count in (10, 5000):
        block = Block(1, clock.now(), [ping(f"https://unknown.example/{number}") for number in range(count)])
        with mongo_commands() as commands:
            began = time.thread_time()
            assert effects.record(system.services, list(pings_in(block, {TRUSTED}))) == []
            spent = time.thread_time() - began
        print(f"{count:>5} unknown pings: {1e6 * spent / count:.0f} µs CPU each, {len(commands)} query")


class Latency:
    """A server, a worker and `runpodping`, at the default pace. Each round has a show of its own."""

    def __init__(self, system, app, rounds):
        self.system, self.app, self.rounds = system, app, rounds
        self.host, self.hub, self.hive = Host("127.0.0.2"), Hub(Host("127.0.0.3")), Hive()
        system.configure(podping_nodes=Node(self.hive, Host("127.0.0.4")).url)
        serve(system)
        feed = rss(items(EPISODES), channel=self.hub.links())
        self.shows = {f"/{number}": None for number in range(3 * rounds)}
        for path in self.shows:
            self.shows[path] = system.add(self.host.feed(feed, path))
        system.sync()
        worker = system.worker("--queue", "push")
        wait_for(lambda: len(self.hub.asked) == len(self.shows))
        worker.terminate()
        system.configure(feeds_per_minute=None).worker()
        system.spawn("runpodping").wait_for_output("podping_trusts")

    def push(self, path):
        [asked] = [asked for asked in self.hub.asked if asked.topic == self.host.url(path)]
        asked.push(rss([item(EPISODES)]))

    def ping(self, path):
        self.hive.add_block(ping(self.host.url(path)))

    def measure(self, label, tell):
        stored, delivered = zip(*(self._round(tell) for _ in range(self.rounds)), strict=True)
        print(f"{label}: stored in {_spread(stored)}; at the app in {_spread(delivered)}")

    def fill_queue(self, count):
        others = Host("127.0.0.5")
        ids = self.system.add(*(others.feed(rss(items(1)), f"/{number}") for number in range(count)))
        enqueue_by_hand(self.system.services, ids)

    def _round(self, tell):
        path, podcast = self.shows.popitem()
        self.host.feed(rss(items(EPISODES + 1), channel=self.hub.links()), path)
        time.sleep(1 + random.random())  # anywhere between two polls of the chain
        began, before = time.time(), len(self.app.taken)
        tell(path)
        wait_for(lambda: len(self.app.taken) > before)
        [event] = self.system.events(podcast_id=podcast, type="episode.added")
        assert self.app.ids[-1] == event["event_id"]
        return event["created_at"].timestamp() - began, self.app.host.seen[-1].began - began


def _spread(seconds):
    return f"{statistics.median(seconds):.2f} s (worst {max(seconds):.2f})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    rounds = parser.parse_args().rounds
    with rig() as system:
        system.services.redis.set(SINCE_KEY, 1)  # as on a Redis that has been up for a while
        app = App(system, Host())
        delivery_cost(system, app)
        unknown_ping_cost(system)
        latency = Latency(system, app, rounds)
        latency.measure("push", latency.push)
        latency.measure("ping", latency.ping)
        latency.fill_queue(300)
        latency.measure("ping behind 300 jobs", latency.ping)
        print(f"{system.services.jobs.queue_state(SYNC.queue).length} of those jobs still wait")


if __name__ == "__main__":
    main()
