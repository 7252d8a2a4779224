"""The Podcast Index, against its stand-in."""

import pytest

from podsync.history.index_client import auth_headers
from podsync.urls import derive_guid
from tests.history.support import (
    SHOW_GUID,
    PagedShow,
    backfill,
    declares,
    run_job,
    run_jobs_until_ended,
    state,
    synced,
    titles,
    titles_of,
)
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply


def without_guids(listed):
    return [entry.but(guid=None) for entry in listed]


def test_the_signature_matches_the_known_vector():
    assert auth_headers("KEY", "SECRET", 1700000000.9) == {
        "X-Auth-Key": "KEY",
        "X-Auth-Date": "1700000000",
        "Authorization": "5f8983664e541a83aaae7f3a47f1957fbca48aec",
    }


@pytest.mark.parametrize(
    ("in_feed", "in_index"),
    [
        (items(3, 6), items(6)),
        (without_guids(items(3, 6)), without_guids(items(6))),
        (without_guids(items(3, 6)), [entry.but(guid=entry.url) for entry in items(6)]),
        (items(3, 6), without_guids(items(6))),
        (items(3, 6), [entry.but(url=f"{entry.url}?old=host") for entry in items(6)]),
    ],
    ids=["guids", "none", "made up", "only ours", "old media"],
)
def test_episodes_that_the_feed_has_are_not_doubled(system, host, index, in_feed, in_index):
    index.add(7, in_index)
    podcast_id = synced(system, host.feed(rss(in_feed)), podcast_index_id=7)
    listed = system.episodes(podcast_id)
    podcast = backfill(system, podcast_id)
    episodes = system.episodes(podcast_id)
    assert state(podcast) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(6) and episodes[3:] == listed
    assert episodes[0]["source"] == "podcast_index" and episodes[0]["description"].endswith("end</p>")
    assert podcast["history_earliest_publish_date"] == item(0).date
    assert not system.events()


def test_the_index_is_read_after_the_last_page_by_guid_alone(system, host, index):
    show = PagedShow(host, 3)
    index.add(7, [*show.listed, item(-1)], guid=derive_guid(show.url))
    podcast = run_jobs_until_ended(system, synced(system, show.url))
    assert state(podcast) == ("complete", None) and podcast["podcast_index_id"] == 7
    assert index.calls == [
        f"podcasts/byguid?guid={podcast['guid']}",
        "episodes/byfeedid?id=7&max=1000&fulltext",
    ]
    assert index.host.seen[0].began > show.requests[-1].ended
    assert not any(host.address in str(seen.headers) for seen in index.host.seen)
    assert titles(system, podcast["_id"]) == titles_of(-1, 6)


def test_a_total_above_what_is_stored_limits_the_history(system, host, index):
    index.add(7, items(1200))
    system.configure(slim=True)
    podcast = backfill(system, synced(system, host.feed(rss(items(1190, 1200))), podcast_index_id=7))
    assert state(podcast) == (
        "source_limited",
        "the Podcast Index knows 1,200 episodes, and 1,000 are stored",
    )
    assert "200 missing" in system.run("show_podcast", podcast["_id"]).stdout
    assert not system.services.episodes.count_documents({"description": {"$exists": True}})


@pytest.mark.parametrize("as_400", [False, True])
def test_a_show_that_the_index_lacks_is_judged_without_it(system, host, index, as_400):
    index.unknown_guid_is_400 = as_400
    assert state(backfill(system, synced(system, host.feed(rss(items(3)))))) == ("complete", None)
    status, reason = state(
        backfill(system, synced(system, host.feed(rss(items(3)), "/b"), podcast_index_id=8))
    )
    assert status == "complete" and "no show with this podcast_index_id" in reason
    assert len(index.calls) == 2


def test_a_guid_that_changed_is_looked_up_in_both_forms(system, host, index):
    index.add(7, items(5), guid=derive_guid(host.url()))
    podcast_id = synced(system, host.feed(rss(items(3, 5))))
    host.feed(rss(items(3, 5), channel=declares(SHOW_GUID)))
    system.sync()
    assert backfill(system, podcast_id)["podcast_index_id"] == 7
    assert index.calls[0] == f"podcasts/byguid?guid={SHOW_GUID}"


