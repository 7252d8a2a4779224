"""The dispatcher and on-demand refreshes, in this process, with no worker taking the jobs."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from podsync import clock
from podsync.catalogue.editing import set_paused
from podsync.dispatch import leases
from podsync.dispatch.dispatcher import dispatch
from podsync.dispatch.enqueue import lease_and_enqueue
from podsync.dispatch.on_demand import enqueue_by_hand, refresh_stale, sync_soon
from podsync.ids import new_id
from podsync.jobs import BROKER_ERRORS
from podsync.sync.job import JobRunner
from tests.support.feeds import items
from tests.support.queue import take_jobs
from tests.support.spies import examined, mongo_commands
from tests.support.system import NOWHERE

HOUR = timedelta(hours=1)
REDIS_DOWN = "redis://127.0.0.1:9"


def insert(system, count, **fields):
    """As the app would, the most overdue first."""
    now = clock.now()
    podcasts = [
        {
            "_id": new_id(),
            "feed_url": f"{NOWHERE}/{n}",
            "next_episode_sync_at": now - HOUR + timedelta(seconds=n / 100),
        }
        | fields
        for n in range(count)
    ]
    system.services.podcasts.insert_many(podcasts)
    return [podcast["_id"] for podcast in podcasts]


def queued(system):
    return [(job.lease.podcast_id, job.priority) for job in take_jobs(system)]


def test_due_podcasts_go_out_earliest_first_with_favourites_ahead(system):
    others, (favorite,) = insert(system, 3), insert(system, 1, is_favorite=True)
    bare = system.services.podcasts.insert_one({"feed_url": NOWHERE}).inserted_id
    for fields in ({"paused": True}, {"gone": True}, {"local": True}, {"feed_url": None}):
        insert(system, 1, **fields)
    insert(system, 1, next_episode_sync_at=clock.now() + HOUR)

    assert (dispatch(system.services), dispatch(system.services)) == (5, 0)
    jobs = take_jobs(system)
    assert [(job.lease.podcast_id, job.priority, job.interval) for job in jobs] == [
        (favorite, 1, 900),
        *((podcast_id, 5, 3600) for podcast_id in [bare, *others]),
    ]
    assert len({job.lease.token for job in jobs}) == 5
    podcast, job = system.podcast(favorite), jobs[0]
    assert (job.headers["task"], job.headers["id"]) == ("sync-episodes-feed", f"{favorite}-{job.lease.token}")
    assert podcast["episode_sync_lease_token"] == job.lease.token
    assert 570 < (podcast["episode_sync_lease_until"] - clock.now()).total_seconds() <= 600


def test_of_racing_leasers_only_the_winner_enqueues(system):
    ids, services = insert(system, 40), system.services
    podcasts = [({"_id": podcast_id}, leases.free(clock.now())) for podcast_id in ids]
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(lambda step: lease_and_enqueue(services, podcasts[::step], urgent=False), [1, -1, 1, -1])
        )
    assert sorted(queued(system)) == sorted((podcast_id, 5) for podcast_id in ids)


def test_only_what_can_start_in_time_is_leased_however_often_it_ticks(system):
    insert(system, 600)
    services = system.configure(feeds_per_minute=120).services
    assert [dispatch(services) for _ in range(3)] == [150, 0, 0]


def test_raising_the_limit_alone_leases_past_one_batch(system):
    insert(system, 1100)
    assert dispatch(system.configure(feeds_per_minute=6000).services) == 1100


def test_too_many_favourites_leave_the_rest_a_tenth(system):
    insert(system, 400, is_favorite=True)
    insert(system, 100)
    for _ in range(2):
        dispatch(system.configure(feeds_per_minute=120).services)
    priorities = [priority for _, priority in queued(system)]
    assert priorities.count(5) == 15
    assert 160 <= priorities.count(1) <= 175


def test_a_flood_of_refreshes_leaves_favourites_their_share(system):
    services = system.configure(feeds_per_minute=120).services
    stale = [system.podcast(podcast_id) for podcast_id in insert(system, 100)]
    assert 30 <= sum(len(refresh_stale(services, [podcast])) for podcast in stale) <= 45
    favorites = insert(system, 105, is_favorite=True)
    dispatch(services)
    assert {(podcast_id, 1) for podcast_id in favorites} <= set(queued(system))


def test_dispatch_examines_about_what_it_leases(system):
    insert(system, 1500, next_episode_sync_at=clock.now() + HOUR)
    for fields in (
        {"paused": True},
        {"gone": True},
        {"local": True},
        {"episode_sync_lease_until": clock.now() + HOUR},
    ):
        insert(system, 200, **fields)
    insert(system, 400)
    services = system.configure(feeds_per_minute=40).services
    with mongo_commands() as commands:
        assert dispatch(services) == 50
    assert len(commands) <= 5
    costs = [examined(services.db, command) for name, command in commands if name == "find"]
    assert sum(documents for _, documents, _ in costs) <= 55
    assert not any("COLLSCAN" in plan or "'SORT'" in plan for _, _, plan in costs)


def test_with_dispatch_off_nothing_is_leased_but_an_operator_can_still_enqueue(system):
    ids = insert(system, 510)
    services = system.configure(dispatch_enabled=False).services
    assert dispatch(services) == 0
    assert enqueue_by_hand(services, ids) == ids[:500]


def test_with_redis_down_the_podcast_stays_due(system):
    (podcast_id,), redis_url = insert(system, 1), system.overrides["redis_url"]
    services = system.configure(redis_url=REDIS_DOWN).services
    for attempt in (lambda: dispatch(services), lambda: enqueue_by_hand(services, [podcast_id])):
        with pytest.raises(BROKER_ERRORS):
            attempt()
    assert refresh_stale(services, [system.podcast(podcast_id)]) == []
    assert system.podcast(podcast_id)["episode_sync_lease_token"] is None
    assert dispatch(system.configure(redis_url=redis_url).services) == 1


def test_a_redis_url_may_carry_client_options(system):
    insert(system, 1)
    system.configure(redis_url=system.overrides["redis_url"] + "?socket_timeout=5&db=3")
    assert (dispatch(system.services), len(queued(system))) == (1, 1)


def test_the_next_tick_replaces_the_jobs_that_a_flush_took(system):
    ids = insert(system, 3)
    dispatch(system.services)
    system.services.redis.flushall()
    assert dispatch(system.services) == 3
    assert [podcast_id for podcast_id, _ in queued(system)] == ids


def test_an_outdated_or_repeated_job_does_nothing_and_uses_none_of_the_limit(show, system, host):
    show.serve(items(1, 2))
    services, runner = system.configure(feeds_per_minute=1).services, JobRunner(system.syncer)
    dispatch(services)
    (outdated,) = take_jobs(system)
    refresh_stale(services, [show.podcast])
    (current,) = take_jobs(system)

    assert runner.run(outdated.lease, 3600, urgent=False) is None
    assert (host.seen, services.redis.keys("podsync:pace:*")) == ([], [])
    assert [bool(runner.run(current.lease, 3600, urgent=True)) for _ in range(2)] == [True, False]
    assert len(host.seen) == 1


def test_a_command_takes_over_a_queued_job_but_not_a_running_one(show, system):
    dispatch(system.services)
    (job,) = take_jobs(system)
    assert show.sync(items(1, 2)).checked == 1
    assert leases.start(system.services, job.lease) is None

    leases.take_and_start(system.services, show.id, {})
    assert show.sync().left == [show.id]


def test_pausing_withdraws_a_queued_job(show, system):
    dispatch(system.services)
    set_paused(system.services, show.id, paused=True)
    assert leases.start(system.services, take_jobs(system)[0].lease) is None


def test_only_a_stale_podcast_that_is_not_waiting_is_refreshed_and_only_once(system):
    now = clock.now()
    (stale,) = insert(system, 1, last_episode_sync_success_at=now - 2 * HOUR)
    (stale_favorite,) = insert(system, 1, last_episode_sync_success_at=now - HOUR / 2, is_favorite=True)
    insert(system, 1, last_episode_sync_success_at=now - HOUR / 2)
    insert(system, 1, consecutive_episode_sync_failures=1, next_episode_sync_at=now + HOUR)
    insert(system, 1, episode_sync_not_before=now + HOUR)
    insert(system, 1, paused=True)
    podcasts = system.services.podcasts.find().to_list()
    for _ in range(3):
        refresh_stale(system.services, podcasts)
    assert sorted(queued(system)) == sorted([(stale, 1), (stale_favorite, 1)])


def test_a_known_change_overrides_the_schedule_but_not_retry_after(system):
    later = clock.now() + HOUR
    (waiting,) = insert(system, 1, next_episode_sync_at=later, consecutive_episode_sync_failures=2)
    (throttled,) = insert(system, 1, next_episode_sync_at=later, episode_sync_not_before=later)
    for _ in range(2):
        sync_soon(system.services, [waiting, throttled])
    assert queued(system) == [(waiting, 1)]


@pytest.mark.parametrize("podcast_id", ["my-show", "a" * 24, 42])
def test_a_podcast_that_the_app_inserted_under_its_own_id_syncs(system, host, podcast_id):
    system.services.podcasts.insert_one({"_id": podcast_id, "feed_url": host.url()})
    host.feed(b"<rss><channel><item><enclosure url='/1.mp3'/></item></channel></rss>")
    dispatch(system.services)
    JobRunner(system.syncer).run(take_jobs(system)[0].lease, 3600, urgent=False)
    assert [episode["enclosure_url"] for episode in system.episodes(podcast_id)] == [host.url("/1.mp3")]
    assert system.add(host.url()) == podcast_id
