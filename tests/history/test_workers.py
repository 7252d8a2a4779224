"""Backfills by real workers. No test here runs beat."""

import threading

import pytest

from podsync.dispatch.on_demand import enqueue_by_hand
from tests.history.support import PagedShow, ended, link, state, synced, titles, titles_of
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply, feed_reply, most_at_once, most_in_window
from tests.support.system import COMPRESSED_CLOCK, wait_for


@pytest.fixture
def system(system):
    return system.configure(**COMPRESSED_CLOCK)


def finished(system, podcast_id):
    return wait_for(lambda: ended(system, podcast_id), 90, "the backfill's end")


def hold_at(show, page):
    """The first request for the page is answered only once the second event is set."""
    reached, released = threading.Event(), threading.Event()

    def hold(number):
        if number == page and not reached.is_set():
            reached.set()
            released.wait(60)

    show.before_page = hold
    return reached, released


def test_fifty_pages_that_shift_fifty_archives_and_an_outage_all_end_complete(system, host):
    paged, archived = PagedShow(host, 50), PagedShow(host, 50, path="/archived", rel="prev-archive")

    def publish(number):
        if number == 20:
            paged.listed = items(101)

    paged.before_page = publish
    older = feed_reply(rss(items(2)))
    host.route("/older", lambda seen: older(seen) if len(host.requests("/older")) > 3 else Reply(503))
    flaky = host.feed(rss(items(2, 4), channel=link("/older")), "/flaky")
    ids = system.add(paged.url, archived.url, flaky)
    system.worker()
    enqueue_by_hand(system.services, ids)

    for podcast_id, episodes in zip(ids, (100, 100, 4), strict=True):
        podcast = finished(system, podcast_id)
        assert state(podcast) == ("complete", None)
        assert titles(system, podcast_id) == titles_of(episodes)
        assert podcast["history_earliest_publish_date"] == item(0).date
    assert (paged.asked, archived.asked) == ([*range(2, 52)], [*range(2, 51)])


def test_a_flush_and_a_kill_cost_one_page(system, host):
    system.configure(lease_seconds=3)
    show = PagedShow(host, 8)
    podcast_id = synced(system, show.url)
    reached, released = hold_at(show, 3)
    worker = system.worker("--queue", "backfill")
    assert reached.wait(45)
    system.services.redis.flushall()
    reached_again, _ = hold_at(show, 6)
    released.set()
    assert reached_again.wait(45)
    worker.kill()
    worker.wait()
    system.services.redis.flushall()

    system.worker("--queue", "backfill")
    assert state(finished(system, podcast_id)) == ("complete", None)
    assert show.asked == [2, 3, 4, 5, 6, 6, 7, 8]
    assert titles(system, podcast_id) == titles_of(16)


def test_a_frozen_worker_is_replaced_and_undoes_nothing(system, host):
    system.configure(lease_seconds=3)
    show = PagedShow(host, 6)
    podcast_id = synced(system, show.url)
    reached, released = hold_at(show, 3)
    frozen = system.worker("--queue", "backfill")
    assert reached.wait(45)
    frozen.freeze()
    # Its last poll could still swallow a wake-up, which only beat would replace.
    wait_for(lambda: not system.services.redis.info("clients")["blocked_clients"])
    released.set()
    system.worker("--queue", "backfill")
    before = finished(system, podcast_id)

    frozen.resume()
    frozen.terminate()
    frozen.wait(30)
    assert system.podcast(podcast_id) == before and state(before) == ("complete", None)
    assert show.asked == [2, 3, 3, 4, 5, 6]
    assert titles(system, podcast_id) == titles_of(12)


def test_two_workers_share_one_pace_and_a_long_archive_holds_up_nothing(system, host, new_host):
    system.configure(backfill_pages_per_minute=200, lease_seconds=30)  # a page in 0.3 seconds
    host.delay = 0.05
    long, shorts = PagedShow(host, 500), [PagedShow(host, 3, path=f"/short{n}") for n in range(3)]
    long_id = synced(system, long.url)
    system.workers(2)
    wait_for(lambda: len(long.asked) >= 3)
    for podcast_id in synced(system, *(show.url for show in shorts)):
        assert state(finished(system, podcast_id)) == ("complete", None)

    reached, released = hold_at(long, long.asked[-1] + 2)
    assert reached.wait(45)
    unpaged = system.add(new_host().feed(rss(items(3))))
    enqueue_by_hand(system.services, [unpaged])
    assert state(finished(system, unpaged)) == ("complete", None)
    pages = [seen for show in (long, *shorts) for seen in show.requests]
    released.set()

    assert not ended(system, long_id) and long.asked == sorted(set(long.asked))
    assert most_at_once(pages) == 1
    assert most_in_window([seen.began for seen in pages], 3) <= 11
