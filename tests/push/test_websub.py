import socket
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podsync import clock
from podsync.catalogue.editing import remove_podcast, set_paused
from podsync.clock import EPOCH
from podsync.push.websub import rules
from podsync.push.websub.hubs import keeps_secrets
from podsync.push.websub.tending import tend
from podsync.settings import Settings
from podsync.store.documents.push import Subscription
from tests.support.feeds import item, items, rss
from tests.support.hosts import feed_reply
from tests.support.hub import Hub
from tests.support.queue import take_jobs
from tests.support.spies import mongo_commands

HOUR = 3600


def subscribe(system, host, hub, topic=None, path="/feed", **fields):
    podcast = system.add(host.feed(rss(items(3), channel=hub.links(topic)), path), **fields)
    system.sync(podcast)
    tend(system.syncer)
    return podcast


def titles(system, podcast):
    return [episode["title"] for episode in system.episodes(podcast)]


def fetches(system):
    return [job.lease.podcast_id for job in take_jobs(system)]


def subscriptions(system):
    return system.services.collection(Subscription)


def seconds_until(system, podcast, field):
    return (system.podcast(podcast)[field] - clock.now()).total_seconds()


def reach_renewal(system, podcast):
    subscriptions(system).update_many({}, {"$set": {"renew_at": EPOCH}})
    system.update(podcast, websub_due_at=EPOCH)
    tend(system.syncer)


def test_a_feeds_hub_is_subscribed_to_once(system, host, hub):
    podcast = subscribe(system, host, hub, topic="https://show.example/feed?a=1&b=2")
    system.update(podcast, websub_due_at=EPOCH)
    tend(system.syncer)
    [asked] = hub.asked
    assert (asked.mode, asked.topic, asked.confirmed) == (
        "subscribe",
        "https://show.example/feed?a=1&b=2",
        True,
    )
    assert 32 <= len(asked.secret) < 200
    assert seconds_until(system, podcast, "websub_due_at") == pytest.approx(0.8 * hub.lease, abs=60)
    assert not system.podcast(podcast).get("push_proven_until")


def test_link_headers_come_before_the_feed(system, host, hub, new_host):
    other = Hub(new_host())
    link = {"Link": f'<{other.url}>; rel="hub", <https://show.example/self>; rel="self"'}
    system.add(host.feed(rss(items(1), channel=hub.links(host.url())), headers=link))
    system.sync()
    tend(system.syncer)
    assert (hub.asked, other.last.topic) == ([], "https://show.example/self")


@pytest.mark.parametrize("method", rules.DIGESTS)
def test_a_partial_push_adds_and_updates_and_removes_nothing(system, host, hub, method):
    podcast = subscribe(system, host, hub)
    before = system.podcast(podcast)
    assert hub.last.push(rss([item(3), item(1, title="Edited")], title="Renamed"), method) == 202
    assert titles(system, podcast) == ["Episode 0", "Edited", "Episode 2", "Episode 3"]
    assert not any(episode["missed_at"] for episode in system.episodes(podcast))
    assert sorted(event["type"] for event in system.events()) == ["episode.added", "episode.updated"]
    after = system.podcast(podcast)
    assert after["title"] == "Renamed"
    for kept in ("episode_sync_etag", "websub_offer", "last_episode_sync_success_at"):
        assert after[kept] == before[kept]
    assert fetches(system) == []


def test_a_bad_signature_changes_nothing_and_is_not_told(system, host, hub):
    podcast = subscribe(system, host, hub)
    before, body = system.podcast(podcast), rss(items(4))
    statuses = [hub.last.post(body, signature) for signature in (None, "sha1=", "sha1=é", "nonsense")]
    statuses += [replace(hub.last, secret="another").push(body), hub.last.push(body, "md5")]
    assert set(statuses) == {202}
    assert (system.podcast(podcast), len(system.episodes(podcast)), fetches(system)) == (before, 3, [])


