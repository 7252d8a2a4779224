"""The commands, as an operator runs them."""

import json
import signal
import threading
from datetime import datetime

import pytest

from podsync import clock
from podsync.catalogue import favorites
from podsync.catalogue.editing import change_url
from podsync.catalogue.finding import list_podcasts
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply
from tests.support.shows import Show
from tests.support.spies import mongo_commands
from tests.support.system import wait_for


def test_add_sync_and_look(system, host):
    url = host.feed(rss([*items(1, 3), item(3, title="Bell \x9b[2J [red]")], title="Café Talk"))
    (added,) = system.json("add_podcasts", f"  {url.replace('http://', 'feed://')} ", "--favorite")
    assert (added["feed_url"], added["created"], host.seen) == (url, True, [])

    summary = system.json("sync_podcasts")
    assert summary == {"checked": 1, "changed": 1, "failed": 0, "left": [], "moved": {}, "report": []}
    assert system.json("sync_podcasts")["checked"] == 0

    podcast = system.json("show_podcast", url)
    assert (podcast["id"], podcast["title"], podcast["is_favorite"]) == (added["id"], "Café Talk", True)
    assert datetime.fromisoformat(podcast["next_episode_sync_at"]) > clock.now()
    assert "because it is a favourite" in system.run("show_podcast", added["id"]).stdout
    assert [episode["guid"] for episode in system.json("list_episodes", url)] == [
        "guid-3",
        "guid-2",
        "guid-1",
    ]
    table = system.run("list_episodes", url).stdout
    assert "[red]" in table
    assert "\x9b" not in table
    assert [row["id"] for row in system.json("list_podcasts", "--search", "CAFE ta")] == [added["id"]]


def test_one_bad_line_is_reported_by_number_and_the_rest_are_added_in_order(system):
    lines = "https://a.example/1\nhttps://me:hunter2@b.example/2\nA.example/1\nhttps://c.example/3\n"
    done = system.run("add_podcasts", "-", "--json", input=lines, expect=1)
    added = json.loads(done.stdout)
    assert [(row["feed_url"][-1], row["created"]) for row in added] == [
        ("1", True),
        ("1", False),
        ("3", True),
    ]
    assert "line 2" in done.stderr
    assert "PODSYNC_CREDENTIALS_FILE" in done.stderr
    assert "hunter2" not in done.stderr


def test_adding_goes_in_batches(system):
    with mongo_commands() as commands:
        ids = system.add(*(f"https://a.example/{number}" for number in range(2500)))
    assert (len(set(ids)), len(commands)) == (2500, 6)


def test_export_round_trips_and_leaves_private_podcasts_out(system):
    public = ["https://a.example/feed?x=1&y=%22", "https://b.example/"]
    system.add(*public, title='<Tom & "Jerry">')
    system.run("add_podcasts", "https://c.example/paid", "--private")
    opml = system.run("export_opml").stdout
    system.services.podcasts.delete_many({})
    assert sorted(row["feed_url"] for row in system.json("add_podcasts", "-", input=opml)) == public
    assert system.services.podcasts.distinct("title") == ['<Tom & "Jerry">']


def test_selection_and_failures(system, new_host):
    good, bad = Show(system, new_host()), Show(system, new_host())
    good.serve(items(1, 2))
    summary = system.json("sync_podcasts", "--all", expect=1)
    assert [(row["podcast_id"], row["code"]) for row in summary["report"]] == [(str(bad.id), "not_found")]
    assert system.json("sync_podcasts", "--status", "failing", expect=1)["checked"] == 1
    assert system.json("sync_podcasts", "--host", good.host.address)["checked"] == 1
    assert system.json("sync_podcasts", good.id, bad.id, "--max-feeds", 1)["left"] == [str(bad.id)]
    assert (len(good.host.seen), len(bad.host.seen)) == (3, 2)


@pytest.mark.parametrize("how", ["deadline", "signal"])
def test_a_stopped_sync_releases_its_leases_and_counts_no_failure(system, host, how):
    release = threading.Event()
    host.route("/feed", lambda _: release.wait(60) and Reply(404))
    ids = system.add(*(host.url(f"/feed?{number}") for number in range(6)))
    process = system.spawn("sync_podcasts", "--json", "--max-seconds", 1 if how == "deadline" else 100)
    if how == "signal":
        wait_for(lambda: host.seen)
        process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    release.set()

    summary = json.loads(process.output)
    assert (sorted(summary["left"]), summary["failed"]) == (sorted(map(str, ids)), 0)
    assert {row["code"] for row in summary["report"]} == {"stopped"}
    for podcast in map(system.podcast, ids):
        assert (podcast["episode_sync_status"], podcast.get("episode_sync_lease_token")) == ("pending", None)
        assert podcast["next_episode_sync_at"] <= clock.now()


