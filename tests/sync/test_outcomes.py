"""What each kind of answer does to a podcast's state and schedule."""

import random
from datetime import timedelta
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podsync import clock
from podsync.catalogue.finding import list_podcasts
from podsync.episodes.journal import recover_abandoned
from podsync.errors import FeedError
from podsync.monitoring.status import read_status
from podsync.settings import Settings
from podsync.sync.outcomes import after_failure
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply
from tests.support.shows import Show, codes
from tests.support.system import wait_for


def wait_of(podcast):
    return (podcast["next_episode_sync_at"] - clock.now()).total_seconds()


def test_a_success_sets_the_times_and_only_a_real_change_moves_changed_at(show):
    assert show.sync(items(1, 3)).changed == 1
    first = show.podcast
    assert (first["episode_sync_status"], first["last_http_status"]) == ("ok", 200)
    assert first["latest_episode_publish_date"] == items(1, 3)[0].date
    assert 3200 < wait_of(first) < 3600 - 120

    for listed, status in [(None, 304), (items(1, 3), 200)]:
        summary = show.sync(listed, channel="<lastBuildDate>Mon, 01 Jan 2024 00:00:00 GMT</lastBuildDate>")
        podcast = show.podcast
        assert (summary.checked, summary.changed, podcast["last_http_status"]) == (1, 0, status)
        assert podcast["last_episode_sync_success_at"] > first["last_episode_sync_success_at"]
        assert podcast["changed_at"] == first["changed_at"]
        assert podcast["episode_sync_lease_token"] is None


@pytest.mark.parametrize(
    ("reply", "code", "requests"),
    [
        (Reply(500), "server_error", 3),
        (Reply(429), "rate_limited", 3),
        (Reply(408), "timeout", 3),
        (lambda _: None, "connection_failed", 3),
        (Reply(401), "unauthorized", 1),
        (Reply(404, headers={"ETag": '"error-page"'}), "not_found", 1),
        (Reply(418), "http_error", 1),
        (Reply(200, b"<html><body>Parked</body></html>", {"ETag": '"page"'}), "not_a_feed", 1),
        (Reply(200, bytes(range(256))), "not_a_feed", 1),
        (Reply(200), "not_a_feed", 1),
        (Reply(200, b"x" * 70_000), "too_large", 1),
        (Reply(302, headers={"Location": "/feed"}), "too_many_redirects", 11),
        (Reply(302, headers={"Location": "file:///etc/hostname"}), "blocked_url", 1),
    ],
)
def test_a_failure_is_recorded_and_touches_nothing_else(show, system, host, reply, code, requests):
    system.configure(max_feed_bytes=60_000)
    show.sync(items(1, 3))
    before, episodes = show.podcast, show.episodes
    host.route("/feed", reply)
    host.seen.clear()

    summary, podcast = show.sync(), show.podcast
    assert (codes(summary), summary.failed, len(host.seen)) == ([code], 1, requests)
    assert (podcast["episode_sync_status"], podcast["episode_sync_error"]) == ("failing", code)
    assert podcast["consecutive_episode_sync_failures"] == 1
    assert podcast["last_episode_sync_attempt_at"] > before["last_episode_sync_attempt_at"]
    assert 780 < wait_of(podcast) < 1000
    for field in ("last_episode_sync_success_at", "episode_sync_etag", "title", "feed_url"):
        assert podcast[field] == before[field]
    assert show.episodes == episodes


@pytest.mark.parametrize(("last", "gone"), [(404, False), (410, True)])
def test_three_missing_runs_make_a_feed_dead_and_a_success_revives_it(show, system, host, last, gone):
    show.sync(items(1, 3))
    for status in (410, 404, last):
        assert show.podcast["episode_sync_status"] != "unavailable"
        host.route("/feed", Reply(status))
        summary = show.sync()
    podcast = show.podcast
    assert codes(summary) == ["feed_dead", "gone"][: 1 + gone]
    assert (podcast["episode_sync_status"], podcast["gone"]) == ("unavailable", gone)
    assert system.sync().checked == (0 if gone else 1)

    show.sync(items(1, 3))
    podcast = show.podcast
    assert (podcast["episode_sync_status"], podcast["gone"], podcast["episode_sync_error"]) == (
        "ok",
        False,
        None,
    )
    assert podcast["consecutive_episode_sync_failures"] == 0
    assert [kind for kind, _ in show.events] == ["podcast.unavailable", "podcast.recovered"]