def test_only_what_we_asked_for_is_confirmed(system, host, hub):
    hub.challenges = False
    subscribe(system, host, hub)
    asked, before = hub.last, subscriptions(system).find().to_list()
    for other in [
        {"topic": "https://other.example/"},
        {"mode": "unsubscribe"},
        {"callback": asked.callback + "0"},
    ]:
        assert not replace(asked, **other).challenge()
    assert not any(map(asked.challenge, [0, -1, "soon", "9" * 5000]))
    assert asked.get(mode="subscribe").status == asked.get(mode="denied", topic="other").status == 404
    assert asked.push(rss(items(4))) == 410
    assert subscriptions(system).find().to_list() == before

    answer = asked.get(mode="subscribe", challenge="<b>hello</b>", lease_seconds=600)
    assert (answer.data, answer.headers["X-Content-Type-Options"]) == (b"<b>hello</b>", "nosniff")
    assert answer.headers["Content-Type"].startswith("text/plain")


@pytest.mark.parametrize(
    "start", [b"Content-Length: 5000\r\n\r\n", b"Transfer-Encoding: chunked\r\n\r\n1388\r\n" + b"x" * 5000]
)
def test_an_oversized_push_is_refused_before_it_ends(system, host, hub, callback_server, start):
    podcast = subscribe(system, host, hub)
    callback_server[0].state.services = system.configure(max_feed_bytes=4000).services
    callback = urlsplit(hub.last.callback)
    with socket.create_connection((callback.hostname, callback.port), timeout=30) as connection:
        connection.sendall(f"POST {callback.path} HTTP/1.1\r\nHost: podsync\r\n".encode() + start)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
    assert (len(system.episodes(podcast)), fetches(system)) == (3, [])


@pytest.mark.parametrize(
    "body",
    [b"", b"<html>changed</html>", rss([]), rss([item(2, guid="renamed")])],
    ids=["empty", "unreadable", "no items", "undecided"],
)
def test_a_push_that_does_not_tell_all_causes_a_fetch(system, host, hub, body):
    podcast = subscribe(system, host, hub)
    assert hub.last.push(body) == 202
    assert (len(system.episodes(podcast)), fetches(system)) == (3, [podcast])


def test_a_push_beside_a_running_sync_loses_nothing(system, host, hub):
    podcast = subscribe(system, host, hub)

    def push_meanwhile(seen):
        hub.last.push(rss([item(4), item(3)]))
        return feed_reply(rss(items(4), channel=hub.links()))(seen)

    host.route("/feed", push_meanwhile)
    assert system.sync(podcast) and len(host.requests()) == 2
    assert titles(system, podcast) == [f"Episode {number}" for number in range(5)]
    assert not any(episode["gone"] for episode in system.episodes(podcast))
    assert [event["title"] for event in system.events()] == ["Episode 3", "Episode 4"]


def test_the_old_subscription_holds_until_its_renewal_is_verified(system, host, hub):
    podcast = subscribe(system, host, hub)
    hub.last.push(rss([item(3)]))
    hub.challenges = False
    reach_renewal(system, podcast)
    old, new = hub.asked
    assert old.callback != new.callback and old.secret != new.secret
    old.push(rss([item(4)]))
    assert new.challenge(2 * hub.lease)
    new.push(rss([item(4)]))
    assert len(system.episodes(podcast)) == 5
    assert seconds_until(system, podcast, "push_proven_until") == pytest.approx(2 * hub.lease, abs=60)

    subscriptions(system).update_one({"callback": old.callback}, {"$set": {"due_at": EPOCH}})
    assert old.push(rss([item(5)])) == 410
    tend(system.syncer)
    assert subscriptions(system).distinct("callback") == [new.callback]


@pytest.mark.parametrize("trouble", [{"status": 500}, {"challenges": False}])
def test_a_failing_or_silent_hub_is_asked_ever_more_rarely(system, host, hub, trouble):
    vars(hub).update(trouble)
    podcast, waits = subscribe(system, host, hub), []
    for _ in range(3):
        waits.append(round(seconds_until(system, podcast, "websub_due_at") / 60))
        reach_renewal(system, podcast)
    assert (waits, len(hub.asked), subscriptions(system).count_documents({})) == ([5, 10, 20], 4, 1)
    assert hub.last.challenge() == ("status" not in trouble)


