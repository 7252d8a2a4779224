"""What a page and an unpaged show cost the backfill: `python -m tests.bench.backfill`."""

import argparse
import statistics
import time
from itertools import batched

from podsync import clock
from podsync.episodes.model import View
from podsync.history.job import BackfillJob
from podsync.history.steps import Stepper
from podsync.history.triage import triage
from podsync.ids import new_id
from podsync.parse import parse_feed
from podsync.sync.merge import merge
from tests.history.support import PagedShow, synced
from tests.support.feeds import items, rss
from tests.support.hosts import Host
from tests.support.rig import rig
from tests.support.spies import examined, mongo_commands

PAGE = 100


def cpu_ms(call, *args):
    """Of this thread alone, since the host runs in the same process."""
    start = time.thread_time()
    call(*args)
    return (time.thread_time() - start) * 1000


def show_with(system, host, stored, pages):
    show = PagedShow(host, pages + 3, path=f"/{stored}", size=PAGE)
    podcast_id = synced(system, show.url)
    for batch in batched(items(-(stored - PAGE), 0), 1000, strict=False):
        merge(system.services, podcast_id, parse_feed(rss(batch), show.url).episodes, View.HISTORY)
    return {"_id": podcast_id}


def pages(system, rounds):
    host, stepper = Host(), Stepper(system.syncer)
    shows = {stored: show_with(system, host, stored, rounds) for stored in (1000, 10_000)}
    triage(system.services, {})
    times = [
        {stored: cpu_ms(stepper.step, "pages", one) for stored, one in shows.items()} for _ in range(rounds)
    ]
    print(f"| Episodes stored | CPU ms for a page of {PAGE} | Round trips | Keys read | Documents read |")
    print("|---" * 5 + "|")
    for stored, one in shows.items():
        with mongo_commands() as commands:
            stepper.step("pages", one)
        assert (
            system.services.episodes.count_documents({"podcast_id": one["_id"]})
            == stored + (rounds + 1) * PAGE
        )
        # Explained after the write, so the page's own episodes are found too.
        reads = [examined(system.services.db, command)[:2] for name, command in commands if name == "find"]
        keys, documents = map(sum, zip(*reads, strict=True))
        median = statistics.median(each[stored] for each in times)
        print(f"| {stored:,} | {median:.1f} | {len(commands)} | {keys} | {documents} |")
    system.services.podcasts.delete_many({})
    host.stop()


def unpaged(system, count):
    services, job, ids = system.services, BackfillJob(system.syncer), [new_id() for _ in range(count)]
    due = {
        "history_backfill_status": "pending",
        "history_backfill_due_at": clock.now(),
        "first_page": {"items": 1},
    }
    services.podcasts.insert_many({"_id": id_, "feed_url": f"http://127.0.0.1:9/{id_}"} | due for id_ in ids)
    services.episodes.insert_many({"podcast_id": id_, "episode_number": 1} for id_ in ids)
    spent = trips = 0
    while services.podcasts.find_one({"history_backfill_due_at": {"$exists": True}}):
        with mongo_commands() as commands:
            spent += cpu_ms(job.run)
        trips += len(commands)
    assert services.podcasts.count_documents({"history_backfill_status": "complete"}) == count
    print(f"\n{count:,} unpaged shows: {spent / count:.2f} CPU ms each, {trips} MongoDB round trips in all")


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rounds", type=int, default=7)
    options.add_argument("--shows", type=int, default=7000)
    arguments = options.parse_args()
    with rig(backfill_pages_per_minute=600_000) as system:
        pages(system, arguments.rounds)
        unpaged(system, arguments.shows)


if __name__ == "__main__":
    main()
