"""The app's routes."""

from datetime import timedelta

import pytest
from bson import ObjectId

from podsync import clock
from podsync.parse import EPISODE_DETAIL_FIELDS, SHOW_DETAIL_FIELDS
from podsync.urls import derive_guid
from podsync.web import replies
from tests.support.feeds import START, item, items, rss
from tests.support.system import ROOT, wait_for
from tests.web.serving import error_of

GUID = "917393e3-1b1e-5cef-ace4-edaa54e1f810"


def titles(page, kind="episodes"):
    return [row["title"] for row in page[kind]]


def test_a_podcast_is_added_fetched_soon_and_served(system, api, host):
    url = host.feed(rss(items(3), "Tide tables"))
    added = api.post("/podcasts", json={"feed_url": f" <{url}> "})
    podcast = added.json()
    assert added.status_code == 201
    assert (podcast["private"], podcast["sync"]["status"], podcast["sync"]["refreshing"]) == (
        True,
        "pending",
        True,
    )
    wait_for(lambda: system.services.jobs.queue_state("feeds").length == 1)

    system.sync()
    page = api.read(f"/podcasts/{podcast['id']}/episodes")
    assert titles(page) == ["Episode 2", "Episode 1", "Episode 0"]
    assert page["episodes"][0]["enclosure_url"] == "https://media.example/2.mp3"
    assert page["sync"].items() >= {"status": "ok", "stale": False, "refreshing": False}.items()
    assert page["sync"]["latest_episode_publish_date"] == "2024-01-03T06:00:00Z"
    assert page["sync"]["next_sync_at"] > page["sync"]["last_success_at"]
    assert api.read(f"/podcasts/{podcast['id']}")["title"] == "Tide tables"


@pytest.mark.parametrize("private", [True, False])
def test_adding_again_changes_no_privacy(api, host, private):
    first = api.post("/podcasts", json={"feed_url": host.url(), "private": private}).json()
    for other in [{"private": not private}, {"private": None}, {}]:
        again = api.post("/podcasts", json={"feed_url": host.url() + "/", **other})
        assert (again.status_code, again.json()["id"], again.json()["private"]) == (200, first["id"], private)


def test_a_bad_podcast_is_refused_without_quoting_it(system, api):
    for body in [
        {"feed_url": "https://me:hunter2@feeds.example/a"},
        {"feed_url": "ftp://feeds.example/hunter2"},
        {"feed_url": ["hunter2"]},
        {"feed_url": "https://feeds.example/hunter2", "private": "no"},
        {"feed_url": "https://feeds.example/hunter2", "privat": False},
        {"feed_url": "https://feeds.example/hunter2\ud800"},
    ]:
        reply = api.post("/podcasts", json=body)
        assert error_of(reply) == (422, "invalid_request")
        assert "hunter2" not in reply.text
    assert not system.services.podcasts.find_one()


def test_the_app_sees_no_address_of_a_feed(system, api, host):
    url = host.url("/s3cret/feed?key=s3cret")
    channel = f"""<link>{url}</link><atom:link rel="self" href="{url}"/><atom:link rel="hub" href="{url}1"/>
        <atom:link rel="next" href="{url}2"/>
        <podcast:podroll><podcast:remoteItem feedGuid="{GUID}" feedUrl="{url}3"/></podcast:podroll>"""
    host.feed(
        rss(
            [item(1, extra=f"<link>{url}&amp;x=1</link>"), item(2, extra="<link>/play/s3cret</link>")],
            channel=channel,
        ),
        "/s3cret/feed",
    )
    podcast_id = system.add(url, private=True)
    system.sync()
    system.update(
        podcast_id, episode_sync_lease_token="s3cret", episode_sync_error_message=url, of_the_app=url
    )
    system.services.episodes.update_many({}, {"$set": {"of_the_app": url}})
    assert system.podcast(podcast_id)["guid"] == derive_guid(url)

    path = f"/podcasts/{podcast_id}"
    said = [api.get(path), api.get(f"{path}/episodes"), api.put(f"{path}/favorites/1"), api.get("/events")]
    said += [api.post("/podcasts", json={"feed_url": url}), api.get("/metrics")]
    assert said[0].json()["podroll"] == [{"feed_guid": GUID}]
    for reply in said:
        assert reply.ok and "s3cret" not in reply.text and derive_guid(url) not in reply.text
    system.update(podcast_id, private=False)
    assert api.read(path)["guid"] == derive_guid(url)
    assert "s3cret" not in api.get("/podcasts?q=show").text