def test_a_hanging_hub_is_waited_for_once(system, host, hub, new_host, callback_server):
    callback_server[0].state.services = system.configure(fetch_timeout_seconds=1).services
    slow = new_host()
    slow.delay = 3
    for number, named in enumerate([Hub(slow)] * 3 + [hub]):
        system.sync(system.add(host.feed(rss(items(1), channel=named.links()), f"/{number}")))
    tend(system.syncer)
    assert (len(slow.seen), len(hub.asked)) == (1, 1)


def test_a_denial_ends_the_subscription_and_the_easing(system, host, hub):
    podcast = subscribe(system, host, hub)
    hub.last.push(rss([item(3)]))
    system.sync(podcast)
    assert seconds_until(system, podcast, "next_episode_sync_at") > 2 * HOUR
    assert hub.last.deny() == 200
    assert seconds_until(system, podcast, "next_episode_sync_at") <= HOUR
    assert not system.podcast(podcast).get("push_proven_until")
    assert hub.last.push(rss([item(4)])) == 410
    system.update(podcast, websub_due_at=EPOCH)
    tend(system.syncer)
    assert len(hub.asked) == 1
    assert seconds_until(system, podcast, "websub_due_at") > 23 * HOUR


def test_when_pushes_stop_a_poll_finds_the_episode_and_the_cadence_returns(system, host, hub):
    podcast = subscribe(system, host, hub)
    hub.last.push(rss([item(3)]))
    host.feed(rss(items(4), channel=hub.links()))
    system.sync(podcast)
    assert "push" in system.podcast(podcast)["episode_sync_reason"]
    host.feed(rss(items(5), channel=hub.links()))
    system.sync(podcast)
    assert [event["title"] for event in system.events()] == ["Episode 3", "Episode 4"]
    assert "push" not in system.podcast(podcast)["episode_sync_reason"]
    reach_renewal(system, podcast)
    assert not system.podcast(podcast).get("push_proven_until")


def test_a_feed_changes_its_hub_and_then_drops_it(system, host, hub, new_host):
    podcast, other = subscribe(system, host, hub), Hub(new_host())
    for channel in (other.links(), ""):
        host.feed(rss(items(3), channel=channel))
        system.sync(podcast)
        tend(system.syncer)
    for each in (hub, other):
        assert [(asked.mode, asked.confirmed) for asked in each.asked] == [
            ("subscribe", True),
            ("unsubscribe", True),
        ]
        assert each.asked[0].push(rss(items(4))) == 410
    assert subscriptions(system).count_documents({}) == 0
    assert "websub_due_at" not in system.podcast(podcast)


def test_a_removed_podcast_is_unsubscribed(system, host, hub):
    remove_podcast(system.services, subscribe(system, host, hub))
    assert hub.last.push(rss(items(4))) == 410
    tend(system.syncer)
    assert (hub.last.mode, hub.last.confirmed, hub.last.callback) == (
        "unsubscribe",
        True,
        hub.asked[0].callback,
    )
    assert subscriptions(system).count_documents({}) == system.services.episodes.count_documents({}) == 0


def test_a_podcast_that_the_app_deleted_ends_its_subscription(system, host, hub):
    system.services.podcasts.delete_one({"_id": subscribe(system, host, hub)})
    assert hub.last.push(rss(items(4))) == 410
    assert not hub.last.challenge()


def test_a_paused_podcast_takes_no_push_and_subscribes_again_when_resumed(system, host, hub):
    podcast = subscribe(system, host, hub)
    set_paused(system.services, podcast, paused=True)
    hub.last.push(rss(items(4)))
    assert (len(system.episodes(podcast)), fetches(system)) == (3, [])
    reach_renewal(system, podcast)
    assert system.podcast(podcast)["websub_due_at"]
    set_paused(system.services, podcast, paused=False)
    reach_renewal(system, podcast)
    assert [asked.mode for asked in hub.asked] == ["subscribe", "unsubscribe", "subscribe"]


