"""The operator's routes."""

from tests.support.feeds import items, rss
from tests.support.spies import mongo_commands
from tests.web.serving import error_of


def test_a_podcast_is_synced_on_request_once(system, api, host):
    podcast_id = system.add(host.feed(rss(items(2))))
    system.sync()
    path = f"/admin/podcasts/{podcast_id}/sync"
    first, second = api.post(path, params={"force": "true"}), api.post(path)
    assert (first.status_code, first.json()) == (202, {"enqueued": 1, "ids": [str(podcast_id)]})
    assert (second.status_code, second.json()["enqueued"]) == (202, 0)
    assert system.services.jobs.queue_state("feeds").length == 1
    system.sync()
    assert host.requests()[-1].status == 200


def test_a_local_podcast_cannot_be_fetched(system, api):
    system.services.podcasts.insert_one({"_id": "ours", "local": True})
    for action in ("sync", "backfill"):
        assert error_of(api.post(f"/admin/podcasts/ours/{action}")) == (409, "conflict")


def test_sync_takes_500_at_a_time(system, api, host):
    system.add(*(host.url(f"/{number}") for number in range(510)))
    with mongo_commands() as commands:
        first = api.post("/admin/sync")
    for name, command in commands:
        assert (
            name != "find" or command.get("limit", 501) <= 500 or len(command["filter"]["_id"]["$in"]) <= 500
        )
    assert (first.status_code, first.json()["enqueued"]) == (202, 500)
    assert [api.post("/admin/sync", json={"all": True}).json()["enqueued"] for _ in range(2)] == [10, 0]
    assert system.services.jobs.queue_state("feeds").length == 510


def test_sync_takes_a_selection(system, api, new_host):
    here, there = new_host(), new_host()
    named, by_host, _ = system.add(
        *(h.feed(rss(items(1)), p) for h, p in [(here, "/a"), (there, "/b"), (here, "/c")])
    )
    failing = system.add(here.url("/missing"))
    system.sync()
    assert api.post("/admin/sync").json()["ids"] == []
    choices = [
        ({"ids": [str(named)]}, named),
        ({"host": there.address}, by_host),
        ({"status": "failing"}, failing),
    ]
    for selection, expected in choices:
        assert api.post("/admin/sync", json=selection).json()["ids"] == [str(expected)]
    assert error_of(api.post("/admin/sync", json={"hosts": "a"})) == (422, "invalid_request")
    assert error_of(api.post("/admin/sync", json={"ids": ["nobody"]})) == (404, "not_found")


def test_a_backfill_is_requested(system, api, host):
    podcast_id = system.add(host.feed(rss(items(2))))
    system.sync()
    system.services.redis.flushall()
    system.update(podcast_id, history_backfill_status="failed", history_backfill_due_at=None)
    reply = api.post(f"/admin/podcasts/{podcast_id}/backfill?restart=true")
    assert (reply.status_code, reply.json()["sync"]["history_status"]) == (202, "pending")
    assert system.podcast(podcast_id)["history_backfill_due_at"]
    assert system.services.jobs.queue_state("backfill").length == 1


def test_a_podcast_is_changed_and_taken_down(system, api, host):
    podcast_id, other = system.add(host.feed(rss(items(2))), host.feed(rss(items(1)), "/other"))
    system.sync()
    path = f"/admin/podcasts/{podcast_id}"
    taken = api.patch(path, json={"feed_url": host.url("/other"), "paused": True})
    assert error_of(taken) == (409, "url_taken") and not system.podcast(podcast_id)["paused"]

    changes = {"feed_url": host.url("/new"), "paused": True, "private": True}
    assert api.patch(path, json=changes).json().items() >= changes.items()
    assert api.patch(path, json={"paused": False}).json().items() >= (changes | {"paused": False}).items()
    state = api.get(path, headers={"Accept": "application/json"}).json()
    assert (state["previous_feed_urls"], state["recent_runs"][0]["added"]) == ([host.url()], 2)

    assert api.delete(path).json() == {"id": str(podcast_id), "episodes_removed": 2}
    assert error_of(api.delete(path)) == error_of(api.get(f"/podcasts/{podcast_id}")) == (404, "not_found")
    assert system.services.episodes.distinct("podcast_id") == [other]
    assert api.read("/admin/status")["counts"]["total"] == 1