def test_another_failure_breaks_a_row_of_404s(show, host):
    for status in (404, 404, 500, 404):
        host.route("/feed", Reply(status))
        show.sync()
    assert show.podcast["episode_sync_status"] == "failing"


def test_a_month_of_failures_makes_a_feed_gone(show, system, host):
    host.route("/feed", Reply(500))
    for days, gone in [(29, False), (31, True)]:
        since = clock.now() - timedelta(days=days)
        system.update(show.id, consecutive_episode_sync_failures=30, failing_since=since)
        show.sync()
        assert show.podcast["gone"] is gone


@given(st.integers(0, 40), st.booleans(), st.integers())
def test_failure_waits_grow_to_a_day_and_a_favourites_to_an_hour(failures, favorite, seed):
    now, podcast = clock.now(), {"consecutive_episode_sync_failures": failures, "is_favorite": favorite}
    state = after_failure(podcast, FeedError("timeout", ""), now, Settings(), random.Random(seed))
    wait = (state["next_episode_sync_at"] - now).total_seconds()
    nominal = min([900, 3600, 4 * 3600, 86400][min(failures, 3)], 3600 if favorite else 86400)
    assert 0.89 * nominal <= wait <= (3600 if favorite and failures else 1.11 * nominal)
    assert "last_episode_sync_success_at" not in state


@pytest.mark.parametrize(("header", "wait"), [("120", 120), ("9999999", 86400), ("date", 7200)])
def test_a_long_retry_after_ends_the_run_and_holds_for_the_host(system, host, new_host, header, wait):
    header = format_datetime(clock.now() + timedelta(hours=2), usegmt=True) if header == "date" else header
    throttled, neighbour, stranger = Show(system, host), Show(system, host, "/b"), Show(system, new_host())
    host.route("/feed", Reply(429, headers={"Retry-After": header}))
    assert codes(throttled.sync()) == ["rate_limited"]
    assert wait - 30 < wait_of(throttled.podcast) <= wait

    summary = neighbour.sync(items(1, 2))
    assert (summary.left, summary.failed, len(host.seen)) == ([neighbour.id], 0, 1)
    assert wait_of(neighbour.podcast) > wait - 30
    assert "Retry-After" in neighbour.podcast["episode_sync_reason"]
    system.update(neighbour.id, created_at=clock.now() - timedelta(hours=2))
    assert [podcast["_id"] for podcast in list_podcasts(system.services, overdue=True)] == [neighbour.id]
    assert read_status(system.services)["coverage"]["late"] == 1
    assert stranger.sync(items(1, 2)).checked == 1


def test_a_short_retry_after_is_sat_out(show, host):
    replies = iter([Reply(503, headers={"Retry-After": "1"}), Reply(200, rss(items(1, 2)))])
    host.route("/feed", lambda _: next(replies))
    assert show.sync().changed == 1
    assert host.seen[1].began - host.seen[0].ended >= 1


def test_validators_are_sent_as_received_and_both_kept_from_each_answer(show, host):
    modified = "Monday, 01-Jan-24 06:00:00 GMT"
    for number, etag in enumerate(['W/"one"', "unquoted", "unquoted"], 2):
        host.feed(rss(items(1, number)), etag=False, headers={"ETag": etag, "Last-Modified": modified})
        show.sync()
    assert [seen.headers["If-None-Match"] for seen in host.seen] == [None, 'W/"one"', "unquoted"]
    assert host.seen[-1].headers["If-Modified-Since"] == modified
    assert len(show.episodes) == 3


def test_a_last_modified_in_the_future_is_not_sent_back(show, host):
    listed = items(1, 2)
    future = {"Last-Modified": "Sat, 01 Jan 2095 00:00:00 GMT"}
    host.route(
        "/feed",
        lambda seen: Reply(304) if seen.headers["If-Modified-Since"] else Reply(200, rss(listed), future),
    )
    show.sync()
    listed += items(2, 3)
    show.sync()
    assert len(show.episodes) == 2


