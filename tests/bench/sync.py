"""CPU per feed of a sync, through real workers and `sync_podcasts`, beside the `reader` package."""

import argparse
import json
import re
import ssl
import time
from itertools import cycle
from pathlib import Path

import requests.adapters
import trustme
from reader import make_reader

from podsync.jobs import DISPATCH
from podsync.store.documents import DOCUMENTS
from tests.bench.meter import Meter, children_cpu_seconds, server_pids, table
from tests.bench.parsers import inputs
from tests.support.hosts import Host
from tests.support.rig import rig
from tests.support.system import wait_for

SCENARIOS = ["First import", "One new item", "Identical body", "304"]
OUTSIDE_LINKS = re.compile(
    rb"<[\w:]*link\b[^>]*rel=.(?:next|prev-archive)\b[^>]*/>|<itunes:new-feed-url>.*?</itunes:new-feed-url>",
    re.S,
)
FIRST_ITEM = re.compile(rb"<item[\s>].*?</item>", re.S)
HOSTS = 4
ROUNDS = 3  # of the two scenarios that can be repeated


class Feeds:
    """Each body is served `copies` times, so that a round is about as large as a real tick."""

    def __init__(self, hosts, bodies, copies):
        self.bodies = [OUTSIDE_LINKS.sub(b"", body) for body in bodies]
        self._places = [(host, f"/{n}") for n, host in zip(range(len(bodies)), cycle(hosts))]
        self.urls = [host.url(f"{path}?{copy}") for copy in range(copies) for host, path in self._places]

    def serve(self, *, whole=True, etag=False):
        for (host, path), body in zip(self._places, self.bodies, strict=True):
            host.feed(body if whole else FIRST_ITEM.sub(b"", body, count=1), path, etag=etag)

    def scenarios(self, run):
        """`run` checks every feed once and returns its costs. Of several rounds, the cheapest counts."""

        def best():
            return min((run() for _ in range(ROUNDS)), key=lambda cost: cost["ours"])

        self.serve(whole=False)
        first = run()
        self.serve(etag=True)
        one_new, not_modified = run(), best()
        assert all(host.seen[-1].status == 304 for host, _ in self._places)
        self.serve()
        return dict(zip(SCENARIOS, [first, one_new, best(), not_modified], strict=True))


def through_reader(system, feeds):
    urls = feeds.urls[: len(feeds.bodies)]
    with make_reader(str(system.folder / f"reader-{time.monotonic()}.sqlite")) as reader:
        for url in urls:
            reader.add_feed(url)

        def run():
            before = time.thread_time()  # it works in this thread, and the hosts in others
            results = list(reader.update_feeds_iter(scheduled=False))
            used = time.thread_time() - before
            assert len(results) == len(urls) and not any(result.error for result in results)
            return {"ours": used * 1000 / len(urls)}

        return feeds.scenarios(run)


def _fresh_catalogue(system, feeds):
    for document in DOCUMENTS:
        system.services.collection(document).delete_many({})
    system.add(*feeds.urls, next_episode_sync_at=None, paused=True)


def _make_due(system):
    system.services.podcasts.update_many({}, {"$set": {"next_episode_sync_at": None, "paused": False}})


def _assert_synced(system, feeds):
    assert system.services.podcasts.count_documents({"episode_sync_status": "ok"}) == len(feeds.urls)


def through_workers(system, feeds, **settings):
    """Counts the worker and beat whole: the tick, dispatch, the jobs, the health sample and the backfill."""
    _fresh_catalogue(system, feeds)
    system.services.redis.flushall()
    processes, podcasts = [system.worker(**settings), system.beat()], system.services.podcasts
    processes[0].wait_for_output('"event": "dispatch"')
    unfinished = {"$or": [{"next_episode_sync_at": None}, {"history_backfill_due_at": {"$exists": True}}]}

    def run():
        _make_due(system)
        with Meter({"ours": [process.pid for process in processes]} | server_pids(system)) as meter:
            system.services.jobs.wake(DISPATCH)
            wait_for(lambda: time.sleep(0.2) or not podcasts.find_one(unfinished, {"_id": 1}), 900)
        _assert_synced(system, feeds)
        return {name: seconds * 1000 / len(feeds.urls) for name, seconds in meter.used.items()}

    try:
        return feeds.scenarios(run)
    finally:
        system.close()


def through_command(system, feeds):
    """Less what the command takes to start and find nothing due."""
    _fresh_catalogue(system, feeds)

    def command():
        before = children_cpu_seconds()
        checked = system.json("sync_podcasts")["checked"]
        return checked, children_cpu_seconds() - before

    start = min(command()[1] for _ in range(3))

    def run():
        _make_due(system)
        checked, seconds = command()
        assert checked == len(feeds.urls)
        return {"ours": (seconds - start) * 1000 / checked}

    return feeds.scenarios(run)


def compare(system, feeds):
    peer = through_reader(system, feeds)
    command = through_command(system, feeds)
    workers = through_workers(system, feeds)
    return {
        name: {"reader": peer[name]["ours"], "workers": cost.pop("ours"), "command": command[name]["ours"]}
        | cost
        for name, cost in workers.items()
    }


def tls_hosts(system):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    addresses = [f"127.0.0.{number + 1}" for number in range(HOSTS)]
    authority.issue_cert(*addresses).configure_cert(context)
    authority.cert_pem.write_to_path(bundle := str(system.folder / "authority.pem"))
    system.configure(ca_bundle=bundle)
    requests.adapters.DEFAULT_CA_BUNDLE_PATH = bundle  # `reader` has no setting for it
    return [Host(address, tls=context) for address in addresses]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a pattern for the inputs' names")
    parser.add_argument("--save", type=Path, help="write the figures here, for tests.bench.chart")
    options, figures = parser.parse_args(), {}
    with rig() as system:
        plain, groups = [Host(f"127.0.0.{number + 1}") for number in range(HOSTS)], inputs(held_out=True)
        cases = {name: (plain, bodies) for name, bodies in groups.items()}
        if "real" in groups:
            cases["real, over TLS"] = (tls_hosts(system), groups["real"])
        for name, (hosts, bodies) in cases.items():
            if not re.search(options.only, name):
                continue
            size = sum(map(len, bodies))
            feeds = Feeds(hosts, bodies, copies=max(2, min(120 // len(bodies), 100_000_000 // size)))
            figures[name] = compare(system, feeds)
            columns = ["`reader`", "workers", "ratio", "`sync_podcasts`", "MongoDB", "Redis"]
            table(
                [f"{name}: {len(bodies)} × {size / len(bodies) / 1000:,.0f} KB", *columns],
                _rows(figures[name]),
            )
            if name == "real":
                alone = through_workers(system, feeds, worker_concurrency=1)
                rows = (
                    [row, cost["ours"], _ratio(figures[name][row]["reader"], cost["ours"])]
                    for row, cost in alone.items()
                )
                table(["real, one job at a time", "workers", "ratio"], rows)
    if options.save:
        options.save.write_text(json.dumps(figures))


def _ratio(theirs, ours):
    return f"{theirs / ours:.1f}x less" if theirs >= ours else f"{ours / theirs:.1f}x more"


def _rows(costs):
    for name, cost in costs.items():
        yield (
            name,
            cost["reader"],
            cost["workers"],
            _ratio(cost["reader"], cost["workers"]),
            cost["command"],
            cost["MongoDB"] or "-",
            cost["Redis"],
        )


if __name__ == "__main__":
    main()