def test_a_private_podcast_shows_a_guid_only_if_it_is_not_from_its_url(system, api, host):
    for path, guid, shown in [("/a", GUID, GUID), ("/b", derive_guid(host.url("/b")), None)]:
        url = host.feed(rss(items(1), channel=f"<podcast:guid>{guid}</podcast:guid>"), path)
        system.sync(podcast_id := system.add(url, private=True))
        assert api.read(f"/podcasts/{podcast_id}")["guid"] == shown


def test_every_detail_that_the_parser_stores_is_served(system, api, host):
    withheld = {"owner", "locked_owner", "blocks"}
    assert set(SHOW_DETAIL_FIELDS) - set(replies.Podcast.model_fields) == withheld
    assert set(EPISODE_DETAIL_FIELDS) <= set(replies.Episode.model_fields)
    podcast_id = system.add(host.feed((ROOT / "tests/parse/every_tag.xml").read_bytes()))
    system.sync()

    def shape(value):
        if isinstance(value, dict):
            return {name: shape(each) for name, each in value.items() if name != "feed_url"}
        return list(map(shape, value)) if isinstance(value, list) else value is not None

    served = {row["id"]: row for row in api.read(f"/podcasts/{podcast_id}/episodes")["episodes"]}
    pairs = [
        (episode, served[str(episode["_id"])], EPISODE_DETAIL_FIELDS)
        for episode in system.episodes(podcast_id)
    ]
    pairs.append(
        (system.podcast(podcast_id), api.read(f"/podcasts/{podcast_id}"), [*SHOW_DETAIL_FIELDS, "live_items"])
    )
    assert len(pairs) > 1
    for stored, reply, fields in pairs:
        for name in stored.keys() & set(fields) - withheld:
            assert shape(reply[name]) == shape(stored[name]), name


def test_gone_episodes_are_listed_only_on_request(system, api, host):
    podcast_id = system.add(host.feed(rss(items(4))))
    system.sync()
    host.feed(rss([item(3), item(1)]))
    system.sync()
    path = f"/podcasts/{podcast_id}/episodes"
    assert titles(api.read(path)) == ["Episode 3", "Episode 1", "Episode 0"]
    assert [e["gone"] for e in api.read(path, include_gone="true")["episodes"]] == [False, True, False, False]


@pytest.mark.parametrize("podcast_id", ["our show", "0123456789abcdef01234567"])
def test_what_the_app_inserted_is_served_and_paged(system, api, podcast_id):
    system.services.podcasts.insert_one(
        {"_id": podcast_id, "local": True, "title": "Ours", "author": {"id": 1}}
    )
    dates = [{"publish_date": START}, {"publish_date": START + timedelta(1)}, {"publish_date": None}, {}]
    ids = [lambda n: ObjectId(), lambda n: f"e{n}", lambda n: n]
    episodes = [
        {"_id": ids[n % 3](n), "podcast_id": podcast_id, "title": str(n), "duration_seconds": "long", **date}
        for n, date in enumerate(3 * [*dates, {"publish_date": "last week"}])
    ]
    copy = {"podcast_id": podcast_id, "title": "copy", "publish_date": START, "duplicate_of": "e1"}
    system.services.episodes.insert_many([*episodes, copy, {"podcast_id": "another", "title": "not ours"}])

    path = f"/podcasts/{podcast_id}/episodes"
    whole = api.read(path)
    assert sorted(titles(whole), key=int) == [str(n) for n in range(15)]
    days = [episode["publish_date"] and episode["publish_date"][:10] for episode in whole["episodes"]]
    assert days == 3 * ["2024-01-02"] + 3 * ["2024-01-01"] + 9 * [None]
    for limit in (1, 4, 15):
        pages = list(api.pages(path, limit=limit))
        assert [title for page in pages for title in titles(page)] == titles(whole)
        assert pages[-1]["episodes"]
    assert whole["sync"].items() >= {"stale": False, "refreshing": False, "next_sync_at": None}.items()
    assert api.read(f"/podcasts/{podcast_id}").items() >= {"id": podcast_id, "author": None}.items()
    assert api.get(f"/admin/podcasts/{podcast_id}").ok
    assert titles(api.read("/podcasts", q="our"), "podcasts") == ["Ours"]


