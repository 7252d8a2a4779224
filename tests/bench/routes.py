"""What each route costs the server and MongoDB: `python -m tests.bench.routes [PODCASTS...]`."""

import argparse
import json
import time

from podsync.monitoring.sampler import sample_health
from podsync.store.documents.monitoring import HealthSample
from tests.bench import meter
from tests.support.rig import rig
from tests.web.catalogue import fill_episodes, fill_podcasts
from tests.web.costs import cost_of, cursor_of_page
from tests.web.serving import ADMIN_TOKEN, TOKENS, bearer, runserver, serving

EPISODES, ROUNDS, SECONDS = 6000, 3, 2
COLUMNS = "{:<34}{:>8}{:>13}{:>9}{:>11}"


def requests_of(api, podcast_id):
    episodes = f"/podcasts/{podcast_id}/episodes"
    deep_search = {"q": "radio", "cursor": cursor_of_page(api, 100, "/podcasts", q="radio")}
    return {
        "/healthz": ("/healthz", {}),
        "50 episodes, page 1": (episodes, {}),
        "50 episodes, page 100": (episodes, {"cursor": cursor_of_page(api, 100, episodes)}),
        "50 search results, page 1": ("/podcasts", {"q": "radio"}),
        "50 search results, page 100": ("/podcasts", deep_search),
        "/admin/status": ("/admin/status", {}),
        "/metrics": ("/metrics", {}),
        "/admin/": ("/admin/", {}),
        "/admin/podcasts?q=": ("/admin/podcasts", {"q": "radio"}),
    }


def cpu_ms(call, cpu_seconds):
    """The lowest of a few rounds, since other work on the machine only ever adds to it."""
    return f"{min(_round(call, cpu_seconds) for _ in range(ROUNDS)) * 1000:.1f}"


def _round(call, cpu_seconds):
    call()
    count, began, ends = 0, cpu_seconds(), time.monotonic() + SECONDS
    while time.monotonic() < ends:
        call()
        count += 1
    return (cpu_seconds() - began) / count


def sample_now(services):
    """As the workers do at each tick."""
    services.collection(HealthSample).delete_many({})
    sample_health(services)


def measure(system, podcast_id):
    """CPU is that of a real `runserver`, with its access log. MongoDB's work is seen from a twin in here."""
    services = system.services
    process, api = runserver(system)
    with serving(services) as twin:
        for client in (api, twin):
            client.headers.update(bearer(ADMIN_TOKEN))
        for name, (path, params) in requests_of(api, podcast_id).items():
            if name in ("/admin/status", "/admin/"):
                sample_now(services)

            def call(path=path, params=params):
                api.get(path, params=params).raise_for_status()

            cpu, cost = (
                cpu_ms(call, lambda: meter.cpu_seconds(process.pid)),
                cost_of(twin, services.db, path, **params),
            )
            print(COLUMNS.format(name, cpu, cost.round_trips, cost.keys, cost.documents), flush=True)
    process.terminate()


def floor(services, podcast_id):
    services.podcasts.find_one({"_id": podcast_id})
    found = services.episodes.find({"podcast_id": podcast_id}, hint="newest", limit=50)
    return json.dumps(found.to_list(), default=str)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", metavar="PODCASTS", type=int, nargs="*", default=[10_000, 100_000])
    sizes = sorted(parser.parse_args().sizes)
    with rig(**TOKENS, feeds_per_minute=2000) as system:
        services = system.services
        fill_podcasts(services, [1])
        podcast_id = services.podcasts.find_one()["_id"]
        fill_episodes(services, podcast_id, EPISODES)
        for before, size in zip([1, *sizes], sizes, strict=False):
            fill_podcasts(services, range(before + 1, size + 1))
            print("\n" + COLUMNS.format(f"{size:,} podcasts", "CPU ms", "round trips", "keys", "documents"))
            measure(system, podcast_id)
            bare = cpu_ms(lambda: floor(services, podcast_id), time.process_time)
            print(COLUMNS.format("50 episodes, bare pymongo and json", bare, 2, "", ""), flush=True)


if __name__ == "__main__":
    main()