def test_a_tick_without_work_costs_a_few_queries(system, host, hub):
    subscribe(system, host, hub)
    with mongo_commands() as commands:
        tend(system.syncer)
    assert len(commands) == 5


@pytest.mark.parametrize("private", [False, True])
def test_only_a_public_feed_follows_its_hubs_redirect(system, host, hub, new_host, private):
    moved = Hub(old := new_host())
    old.redirect("/hub", hub.url, 307)
    subscribe(system, host, moved, path="/feed?token=secret", private=private)
    assert [asked.confirmed for asked in hub.asked] == ([] if private else [True])


def test_a_feeds_login_stays_away_from_its_hub(system, host, hub, callback_server, tmp_path):
    logins = tmp_path / "logins.json"
    logins.write_text(f'{{"{host.url()}": {{"username": "me", "password": "secret"}}}}')
    callback_server[0].state.services = system.configure(credentials_file=logins).services
    own = Hub(host)
    podcast = subscribe(system, host, own)
    assert host.requests("/feed")[0].headers["Authorization"]
    assert not host.requests("/hub")[0].headers["Authorization"]
    own.last.push(rss(items(4)))
    assert (len(system.episodes(podcast)), fetches(system)) == (3, [podcast])


def test_a_hub_at_a_blocked_address_is_not_asked(system, host, hub):
    system.configure(allowed_networks="127.0.0.1/32")
    subscribe(system, host, hub)
    assert hub.asked == []
    assert subscriptions(system).find_one()["attempt"] == 1


def test_naming_another_shows_topic_changes_neither_show(system, host, hub):
    original = system.add(host.feed(rss(items(3)), "/original"))
    system.sync()
    copy = subscribe(system, host, hub, topic=host.url("/original"))
    hub.last.push(rss(items(4)))
    assert (len(system.episodes(original)), len(system.episodes(copy)), fetches(system)) == (3, 3, [copy])


@pytest.mark.parametrize(
    ("title", "private", "stored"),
    [("A show", False, True), ("Another", False, False), ("A show", True, False)],
)
def test_a_push_for_another_url_must_be_the_same_public_show(system, host, hub, title, private, stored):
    podcast = subscribe(system, host, hub, topic="https://show.example/feed", private=private)
    hub.last.push(rss([item(3)], title=title))
    assert (len(system.episodes(podcast)), fetches(system)) == ((4, []) if stored else (3, [podcast]))


def test_a_push_whose_secret_may_have_been_overheard_only_causes_a_fetch(system, host, hub, new_host):
    def verify_but_never_answer(seen):
        take(seen)

    other = Hub(where := new_host())
    take, where.routes["/hub"] = where.routes["/hub"], verify_but_never_answer
    podcast = subscribe(system, host, other)
    assert other.last.push(rss(items(4))) == 202
    assert (len(system.episodes(podcast)), fetches(system)) == (3, [podcast])


def test_plain_http_keeps_a_secret_only_inside_the_allowed_networks():
    settings = Settings(allowed_networks="127.0.0.1/32")
    assert keeps_secrets("https://127.0.0.2/", settings) and keeps_secrets("http://127.0.0.1/", settings)
    assert not keeps_secrets("http://127.0.0.2/", settings)
    assert not keeps_secrets("http://127.0.0.1/", Settings())


def test_a_known_signature():
    signature = "sha256=5f74509bd137b5135e73bb30f53d1fe7fd111e07cf39bd57970d148c90bb1f2a"
    assert rules.is_signed(b"<rss/>", signature, "secret")
    assert rules.is_signed(b"<rss/>", signature.upper(), "secret")
    assert not rules.is_signed(b"<rss/> ", signature, "secret")


@given(st.integers(1, 10**18))
def test_a_renewal_comes_in_the_second_half_of_any_lease(seconds):
    lease = rules.granted_lease(str(seconds))
    assert lease / 2 <= rules.renewal_after(lease, Settings()) < lease <= seconds
