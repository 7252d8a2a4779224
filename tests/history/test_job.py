"""The job's order of work, its costs and its races, in this process."""

import threading
import time

import pytest

from podsync import clock, jobs
from podsync.catalogue.editing import remove_podcast, set_paused
from podsync.history import request_backfill
from podsync.history.steps import Stepper
from podsync.history.triage import BATCH, triage
from podsync.history.turn import Turns
from podsync.ids import new_id
from podsync.store.documents.backfill import BackfillTurn
from tests.history.support import (
    PagedShow,
    backfill,
    run_job,
    run_jobs_until_ended,
    state,
    synced,
    titles,
    titles_of,
)
from tests.support.feeds import item, items, rss
from tests.support.spies import examined, mongo_commands
from tests.support.system import wait_for


def imported(system, count, **fields):
    """As a first sync leaves unpaged shows."""
    first_page = {"next_url": None, "prev_archive_url": None, "complete": False, "items": 3}
    due = {
        "history_backfill_status": "pending",
        "history_backfill_due_at": clock.now(),
        "first_page": first_page,
    }
    shows = [
        {"_id": new_id(), "feed_url": f"http://127.0.0.1:9/{new_id()}", "guid": "none"} for _ in range(count)
    ]
    system.services.podcasts.insert_many(show | due | fields for show in shows)


def count(system, status):
    return system.services.podcasts.count_documents({"history_backfill_status": status})


def test_unpaged_shows_conclude_in_batches_while_both_lanes_are_held_up(system, host, index):
    system.configure(backfill_pages_per_minute=1, podcast_index_calls_per_minute=1)
    show = PagedShow(host, 5)
    synced(system, show.url)
    imported(system, 20)
    wait_for(lambda: run_job(system) or (show.asked and index.calls))
    imported(system, 2 * BATCH, private=True)
    with mongo_commands() as commands:
        run_job(system)
        run_job(system)
    assert count(system, "complete") >= 2 * BATCH - 1
    assert len(commands) <= 20
    assert (show.asked, len(index.calls)) == ([2], 1)


def test_a_step_examines_neither_the_other_podcasts_nor_the_stored_episodes(system, host, index):
    system.configure(podcast_index_calls_per_minute=1, slim=True)
    imported(system, 100)
    show = PagedShow(host, 3, size=100)
    show.listed = show.listed[:202]
    podcast_id = synced(system, show.url, private=True)
    triage(system.services, {})
    Stepper(system.syncer).step("index", {})
    Stepper(system.syncer).step("pages", {})
    with mongo_commands() as commands:
        run_job(system)
    assert show.asked == [2, 3] and len(system.episodes(podcast_id)) == 202
    for name, command in commands:
        if name == "find":
            keys, documents, _ = examined(system.services.db, command)
            assert max(keys, documents) <= 12, command


def test_episode_numbers_and_caps_are_evidence(system, host):
    def numbered(*bounds):
        return [item(n, extra=f"<itunes:episode>{n}</itunes:episode>") for n in range(*bounds)]

    feeds = [numbered(41, 44), numbered(1, 101), items(100)]
    ids = synced(system, *(host.feed(rss(listed), f"/{n}") for n, listed in enumerate(feeds)))
    system.services.episodes.insert_one({"podcast_id": ids[1], "episode_number": "bonus"})
    run_job(system)
    late, whole, capped = map(system.podcast, ids)
    assert state(late) == ("source_limited", "the episode numbers start at 41")
    assert late["history_missing_episodes"] == 40
    assert state(whole) == ("complete", None)
    assert (
        capped["history_backfill_status"] == "source_limited" and "cap" in capped["history_backfill_reason"]
    )


def test_the_index_has_its_own_pace(system, host, index):
    system.configure(podcast_index_calls_per_minute=300, backfill_pages_per_minute=1)
    imported(system, 5)
    began = time.time()
    wait_for(lambda: run_job(system) or count(system, "complete") == 5)
    assert len(index.calls) == 5 and index.host.seen[-1].began - began > 0.79


