"""Reads start refreshes, and answer whatever becomes of those."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from podsync import clock
from podsync.dispatch.on_demand import refresh_stale
from podsync.web import guard, refresher
from tests.support.feeds import items, rss
from tests.support.services import start_redis
from tests.support.system import frozen, wait_for
from tests.web.serving import Client, error_of, runserver


def stale_podcast(system, host, path="/feed", **fields):
    podcast_id = system.add(host.feed(rss(items(2), f"Show {path}"), path))
    system.sync(podcast_id)
    system.update(podcast_id, last_episode_sync_success_at=clock.now() - timedelta(hours=2), **fields)
    return podcast_id


def open_at_once(api, path, count):
    together = threading.Barrier(count)

    def open_one(_):
        with Client(api.url) as own:
            together.wait()
            return own.read(path)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(open_one, range(count)))


def test_200_opens_answer_from_stored_data_and_cause_one_fetch(system, api, host):
    podcast_id, answered = stale_podcast(system, host), threading.Event()
    path = f"/podcasts/{podcast_id}/episodes"
    host.feed(rss(items(3)))
    newer = host.routes["/feed"]
    host.route("/feed", lambda seen: answered.wait(50) and newer(seen))
    system.worker("--queue", "feeds")

    pages = open_at_once(api, path, 200)
    answered.set()
    assert {(len(p["episodes"]), p["sync"]["stale"], p["sync"]["refreshing"]) for p in pages} == {
        (2, True, True)
    }
    wait_for(lambda: not api.read(path)["sync"]["refreshing"])
    page = api.read(path)
    assert (len(page["episodes"]), page["sync"]["stale"]) == (3, False)
    assert len(host.requests()) == 2  # the first import, and this one
    assert system.services.jobs.queue_state("feeds").length == 0


def test_opening_finding_and_favouriting_refresh_only_what_may_be(system, api, host):
    soon = clock.now() + timedelta(minutes=5)
    waits = [{"consecutive_episode_sync_failures": 1}, {"episode_sync_not_before": soon}, {"paused": True}]
    for number, fields in enumerate(waits):
        waiting = stale_podcast(system, host, f"/{number}", **fields)
        assert (
            api.read(f"/podcasts/{waiting}")["sync"].items() >= {"stale": True, "refreshing": False}.items()
        )
    opened, found, favoured = wanted = [stale_podcast(system, host, p) for p in ("/one", "/two", "/three")]
    assert not any(podcast["sync"]["refreshing"] for podcast in api.read("/podcasts")["podcasts"])

    asked = [api.read(f"/podcasts/{opened}"), api.put(f"/podcasts/{favoured}/favorites/ann").json()]
    asked += api.read("/podcasts", q="two")["podcasts"]
    assert [(p["id"], p["sync"]["refreshing"]) for p in asked] == [
        (str(i), True) for i in (opened, favoured, found)
    ]
    wait_for(lambda: system.services.jobs.queue_state("feeds").length == 3)
    assert set(system.services.podcasts.distinct("_id", {"episode_sync_lease_state": "urgent"})) == set(
        wanted
    )


def test_the_server_starts_and_reads_with_redis_down(system, host):
    podcast_id = stale_podcast(system, host)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        _, api = runserver(system, redis_url=f"redis://127.0.0.1:{closed.getsockname()[1]}/0")
        assert len(api.read(f"/podcasts/{podcast_id}/episodes")["episodes"]) == 2
        assert api.read("/podcasts", q="show")["podcasts"] and api.get("/readyz").ok
        assert api.put(f"/podcasts/{podcast_id}/favorites/ann").ok
        assert api.post("/podcasts", json={"feed_url": host.url("/new")}).status_code == 201
        assert "Redis is not reachable" in api.get("/admin/").text
        assert 'podsync_service_up{service="redis"} 0' in api.get("/metrics").text
        assert error_of(api.post(f"/admin/podcasts/{podcast_id}/sync")) == (503, "redis_unavailable")
    assert not system.podcast(podcast_id).get("episode_sync_lease_token")


def test_no_read_waits_for_a_redis_that_hangs(system, serve, host, tmp_path, monkeypatch):
    podcast_id = stale_podcast(system, host)
    with start_redis(tmp_path / "redis") as redis:
        # Any wait for this Redis would outlast the client's patience.
        monkeypatch.setattr("podsync.services.REDIS_TIMEOUT", 600)
        api = serve(redis_url=redis.database_url(0))
        with frozen(redis):
            pages = open_at_once(api, f"/podcasts/{podcast_id}/episodes", 60)
            assert [len(page["episodes"]) for page in pages] == 60 * [2]
            assert api.get("/readyz").ok
        wait_for(lambda: system.services.jobs.queue_state("feeds").length == 1)


def test_wishes_are_bounded_and_a_failure_does_not_end_the_refresher(system, host, monkeypatch):
    monkeypatch.setattr(refresher, "MOST_WAITING", 2)
    podcasts = [system.podcast(i) for i in system.add(*(host.url(f"/{n}") for n in range(3)))]
    one = refresher.Refresher(system.services)
    assert [one.ask([podcast]) for podcast in podcasts] == [True, True, False]
    failed = threading.Event()
    monkeypatch.setattr(refresher, "refresh_stale", lambda *_: failed.set() or 1 / 0)
    with one:
        assert failed.wait(30)
        monkeypatch.setattr(refresher, "refresh_stale", refresh_stale)
        assert one.ask(podcasts)
        wait_for(lambda: system.services.jobs.queue_state("feeds").length == 3)


@pytest.mark.parametrize("hangs", [False, True])
def test_without_mongodb_replies_are_503(serve, monkeypatch, hangs):
    monkeypatch.setattr(guard, "APP_DEADLINE_SECONDS", 0.2)
    monkeypatch.setattr("podsync.web.routes.probes.READY_SECONDS", 0.2)
    with socket.socket() as mute:
        mute.bind(("127.0.0.1", 0))
        if hangs:
            mute.listen()
        address = f"127.0.0.1:{mute.getsockname()[1]}"
        api = serve(mongo_url=f"mongodb://me:s3cret@{address}/podsync?serverSelectionTimeoutMS=200")
        for path in ["/podcasts/x/episodes", "/events", "/admin/status", "/readyz"]:
            reply = api.get(path)
            assert error_of(reply) == (503, "mongodb_unavailable")
            assert reply.headers["Retry-After"] and address not in reply.text
        assert api.get("/healthz").ok
        assert 'podsync_service_up{service="mongodb"} 0' in api.get("/metrics").text
