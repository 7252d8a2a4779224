"""Real beats and workers on a compressed clock."""

import subprocess
import sys
import threading
import time
from itertools import pairwise

import pytest

from podsync import clock
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply, most_at_once, most_in_window
from tests.support.shows import Show
from tests.support.system import COMPRESSED_CLOCK, ROOT, wait_for

BODY = rss(items(1, 2))


def add_feeds(system, host, count, prefix="feed", **fields):
    paths = [f"/{prefix}{number}" for number in range(count)]
    system.add(*(host.feed(BODY, path) for path in paths), **fields)
    return paths


def gaps(host, path):
    return [later.began - earlier.began for earlier, later in pairwise(host.requests(path))]


def test_two_beats_and_three_workers_keep_the_interval_and_both_limits(system, new_host):
    system.configure(dispatch_seconds=1, lease_seconds=20, interval_seconds=10, feeds_per_minute=600)
    slow, quick = new_host(), new_host()
    slow.delay = 0.6
    paths = {host: add_feeds(system, host, 15) for host in (slow, quick)}
    system.workers(3)
    system.beat(), system.beat()
    wait_for(lambda: all(len(host.requests(path)) >= 3 for host in paths for path in paths[host]), 90)

    every_gap = [gap for host in paths for path in paths[host] for gap in gaps(host, path)]
    assert min(every_gap) > 6
    assert sorted(every_gap)[len(every_gap) * 3 // 4] < 10
    assert most_at_once(slow.seen) == 4
    starts = [seen.began for seen in slow.seen + quick.seen]
    # A request reaches its host a moment after its turn, so a window may catch a few from the one before.
    assert most_in_window(starts, 1) <= 10 + 4
    assert most_in_window(starts, 3) <= 30 + 4


def test_under_fifty_times_the_load_favourites_stay_on_time_and_the_rest_take_turns(system, new_host):
    # On a faster clock, a busy machine rather than the limit sets the pace.
    system.configure(
        dispatch_seconds=2,
        lease_seconds=16,
        interval_seconds=24,
        favorite_interval_seconds=16,
        feeds_per_minute=225,
    )
    crowd, favored = new_host(), new_host()
    crowd.feed(BODY)
    ids = system.add(*(crowd.url(f"/feed?{number}") for number in range(50 * 60)))
    favorites = add_feeds(system, favored, 4, is_favorite=True)
    system.workers(2)
    system.beat()
    expired = {"episode_sync_lease_token": {"$gt": ""}}

    def three_rounds():
        lapsed = expired | {"episode_sync_lease_until": {"$lt": clock.now()}}
        assert system.services.podcasts.count_documents(lapsed) == 0
        time.sleep(0.3)
        return all(len(favored.requests(path)) >= 4 for path in favorites)

    wait_for(three_rounds, 120)
    assert max(gap for path in favorites for gap in gaps(favored, path)) <= 16
    assert favored.seen[3].began < crowd.seen[12].began
    fetched = [seen.path for seen in crowd.seen]
    assert 60 < len(fetched) == len(set(fetched)) < len(ids)


def test_hanging_and_throttling_hosts_never_fill_a_worker(system, new_host):
    system.configure(dispatch_seconds=1, lease_seconds=120, fetch_timeout_seconds=24, interval_seconds=3)
    release, hanging = threading.Event(), [new_host() for _ in range(4)]
    for host in hanging:
        host.route("/feed", lambda _: release.wait(100) and Reply(200, BODY))
    throttling = new_host()
    throttling.route("/feed", Reply(429, headers={"Retry-After": "9"}))
    system.add(*(host.url(f"/feed?{number}") for host in (*hanging, throttling) for number in range(6)))
    healthy = new_host()
    paths = add_feeds(system, healthy, 3)
    system.worker()
    system.beat()
    try:
        wait_for(lambda: all(len(healthy.requests(path)) >= 3 for path in paths))
        # No hanging request has timed out yet, so the healthy feeds got by beside them.
        assert system.services.podcasts.count_documents({"episode_sync_error": "timeout"}) == 0
    finally:
        release.set()
    wait_for(lambda: system.services.podcasts.count_documents({"episode_sync_status": "ok"}) == 4 * 6 + 3)


@pytest.mark.parametrize("fault", ["kill", "freeze", "terminate"])
def test_a_worker_that_is_lost_mid_sync_loses_and_overwrites_nothing(system, host, fault):
    show, release = (
        Show(system.configure(**COMPRESSED_CLOCK | {"interval_seconds": 3600}), host),
        threading.Event(),
    )
    stale = rss([item(9), item(1, title="Stale")], title="Stale")
    host.route("/feed", lambda _: release.wait(60) and Reply(200, stale))
    first = system.worker()
    system.beat()
    wait_for(lambda: host.seen)
    getattr(first, fault)()
    show.serve(items(1, 3))
    if fault == "terminate":
        assert first.wait(30) == 0
        assert show.podcast["episode_sync_lease_token"] is None
    release.set()

    system.worker()
    wait_for(lambda: show.podcast["episode_sync_status"] != "pending")
    if fault == "freeze":
        first.resume()
        first.wait_for_output('"outcome": "superseded"')
    assert (show.column("title"), show.podcast["title"]) == (["Episode 1", "Episode 2"], "A show")
    assert [run["outcome"] for run in show.podcast["recent_runs"]] == ["changed"]


def test_a_flushed_redis_heals_itself_well_within_a_lease(system, host):
    system.configure(dispatch_seconds=1, feeds_per_minute=600)
    add_feeds(system, host, 30)
    system.worker(worker_concurrency=2)
    system.beat()
    wait_for(lambda: host.seen)
    system.services.redis.flushall()
    wait_for(lambda: system.services.podcasts.count_documents({"episode_sync_status": "ok"}) == 30)
    assert len(host.seen) == 30


def test_workers_count_no_failure_while_offline_and_count_a_dead_host_after(system, new_host):
    shows = [Show(system, new_host()) for _ in range(3)]
    for show in shows:
        show.sync(BODY)
        show.host.stop()
        system.update(show.id, next_episode_sync_at=clock.now())
    worker = system.configure(dispatch_seconds=0.5).worker()
    system.beat()
    wait_for(lambda: worker.output.count('"outcome": "offline"') >= 6)
    assert [show.podcast["episode_sync_status"] for show in shows] == ["ok"] * 3

    shows[0].host.start()
    wait_for(lambda: [show.podcast["episode_sync_status"] for show in shows] == ["ok", "failing", "failing"])


def test_celerys_own_commands_work_as_they_are(system, host):
    show = Show(system, host)
    show.serve(BODY)
    celery = [sys.executable, "-m", "celery", "-A", "tasks"]
    system.processes += [
        subprocess.Popen([*celery, name], cwd=ROOT, env=system.environment()) for name in ("worker", "beat")
    ]
    wait_for(lambda: show.episodes)


def test_a_worker_refuses_a_database_that_is_not_migrated(unmigrated):
    assert "podsync migrate" in unmigrated.run("runworker", expect=1).stderr
