"""Walks over pages, on real services, in this process."""

import json
import logging

import pytest

from podsync import clock
from podsync.history import page_lane
from podsync.history.by_hand import follow
from tests.history.support import (
    OTHER_GUID,
    SHOW_GUID,
    PagedShow,
    backfill,
    declares,
    link,
    run_job,
    run_jobs_until_ended,
    state,
    synced,
    titles,
    titles_of,
)
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply


def two_pages(system, host, second, *, href="/older", channel=""):
    """Episodes 4 and 5 are on the first page."""
    host.route("/older", Reply(200, second) if isinstance(second, bytes) else second)
    return synced(system, host.feed(rss(items(4, 6), channel=link(href) + channel)))


def test_a_relative_link_is_resolved_against_the_url_that_answered(system, host):
    host.feed(rss(items(2, 4), channel=link("1.xml")), "/archive/2.xml")
    host.feed(rss(items(2)), "/archive/1.xml")
    podcast_id = two_pages(system, host, Reply(302, headers={"Location": "/archive/2.xml"}), href="older")
    podcast = backfill(system, podcast_id)
    assert state(podcast) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(6)
    assert podcast["history_backfill_next_url"] is None
    assert podcast["history_backfill_started_at"] < podcast["history_backfill_completed_at"]
    assert not system.events()


@pytest.mark.parametrize("back_to", ["/feed", "/older", "/older#top"])
def test_a_loop_ends_with_each_page_read_once(system, host, back_to):
    podcast_id = two_pages(system, host, rss(items(4), channel=link(back_to)))
    status, reason = state(backfill(system, podcast_id))
    assert status == "complete" and "loop" in reason
    assert [seen.path for seen in host.seen] == ["/feed", "/older"]


@pytest.mark.parametrize(
    ("content", "requests", "cause"),
    [
        (lambda n: [item(100 + n)], 6, "PODSYNC_BACKFILL_MAX_PAGES"),
        (lambda n: items(4), 4, "endless"),
        (lambda n: [], 3, "endless"),
    ],
)
def test_endless_paging_ends(system, host, content, requests, cause):
    def page(seen):
        return Reply(200, rss(content(len(host.seen)), channel=link(f"/older?n={len(host.seen)}")))

    system.configure(backfill_max_pages=6)
    status, reason = state(backfill(system, two_pages(system, host, page)))
    assert status == "source_limited" and cause in reason
    assert len(host.requests("/older")) == requests