@pytest.mark.parametrize(("theirs", "stored"), [(items(10, 20), 3), (items(20), 20)])
def test_another_title_under_the_same_guid_needs_a_shared_episode(system, host, index, theirs, stored):
    index.add(7, theirs, guid=SHOW_GUID, title="Somebody else")
    podcast = backfill(system, synced(system, host.feed(rss(items(3), channel=declares(SHOW_GUID)))))
    assert podcast["history_backfill_status"] == "complete"
    assert titles(system, podcast["_id"]) == titles_of(stored)
    assert podcast.get("podcast_index_id") == (7 if stored > 3 else None)


def test_a_mistyped_id_stores_nothing_of_the_other_show(system, host, index):
    index.add(
        7, [item(n, guid=f"other-{n}", date=item(n).date.replace(hour=9)) for n in range(9)], title="Cooking"
    )
    podcast_id = synced(system, host.feed(rss(items(3, 6))), podcast_index_id=7)
    assert "another show" in backfill(system, podcast_id)["history_backfill_reason"]
    assert len(system.episodes(podcast_id)) == 3


def test_private_podcasts_are_not_looked_up(system, host, index):
    added = synced(system, host.feed(rss(items(3))), private=True, podcast_index_id=7)
    blocked = synced(system, host.feed(rss(items(3), channel="<itunes:block>yes</itunes:block>"), "/b"))
    later = synced(system, host.feed(rss(items(3)), "/c"))
    system.update(later, history_walk={"lane": "index", "pages_done": True}, private=True)
    run_job(system)
    for podcast_id in (added, blocked, later):
        assert state(run_jobs_until_ended(system, podcast_id)) == ("complete", None)
    assert not index.calls


@pytest.mark.parametrize("secret", ["wrong", "sécret"])
def test_wrong_keys_are_named_and_never_complete(system, host, index, secret):
    system.configure(podcast_index_secret=secret)
    podcast_id = synced(system, host.feed(rss(items(3))))
    status, reason = state(backfill(system, podcast_id))
    assert status == "running" and reason.startswith("wrong_keys") and "PODSYNC_PODCAST_INDEX_KEY" in reason
    assert secret not in reason.removeprefix("wrong_keys")

    system.configure(**index.settings)
    assert state(backfill(system, podcast_id)) == ("complete", None)


@pytest.mark.parametrize(
    ("outage", "code"),
    [
        (Reply(503), "server_error"),
        (Reply(429, b"slow down"), "rate_limited"),
        (Reply(404), "not_found"),
        (Reply(200, b"<html>Sign in</html>"), "bad_reply"),
        (Reply(200, b'{"error": "busy"}'), "bad_reply"),
        (Reply(200, b'{"status": "false", "description": "Database error"}'), "bad_reply"),
        (Reply(302, headers={"Location": "/elsewhere"}), "http_error"),
    ],
    ids=["503", "429", "404", "html", "other json", "status false", "redirect"],
)
def test_an_outage_is_never_read_as_no_episodes(system, host, index, outage, code):
    index.add(7, items(5))
    index.outage = outage
    podcast_id = synced(system, host.feed(rss(items(3, 5))), podcast_index_id=7)
    status, reason = state(backfill(system, podcast_id))
    assert status == "running" and reason.startswith(f"{code}: the Podcast Index")
    assert not index.host.requests("/elsewhere")

    index.outage = None
    assert state(backfill(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(5)


def test_keys_that_are_set_later_add_to_a_finished_history(system, host, index):
    show = PagedShow(host, 3)
    system.configure(podcast_index_key=None, podcast_index_secret=None)
    podcast_id = synced(system, show.url, podcast_index_id=7)
    assert state(backfill(system, podcast_id)) == ("complete", None) and not index.calls

    index.add(7, items(-2, 6))
    system.configure(**index.settings)
    assert state(backfill(system, podcast_id)) == ("complete", None)
    assert titles(system, podcast_id) == titles_of(-2, 6) and show.asked == [2, 3]


def test_a_bad_item_costs_no_other(system, host, index):
    bad = {
        "enclosureUrl": "https://media.example/odd.mp3",
        "title": "Odd\ud800\x00",
        "datePublished": 10**30,
        "description": '<script>alert(1)</script><a href="/relative">Notes</a>',
        "image": "javascript:alert(1)",
    }
    index.add(7, [{}, {"enclosureUrl": "ftp://media.example/1"}, bad, *items(2)], total=3)
    podcast_id = synced(system, host.feed(rss(items(1, 2))), podcast_index_id=7)
    assert state(backfill(system, podcast_id)) == ("complete", None)
    odd, *others = system.episodes(podcast_id)
    assert (odd["title"], odd["publish_date"], len(others)) == ("Odd", None, 2)
    assert "alert" not in str(odd) and "Notes" in odd["description"]