def test_the_command_line_is_one_more_subscriber(show, system):
    show.sync(items(1, 2))
    favorites.add_favorite(system.services, [show.id], "listener")
    assert (show.podcast["next_episode_sync_at"] - clock.now()).total_seconds() < 900
    system.run("favorite_podcast", show.id)
    assert system.json("favorite_podcast", show.id, "--off")["is_favorite"]
    favorites.remove_favorite(system.services, show.id, "listener")
    assert not show.podcast["is_favorite"]


def test_a_listener_cannot_withdraw_a_favourite_that_the_app_set(show, system):
    system.update(show.id, is_favorite=True)
    favorites.add_favorite(system.services, [show.id], "listener")
    favorites.remove_favorite(system.services, show.id, "listener")
    assert show.podcast["is_favorite"]
    favorites.remove_favorite(system.services, show.id, favorites.COMMAND_LINE)
    assert not show.podcast["is_favorite"]


def test_update_and_remove(show, system, host):
    show.sync(items(1, 3))
    ids, taken = show.ids, system.add(host.url("/taken"))
    assert (
        str(taken) in system.run("update_podcast", show.id, "--feed-url", host.url("/taken"), expect=1).stderr
    )
    new_url = host.feed(rss(items(1, 4)), "/new")
    assert system.json("update_podcast", show.id, "--feed-url", new_url, "--pause")["paused"]
    show.sync()
    assert (show.ids[:2], len(show.ids)) == (ids, 3)

    assert "--yes" in system.run("remove_podcast", show.id, expect=2).stderr
    system.run("remove_podcast", show.id, input="n\n", expect=1)
    system.run("remove_podcast", host.url(), input="y\n")
    assert (show.podcast, show.episodes) == (None, [])


def test_going_back_from_a_mistaken_url_frees_it(show, system, host):
    for url in (host.url("/mistake"), host.url()):
        change_url(system.services, show.podcast, url)
    assert system.add(host.url()) == show.id != system.add(host.url("/mistake"))


def test_search_finds_podcasts_that_the_app_inserted_in_any_script(system):
    titles = ["Straße der Träume, Łódź", "日本語のラジオ", "Don't Panic!", "(.*)"]
    system.services.podcasts.insert_many({"title": title, "local": True} for title in titles)
    searches = {
        "strasse traum lodz": [0],
        "ラジオ": [1],
        "語": [1],
        "dont": [2],
        ".*": [],
        "träume panic": [],
    }
    for search, expected in searches.items():
        found = [podcast["title"] for podcast in list_podcasts(system.services, search=search)]
        assert found == [titles[index] for index in expected], search


def test_overdue_lists_only_broken_promises(show, system, host):
    show.sync(items(1, 2))
    long_ago = clock.after(clock.now(), -4000)
    late = system.add(host.url("/late"), created_at=long_ago, last_episode_sync_success_at=long_ago)
    system.add(host.url("/just-added"))
    assert [podcast["_id"] for podcast in list_podcasts(system.services, overdue=True)] == [late]


def test_inspect_feed_needs_no_database(system, host, tmp_path):
    body = rss([item(1), item(2, guid="guid-1"), item(3, guid=None)]).replace(
        b"02 Jan 2024 06", b"02 Jan 2024 31"
    )
    (tmp_path / "saved.xml").write_bytes(body)
    system.configure(mongo_url="mongodb://127.0.0.1:9/none")
    inspection = system.json("inspect_feed", host.feed(body))
    assert inspection["podcast"]["title"] == "A show"
    assert [episode["publish_date"] is None for episode in inspection["episodes"]] == [False, False, True]
    assert {"no_guid", "shared_guid"} < {problem["code"] for problem in inspection["report"]}
    assert "item 1" in system.run("inspect_feed", "saved.xml").stdout
    assert "not_a_feed" in system.run("inspect_feed", host.feed(b"<html/>"), expect=1).stdout


@pytest.mark.parametrize(
    ("args", "settings", "code", "cause"),
    [
        (["show_podcast", "0" * 24], {}, 1, "no podcast"),
        (["add_podcasts", "missing.opml"], {}, 2, "no such file"),
        (["list_podcasts"], {"feeds_per_minute": "many"}, 2, "PODSYNC_FEEDS_PER_MINUTE"),
        (["list_podcasts"], {"redis_url": None}, 2, "PODSYNC_REDIS_URL"),
        (["sync_podcasts"], {"redis_url": "redis://:hunter2@127.0.0.1:9"}, 1, "Redis"),
    ],
)
def test_a_mistake_or_a_service_that_is_down_gets_one_clear_line(show, system, args, settings, code, cause):
    done = system.run(*args, expect=code, **settings)
    assert cause in done.stderr
    assert "hunter2" not in done.stderr
    assert show.podcast.get("episode_sync_lease_token") is None