def test_paging_is_not_upset_by_changes_between_pages(system, api, host):
    podcast_id = system.add(host.feed(rss(items(4))))
    system.sync()
    path = f"/podcasts/{podcast_id}/episodes"
    first = api.read(path, limit=2)
    host.feed(rss(items(6)))
    system.sync()
    system.services.episodes.delete_one({"title": "Episode 2"})
    assert titles(api.read(path, cursor=first["next_cursor"])) == ["Episode 1", "Episode 0"]
    for cursor in ["x", "é", first["next_cursor"][:-4]]:
        assert error_of(api.get(path, params={"cursor": cursor})) == (422, "invalid_request")
    assert error_of(api.get("/podcasts", params={"cursor": first["next_cursor"]}))[0] == 422


def test_search_finds_public_podcasts_once(system, api):
    show = {"local": True, "title": "Café Noir", "author": "Zoë"}
    public = [show | {"_id": name} for name in ("a", "b", "c", ObjectId(), ObjectId())]
    public[1]["private"] = public[3]["private"] = False
    hidden = [show | {"private": True}, show | {"same_as": "a"}, {"local": True}]
    system.services.podcasts.insert_many([*public, *hidden, {"_id": "z", "local": True, "title": "Other"}])
    expected = [str(podcast["_id"]) for podcast in public]

    def found(q):
        return [
            podcast["id"] for page in api.pages("/podcasts", q=q, limit=2) for podcast in page["podcasts"]
        ]

    assert found("CAFE no") == found("zoe") == expected
    assert sorted(found(" ")) == sorted([*expected, "z"])
    assert found("cafe blanc") == found(".*") == found('{"$ne": 1}') == []


def test_a_podcast_is_a_favourite_while_anyone_has_it(system, api, host):
    path = f"/podcasts/{system.add(host.url())}/favorites"
    steps = [("PUT", "ann"), ("PUT", "ann"), ("PUT", "org/bob"), ("DELETE", "ann"), ("DELETE", "ann")]
    for method, subscriber in steps:
        assert api.request(method, f"{path}/{subscriber}").json()["is_favorite"]
    assert not api.delete(f"{path}/org/bob").json()["is_favorite"]
    assert error_of(api.put(f"/podcasts/{ObjectId()}/favorites/ann")) == (404, "not_found")


def test_events_are_read_by_cursor(system, api, host):
    podcast_id = system.add(host.feed(rss(items(2))))
    system.sync()
    start, now = api.read("/events"), clock.now()
    assert start["events"] == []
    for number in (2, 3, 4):
        host.feed(rss([*(item(n, date=now) for n in range(2, number + 1)), *items(2)]))
        system.sync()
    added = [
        e for e in api.read("/events", after=start["next_cursor"])["events"] if e["type"] == "episode.added"
    ]
    assert [(e["podcast_id"], e["title"]) for e in added] == [
        (str(podcast_id), f"Episode {n}") for n in (2, 3, 4)
    ]
    first = api.read("/events", limit=1)
    for name in ("after", "cursor"):
        assert (
            api.read("/events", **{name: first["next_cursor"]})["events"] == api.read("/events")["events"][1:]
        )

    system.services.events.delete_many({"_id": {"$lte": 2}})
    assert error_of(api.get("/events", params={"after": first["next_cursor"]})) == (410, "cursor_expired")
    assert error_of(api.get("/events?after=soon")) == (422, "invalid_request")
