import json
import time

import pytest
from bson import ObjectId

from podsync import jobs
from podsync.monitoring import survey
from podsync.monitoring.sampler import sample_health
from podsync.monitoring.status import read_status
from podsync.sync.offline import OFFLINE_KEY
from podsync.sync.tick import LAST_TICK_KEY
from tests.monitoring.support import ago, checked, failing, favorite, insert, sample_at
from tests.support.feeds import items, rss
from tests.support.services import start_redis
from tests.support.spies import examined, mongo_commands


def status(system):
    return json.loads(json.dumps(read_status(system.services)))


def pick(figures, *keys):
    return tuple(figures[key] for key in keys)


def test_an_empty_system_says_that_nothing_has_run(system):
    found = status(system)
    assert found["alerts"] == ["dispatcher_silent"]
    assert "has never run" in found["problems"][0]
    assert pick(found["coverage"], "share", "active") == (None, 0)
    assert found["queues"] == {name: {"length": 0, "age_seconds": 0} for name in jobs.QUEUES}


def test_it_is_right_after_adding_and_after_syncing_with_no_worker(system, host):
    system.add(host.feed(rss(items(3)), "/a"), host.url("/missing"))
    insert(system, {"feed_url": host.feed(rss(items(2)), "/b")})
    found = status(system)
    assert pick(found["coverage"], "share", "on_time_share", "new", "late") == (0, 1, 3, 0)
    assert found["counts"]["by_status"] == {"pending": 3, "ok": 0, "failing": 0, "unavailable": 0}

    system.sync()
    found = status(system)
    assert pick(found["coverage"], "share", "active", "new") == (1, 2, 0)
    assert pick(found["counts"], "total", "failing", "in_failure_wait", "episodes") == (3, 1, 1, 5)
    assert found["failures"]["by_cause"] == [{"cause": "not_found", "count": 1}]


def test_each_podcast_is_counted_in_one_state(system):
    insert(
        system,
        *(
            checked(),
            favorite(),
            failing(),
            failing("not_found", "b.example"),
            failing(host="b.example", wait=-5),
        ),
        *(
            checked(9000, paused=True),
            favorite(9000, paused=True),
            {"local": True},
            checked(9000, local=True),
        ),
        failing("feed_dead", gone=True, paused=True, episode_sync_status="unavailable"),
    )
    found = status(system)
    states = ("total", "active", "in_failure_wait", "paused", "gone", "local", "favorites", "failing")
    assert pick(found["counts"], *states) == (10, 3, 2, 2, 1, 2, 1, 3)
    assert found["coverage"]["share"] == 1
    assert found["failures"]["share"] == 3 / 5
    assert found["failures"]["by_host"] == [
        {"host": "b.example", "count": 2},
        {"host": "127.0.0.1", "count": 1},
    ]


def test_late_podcasts_are_counted_and_named(system):
    put_off = favorite(950, next_episode_sync_at=ago(-5000), episode_sync_put_off_until=ago(-5000))
    ids = insert(
        system, favorite(1500), put_off, favorite(800), checked(3700), checked(3500), failing(wait=-4000)
    )
    found = status(system)
    assert [late["id"] for late in found["late_favorites"]["worst"]] == [str(ids[0]), str(ids[1])]
    assert found["late_favorites"]["worst"][0]["seconds_late"] == pytest.approx(600, abs=30)
    assert pick(found["coverage"], "late", "checked") == (4, 2)
    assert found["alerts"] == ["dispatcher_silent", "late_favorites", "coverage"]


def test_a_podcast_that_the_app_inserted_becomes_late_too(system):
    url = {"feed_url": "http://127.0.0.1:9/feed"}
    leased = url | {"_id": "just-leased", "next_episode_sync_at": ago(1)}
    insert(system, url | {"_id": ObjectId.from_datetime(ago(4000))}, url | {"_id": "never-seen"}, leased, url)
    assert pick(status(system)["coverage"], "late", "new") == (2, 2)


@pytest.mark.parametrize(("limit", "over"), [(0.6, False), (0.59, True)])
def test_demand_against_the_limit(system, limit, over):
    insert(system.configure(feeds_per_minute=limit), *(checked() for _ in range(32)), favorite())
    capacity = status(system)["capacity"]
    assert pick(capacity, "demand_per_minute", "limit_needed", "over_capacity") == (0.6, 1, over)


def test_demand_follows_each_podcasts_own_interval(system):
    insert(system, checked(interval=60), checked(interval=30), checked(interval=1, paused=True), favorite())
    found = status(system.configure(cadence="adaptive", feeds_per_minute=2))
    assert pick(found["capacity"], "demand_per_minute", "limit_needed") == (3.067, 4)
    assert any("PODSYNC_FEEDS_PER_MINUTE to 4" in problem for problem in found["problems"])


