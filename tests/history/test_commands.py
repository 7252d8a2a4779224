"""`backfill_podcast` and `sync_podcasts --max-pages`, as real processes."""

from podsync import jobs
from tests.history.support import PagedShow, link, state, synced, titles, titles_of
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply
from tests.support.system import wait_for


def test_a_podcast_that_was_never_synced_is_synced_first(system, host):
    show = PagedShow(host, 3)
    podcast_id = system.add(show.url, paused=True)
    podcast = system.json("backfill_podcast", show.url)
    assert (podcast["id"], podcast["history_backfill_status"]) == (str(podcast_id), "complete")
    assert podcast["history_earliest_publish_date"] == item(0).date.isoformat()
    assert titles(system, podcast_id) == titles_of(6)


def test_a_feed_that_cannot_be_read_is_an_error(system, host):
    assert "HTTP 404" in system.run("backfill_podcast", system.add(host.url()), expect=1).stderr


def test_an_outage_is_an_error_that_says_when_the_workers_go_on(system, host):
    podcast_id = synced(system, host.feed(rss(items(2), channel=link(host.route("/older", Reply(503))))))
    done = system.run("backfill_podcast", podcast_id, expect=1)
    assert "HTTP 503" in done.stderr and "the workers go on from" in done.stderr
    assert "running" in done.stdout


def test_enqueue_fetches_nothing(system, host):
    show = PagedShow(host, 3)
    podcast_id = synced(system, show.url, history_backfill_status="failed")
    assert system.json("backfill_podcast", podcast_id, "--enqueue")["history_backfill_status"] == "pending"
    assert system.services.jobs.queue_state(jobs.BACKFILL.queue).length == 1 and not show.asked


def test_a_signal_stops_it_with_the_cursor_kept(system, host):
    show = PagedShow(host, 5)
    podcast_id = synced(system, show.url)
    command = system.spawn("backfill_podcast", podcast_id, backfill_pages_per_minute=1)
    wait_for(lambda: len(system.episodes(podcast_id)) == 4)
    command.terminate()
    assert command.wait(30) == 1 and "stopped" in command.output
    assert system.podcast(podcast_id)["history_backfill_next_url"].endswith("page=3")


def test_max_pages_bounds_a_first_fetch_and_a_bad_page_does_not_fail_it(system, host):
    long, short = PagedShow(host, 5), PagedShow(host, 2, path="/short")
    broken = host.feed(rss(items(2), channel=link(host.feed(b"not XML", "/older"))), "/broken")
    ids = system.add(long.url, short.url, broken)
    summary = system.json("sync_podcasts", "--max-pages", 3)
    assert (summary["checked"], summary["failed"], long.asked) == (3, 0, [2, 3])
    unfinished, whole, waiting = map(system.podcast, ids)
    assert unfinished["history_backfill_next_url"].endswith("page=4")
    assert state(whole) == ("complete", None)
    assert waiting["history_backfill_reason"].startswith("not_a_feed")
