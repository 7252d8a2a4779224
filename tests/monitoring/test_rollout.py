"""docs/rollout.md, step by step, with real processes on a compressed clock."""

import json
import time
from datetime import timedelta

import requests

from podsync import clock
from podsync.monitoring.status import read_status
from podsync.stack.processes import free_port
from tests.monitoring.support import stored_samples
from tests.support.feeds import items, rss
from tests.support.system import wait_for

TOKEN = "an-admin-token-for-the-rollout"
CLOCK = {"dispatch_seconds": 1, "lease_seconds": 20, "favorite_interval_seconds": 12, "interval_seconds": 20}


def gate(system, seconds, *, passes):
    done = system.run("rollout_report", "--hours", seconds / 3600, "--json", expect=0 if passes else 1)
    return {criterion["name"] for criterion in json.loads(done.stdout)["criteria"] if not criterion["passed"]}


def wait_for_samples(system, seconds):
    until = clock.now() + timedelta(seconds=seconds)
    wait_for(lambda: any(sample["_id"] > until for sample in stored_samples(system)[-1:]), what="samples")


def sync_by_admin_route(system, port, podcast_id):
    def last_success():
        return system.podcast(podcast_id).get("last_episode_sync_success_at")

    before, url = last_success(), f"http://127.0.0.1:{port}/admin/podcasts/{podcast_id}/sync"
    assert requests.post(url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=20).status_code == 202
    wait_for(lambda: last_success() != before, what="a sync")


def stop(process):
    process.terminate()
    process.wait(30)


def test_the_rollout_passes_and_then_a_worker_outage_fails_it(system, host):
    system.configure(**CLOCK, admin_token=TOKEN).run("migrate")
    shows = system.add(*(host.feed(rss(items(5)), f"/{number}") for number in range(4)))

    port = free_port(0)
    server, _ = system.spawn("runserver", f"127.0.0.1:{port}"), system.beat()
    feeds = system.spawn("runworker", "--queue", "feeds")
    dispatcher = system.worker("--queue", "dispatch", dispatch_enabled=False)
    feeds.wait_for_output(" ready.")
    server.wait_for_output(str(port))
    wait_for_samples(system, 0)
    for show in shows[:2] * 2:
        sync_by_admin_route(system, port, show)
    assert [len(system.episodes(show)) for show in shows] == [5, 5, 0, 0]
    assert {"history", "dispatch"} <= gate(system, 3600, passes=False)

    stop(server)
    stop(dispatcher)
    system.worker("--queue", "dispatch")
    system.run("favorite_podcast", shows[0])
    wait_for(lambda: read_status(system.services)["coverage"]["share"] == 1, what="the first round")
    wait_for_samples(system, 0)
    staging_began = time.monotonic()
    wait_for_samples(system, 13)
    assert gate(system, time.monotonic() - staging_began, passes=True) == set()

    stop(feeds)
    wait_for(lambda: read_status(system.services)["late_favorites"]["count"], what="a late favourite")
    system.worker("--queue", "feeds")
    wait_for(lambda: read_status(system.services)["coverage"]["share"] == 1, what="recovery")
    failures = gate(system, time.monotonic() - staging_began, passes=False)
    assert "favorites" in failures and "monitoring" not in failures