def test_a_shift_by_a_whole_page_is_not_taken_for_the_end(system, host):
    show = PagedShow(host, 4)
    podcast_id = synced(system, show.url)

    def publish_two(number):
        if number == 3:
            show.listed = items(10)

    show.before_page = publish_two
    assert state(backfill(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(8)


def test_both_kinds_of_link_are_followed(system, host):
    host.feed(rss(items(2)), "/archive")
    podcast_id = two_pages(system, host, rss(items(2, 4)), channel=link("/archive", "prev-archive"))
    assert state(backfill(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(6)


def test_fh_complete_ends_the_walk(system, host):
    first = two_pages(system, host, rss(items(4), channel=link("/never") + "<fh:complete/>"))
    second = synced(system, host.feed(rss(items(100), channel=link("/never") + "<fh:complete/>"), "/whole"))
    assert state(backfill(system, first)) == state(backfill(system, second)) == ("complete", None)
    assert not host.requests("/never")


def test_a_link_to_a_blocked_address_is_not_requested(system, host, new_host):
    outside = new_host()
    system.configure(allowed_networks=f"{host.address}/32")
    podcast_id = two_pages(system, host, b"", href=outside.feed(rss(items(4))))
    status, reason = state(backfill(system, podcast_id))
    assert status == "source_limited" and reason.startswith("blocked_url: page 2 at 127.0.0.2")
    assert not outside.seen


@pytest.mark.parametrize(
    ("second", "code"),
    [
        (Reply(404), "not_found"),
        (Reply(410), "not_found"),
        (Reply(403), "unauthorized"),
        (rss(items(50)), "too_large"),
        (rss(items(4), channel=declares(OTHER_GUID)), "other_show"),
        (rss([item(0, url="https://other.example/0.mp3")], title="Another show"), "other_show"),
    ],
    ids=["404", "410", "403", "large", "other guid", "other title"],
)
def test_a_page_that_cannot_be_had_limits_the_history(system, host, second, code):
    system.configure(max_feed_bytes=5000)
    podcast_id = two_pages(system, host, second, channel=declares(SHOW_GUID))
    status, reason = state(backfill(system, podcast_id))
    assert status == "source_limited" and reason.startswith(code)
    assert titles(system, podcast_id) == titles_of(4, 6)

    host.feed(rss(items(4)), "/older")
    assert state(backfill(system, podcast_id)) == ("complete", None)


@pytest.mark.parametrize(
    "second",
    [rss(items(4), title="Old name", channel=declares(SHOW_GUID)), rss(items(5), title="Old name")],
    ids=["same guid", "shared episode"],
)
def test_a_page_under_the_shows_old_name_is_read(system, host, second):
    podcast_id = two_pages(system, host, second, channel=declares(SHOW_GUID))
    assert state(backfill(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(6)
    assert system.podcast(podcast_id)["title"] == "A show"


@pytest.mark.parametrize(
    ("second", "code", "attempts"),
    [
        (Reply(503), "server_error", 3),
        (Reply(401), "unauthorized", 1),
        (b"<html><body>Maintenance</body></html>", "not_a_feed", 1),
        (rss(items(4))[:-120], "cut_off", 1),
    ],
    ids=["503", "401", "html", "cut off"],
)
def test_an_outage_is_recorded_and_waited_out(system, host, second, code, attempts):
    podcast_id = two_pages(system, host, second)
    podcast = backfill(system, podcast_id)
    status, reason = state(podcast)
    assert status == "running" and reason.startswith(f"{code}: page 2 at 127.0.0.1")
    assert podcast["episode_sync_status"] == "ok"
    assert podcast["history_backfill_next_url"] == host.url("/older")
    assert podcast["history_backfill_due_at"] > clock.after(clock.now(), 700)
    run_job(system)
    assert len(host.requests("/older")) == attempts

    host.feed(rss(items(4)), "/older")
    system.update(podcast_id, history_backfill_due_at=clock.now())
    assert state(run_jobs_until_ended(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(6)


def test_an_outage_of_a_week_fails_and_can_be_resumed(system, host):
    system.configure(interval_seconds=0.004)  # a week takes 0.7 seconds
    podcast_id = two_pages(system, host, Reply(503))
    podcast = run_jobs_until_ended(system, podcast_id)
    assert podcast["history_backfill_status"] == "failed" and "503" in podcast["history_backfill_reason"]
    assert "history_backfill_due_at" not in podcast and not podcast.get("history_backfill_completed_at")

    host.feed(rss(items(4)), "/older")
    assert state(backfill(system, podcast_id)) == ("complete", None)


def test_retry_after_holds_for_every_show_at_the_host(system, host):
    other = PagedShow(host, 2, path="/other")
    waiting = synced(system, other.url)
    throttled = two_pages(system, host, Reply(429, headers={"Retry-After": "7200"}))
    for podcast_id in (throttled, waiting):
        podcast = backfill(system, podcast_id)
        assert podcast["history_backfill_reason"].startswith("rate_limited")
        assert podcast["history_backfill_due_at"] > clock.after(clock.now(), 7100)
    assert len(host.requests("/older")) == 1 and not other.asked


def test_a_bug_of_ours_does_not_block_the_lane(system, host, monkeypatch):
    podcast_id = two_pages(system, host, rss(items(4)))
    monkeypatch.setattr(page_lane, "parse_feed", lambda *_, **__: 1 / 0)
    podcast = backfill(system, podcast_id)
    assert podcast["history_backfill_reason"].startswith("internal_error")
    assert podcast["history_backfill_due_at"] > clock.now()


def test_the_walk_goes_on_while_the_first_page_answers_304(system, host):
    podcast_id = two_pages(system, host, rss(items(4)))
    next(follow(system.syncer, podcast_id))
    system.sync()
    assert host.requests()[-1].status == 304
    assert state(run_jobs_until_ended(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(6)


def test_an_older_page_overwrites_nothing(system, host):
    podcast_id = two_pages(system, host, rss([item(4, title="Stale"), *items(4)]))
    backfill(system, podcast_id)
    assert titles(system, podcast_id) == titles_of(6)


def test_a_login_goes_to_the_feeds_origin_alone_and_tokens_stay_out_of_logs(system, host, new_host, caplog):
    caplog.set_level(logging.INFO, "podsync")
    mirror, logins = new_host(), system.folder / "logins.json"
    logins.write_text(json.dumps({host.url(): {"username": "ann", "password": "pw"}}))
    system.configure(credentials_file=logins)
    mirror.feed(rss(items(2), channel=link("/locked?token=hush")), "/hush")
    mirror.route("/locked", Reply(401))
    second = rss(items(2, 4), channel=link(mirror.url("/hush")))
    podcast = backfill(system, two_pages(system, host, second, href="/older?token=hush"))

    assert host.requests("/older")[0].headers["Authorization"].startswith("Basic ")
    assert [seen.headers["Authorization"] for seen in mirror.seen] == [None, None]
    assert podcast["history_backfill_status"] == "source_limited"
    assert any(record.msg == "backfill_ended" for record in caplog.records)
    assert "hush" not in str([podcast["history_backfill_reason"], *map(vars, caplog.records)])


def test_slim_mode_stores_no_details(system, host):
    system.configure(slim=True)
    podcast_id = two_pages(system, host, rss([item(0, extra="<description>Notes</description>")]))
    assert state(backfill(system, podcast_id)) == ("complete", None)
    oldest = system.episodes(podcast_id)[0]
    assert oldest["title"] == "Episode 0" and "description" not in oldest


def test_a_cursor_that_the_app_left_is_resumed(system, host):
    show = PagedShow(host, 5)
    podcast_id = synced(system, show.url, history_backfill_next_url=f"{show.url}?page=4")
    assert state(backfill(system, podcast_id)) == ("complete", None)
    assert show.asked == [4, 5]


def test_a_finished_walk_is_repeated_only_on_a_restart(system, host):
    show = PagedShow(host, 3)
    podcast_id = synced(system, show.url)
    for restart in (False, False, True):
        assert state(backfill(system, podcast_id, restart=restart)) == ("complete", None)
    assert show.asked == [2, 3, 2, 3]
    assert titles(system, podcast_id) == titles_of(6)