def test_the_limit_needed_leaves_the_others_their_tenth(system):
    insert(system.configure(favorite_interval_seconds=6), *(favorite(1) for _ in range(9)), checked())
    assert status(system)["capacity"]["limit_needed"] == 100


def test_old_jobs_and_being_offline_are_problems(system):
    services = system.configure(lease_seconds=0.001).services
    services.redis.set(LAST_TICK_KEY, time.time())
    services.jobs.send([jobs.Job(jobs.BACKFILL)])
    assert status(system)["healthy"]
    services.jobs.send([jobs.Job(jobs.SYNC), jobs.Job(jobs.SYNC, priority=jobs.URGENT)])
    services.redis.set(OFFLINE_KEY, 1)
    time.sleep(0.002)
    found = status(system)
    assert (found["alerts"], found["queues"]["feeds"]["length"]) == (["offline", "queue_age"], 2)


def test_dispatch_is_reported_as_the_workers_have_it(system):
    sample_health(system.configure(dispatch_enabled=False).services)
    assert status(system.configure(dispatch_enabled=True))["alerts"] == ["dispatch_off"]


def test_a_backfill_is_stuck_only_while_nothing_moves(system, monkeypatch):
    head, _ = insert(system, *(checked(history_backfill_due_at=ago(age)) for age in (9000, 8000)))
    insert(system, checked(history_backfill_due_at=ago(10_000), paused=True))
    sample_at(system, monkeypatch, ago(2000))
    assert pick(status(system)["backfill"], "waiting", "stuck") == (2, True)
    system.services.counters.add("backfill_requests:pages")
    system.services.counters.flush()
    assert not status(system)["backfill"]["stuck"]

    sample_at(system, monkeypatch, ago(1900))
    assert "backfill_stuck" in status(system)["alerts"]
    system.update(head, history_backfill_due_at=ago(1))
    assert not status(system)["backfill"]["stuck"]


def test_an_old_undelivered_event_is_a_backlog(system):
    system.configure(webhook_url="http://127.0.0.1:9/", webhook_secret="whsec_" + "A" * 32)
    system.services.events.insert_one({"_id": 1, "event_id": "a", "created_at": ago(1000)})
    found = status(system)
    assert found["webhooks"]["pending"] == 1
    assert "webhook_backlog" in found["alerts"]


def test_the_command_reports_while_redis_is_down(system, tmp_path):
    (late,) = insert(system, favorite(2000))
    insert(system, failing(host="\x1b[2Jhost"))
    with start_redis(tmp_path / "redis") as stopped:
        url = stopped.database_url(0)
    text = system.run("status", redis_url=url).stdout
    assert text.startswith("! Redis is not reachable")
    assert str(late) in text and "1 favourite missed a check" in text and "\x1b" not in text
    assert pick(system.json("status", redis_url=url), "redis_up", "queues") == (False, {})


class TestLargeCatalogue:
    """Large, that is, beside the lowered bound."""

    @pytest.fixture(autouse=True)
    def catalogue(self, system, monkeypatch):
        monkeypatch.setattr(survey, "READER_MOST", 10)
        late = [checked(5000, _id=f"{n:04}") for n in range(0, 300, 2)]
        on_time = [checked(_id=f"{n:04}") for n in range(1, 300, 2)]
        insert(system, *late, *on_time, *(favorite(2000) for _ in range(3)), *(failing() for _ in range(5)))

    def read(self, system):
        with mongo_commands() as commands:
            found = status(system)
        reads = [command for name, command in commands if command[name] == "podcasts" and name != "count"]
        return found, sum(max(examined(system.services.db, command)[:2]) for command in reads)

    def test_with_no_sampler_it_estimates_from_a_bounded_read(self, system):
        found, cost = self.read(system)
        assert cost < 75
        assert pick(found["counts"], "total", "active", "favorites", "estimated") == (308, 303, 3, False)
        assert found["late_favorites"]["count"] == 3
        assert found["coverage"]["estimated"] and found["coverage"]["share"] == pytest.approx(0.5, abs=0.02)

    def test_with_a_sampler_it_is_exact_and_reads_no_podcast(self, system):
        sample_health(system.services)
        found, cost = self.read(system)
        assert cost == 0
        assert pick(found["coverage"], "late", "estimated") == (153, False)

    def test_a_dead_samplers_findings_give_way_to_the_present(self, system, monkeypatch):
        insert(system, *(checked(paused=True) for _ in range(120)))
        sample_at(system, monkeypatch, ago(3000))
        found = status(system)
        assert (found["late_favorites"]["count"], found["counts"]["paused"]) == (3, 120)

    def test_an_import_shows_at_once(self, system):
        sample_health(system.services)
        system.add(*(f"http://127.0.0.1:9/{number}" for number in range(15)))
        assert status(system)["counts"]["by_status"]["pending"] == 15