@pytest.mark.parametrize("cause", ["force", "parser", "week"])
def test_validators_and_fingerprints_are_bypassed(show, system, host, cause):
    show.sync(items(1, 3))
    system.services.episodes.update_many({}, {"$set": {"title": "Damaged"}})
    if cause == "parser":
        older = "0:" + show.podcast["episode_sync_reader"].partition(":")[2]
        system.update(show.id, episode_sync_reader=older)
    if cause == "week":
        assert clock.now() + timedelta(days=4) < show.podcast["episode_sync_full_at"]
        system.update(show.id, episode_sync_full_at=clock.now())
    show.sync(force=cause == "force")
    assert "If-None-Match" not in host.seen[-1].headers
    assert show.column("title") == ["Episode 1", "Episode 2"]
    assert len(show.events) == (0 if cause == "parser" else 2)


@pytest.fixture
def shows(system, new_host):
    """Three podcasts at three hosts, each synced once."""
    made = [Show(system, new_host()) for _ in range(3)]
    for show in made:
        show.sync(items(1, 2))
    return made


def test_when_no_host_can_be_reached_nothing_counts_and_all_stays_due(system, shows):
    before = [show.podcast["last_episode_sync_attempt_at"] for show in shows]
    for show in shows:
        show.host.stop()
    summary = system.sync(shows[0].id, shows[1].id)
    assert (codes(summary), summary.failed, len(summary.left)) == (["offline"] * 2, 0, 2)
    assert [show.podcast["last_episode_sync_attempt_at"] for show in shows] == before
    for podcast in (shows[0].podcast, shows[1].podcast):
        assert (podcast["episode_sync_status"], podcast["episode_sync_lease_token"]) == ("ok", None)
        assert wait_of(podcast) <= 0


@pytest.mark.parametrize("named", [1, 2, 3])
def test_dead_hosts_fail_while_another_answers(system, shows, named):
    shows[0].host.stop()
    shows[1].host.stop()
    summary = system.configure().sync(*(show.id for show in shows[:named]))
    assert codes(summary) == ["connection_failed"] * min(named, 2)


def test_an_episode_that_was_dated_ahead_becomes_the_latest_without_a_change(show):
    soon = clock.now().replace(microsecond=0) + timedelta(seconds=3)
    show.sync([item(2, date=soon), item(1)])
    wait_for(lambda: clock.now() > soon)
    show.sync()
    assert (show.podcast["last_http_status"], show.podcast["latest_episode_publish_date"]) == (304, soon)


def test_a_write_that_mongodb_refuses_fails_one_podcast_and_loses_nothing(show, system, host):
    other, db = Show(system, host, "/other"), system.services.db
    show.sync(items(1, 2))
    show.serve([item(2, title="Refused"), item(1)])
    other.serve(items(1, 2))
    db.command("collMod", "episodes", validator={"title": {"$ne": "Refused"}})
    try:
        summary = system.sync()
        recover_abandoned(system.configure(dispatch_seconds=0.001).services)
    finally:
        system.services.db.command("collMod", "episodes", validator={})
    assert (codes(summary), summary.changed) == (["write_refused"], 1)
    show.sync()
    assert (len(show.episodes), show.events) == (2, [("episode.added", "Refused")])


def test_a_bug_of_ours_is_logged_and_gets_a_failure_wait(show, monkeypatch, caplog):
    monkeypatch.setattr("podsync.sync.draft.reconcile", None)
    assert codes(show.sync(items(1, 2))) == ["internal_error"]
    assert wait_of(show.podcast) > 600
    assert "TypeError" in caplog.text


@pytest.mark.parametrize(("pinged", "proven"), [(False, False), (True, True)])
def test_an_episode_that_no_push_told_of_ends_the_trust_in_push(show, system, pinged, proven):
    show.sync(items(1, 2))
    ping = {"at": clock.now()} if pinged else None
    system.update(show.id, push_proven_until=clock.now() + timedelta(days=1), last_ping=ping)
    show.sync(items(1, 3))
    assert bool(show.podcast["push_proven_until"]) is proven