def test_the_turn_and_the_pace_outlive_redis(system, host):
    system.configure(backfill_pages_per_minute=1)
    show = PagedShow(host, 4)
    synced(system, show.url)
    wait_for(lambda: run_job(system) or show.asked)
    with Turns(system.services).take("index") as turn:
        system.services.redis.flushall()
        assert turn and not Stepper(system.syncer).step("index", {})
    assert not Stepper(system.syncer).step("pages", {})
    assert show.asked == [2]


def test_a_slow_page_keeps_its_turn(system):
    system.configure(lease_seconds=1)
    turn = system.services.collection(BackfillTurn)
    with Turns(system.services).take("pages"):
        first = turn.find_one()
        renewed = wait_for(lambda: (now := turn.find_one())["until"] > first["until"] and now)
    assert renewed["token"] == first["token"]


def test_a_step_that_was_overtaken_cannot_move_the_cursor(system, host):
    show = PagedShow(host, 4)
    podcast_id = synced(system, show.url)
    triage(system.services, {})
    Stepper(system.syncer).step("pages", {})
    show.before_page = lambda _: request_backfill(system.services, podcast_id, restart=True)
    Stepper(system.syncer).step("pages", {})
    podcast = system.podcast(podcast_id)
    assert (podcast["history_backfill_status"], podcast["history_backfill_next_url"]) == ("pending", None)


def test_syncs_beside_a_backfill_double_nothing_and_miss_nothing_of_it(system, host):
    show = PagedShow(host, 8)
    podcast_id = synced(system, show.url)
    walking = threading.Thread(target=backfill, args=(system, podcast_id))
    walking.start()
    for newest in range(16, 20):
        show.listed = [item(newest), *show.listed]
        assert not system.sync().failed
    walking.join()
    system.sync(force=True)
    assert state(system.podcast(podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(20)
    old = system.episodes(podcast_id)[:14]
    assert {(episode["source"], episode["missed_at"], episode["gone"]) for episode in old} == {
        ("history", None, False)
    }
    assert [event["type"] for event in system.events()] == ["episode.added"] * 4


@pytest.mark.parametrize("flag", ["paused", "gone", "local"])
def test_an_inactive_podcast_waits(system, host, flag):
    show = PagedShow(host, 3)
    podcast_id = synced(system, show.url)
    triage(system.services, {})
    system.update(podcast_id, **{flag: True})
    queued = system.services.jobs.queue_state(jobs.BACKFILL.queue).length
    run_job(system)
    assert not show.asked and system.services.jobs.queue_state(jobs.BACKFILL.queue).length == queued

    system.update(podcast_id, gone=False, local=False)
    set_paused(system.services, podcast_id, paused=False)
    assert state(run_jobs_until_ended(system, podcast_id)) == ("complete", None)


def test_a_podcast_that_is_removed_during_a_page_leaves_nothing(system, host):
    show = PagedShow(host, 3)
    podcast_id = synced(system, show.url)
    show.before_page = lambda _: remove_podcast(system.services, podcast_id)
    assert backfill(system, podcast_id) is None
    assert show.asked == [2] and not system.episodes(podcast_id)


def test_a_request_before_the_first_sync_asks_for_that_sync(system, host):
    podcast_id = system.add(host.feed(rss(items(3))))
    request_backfill(system.services, podcast_id)
    run_job(system)
    assert state(system.podcast(podcast_id)) == ("pending", None)
    assert system.services.jobs.queue_state(jobs.SYNC.queue).length == 1


def test_a_request_leaves_a_local_podcast_alone(system):
    local = {"_id": new_id(), "local": True, "title": "Ours"}
    system.services.podcasts.insert_one(local)
    request_backfill(system.services, local["_id"], restart=True)
    assert system.podcast(local["_id"]) == local
