import threading
from contextlib import ExitStack, closing
from itertools import count

import pytest
from pymongo.collection import Collection
from pymongo.errors import AutoReconnect

from podsync import clock
from podsync.catalogue.editing import change_url
from podsync.clock import EPOCH
from podsync.jobs import URGENT
from podsync.push.podping import effects
from podsync.push.podping.follower import MOST_BEHIND, OURS, Follower
from podsync.push.podping.pings import Ping
from podsync.store.documents.push import PushProgress
from podsync.sync.job import JobRunner
from tests.support.feeds import items, rss
from tests.support.hive import TRUSTED, Hive, Node, ping
from tests.support.hosts import Reply, feed_reply
from tests.support.queue import take_jobs
from tests.support.services import start_redis
from tests.support.spies import examined, mongo_commands
from tests.support.system import wait_for

LIVE = (
    '<podcast:liveItem status="live" start="2027-01-01T10:00:00Z"><title>On air</title><guid>s1</guid>'
    '<enclosure url="https://media.example/live" type="audio/mpeg"/></podcast:liveItem>'
)


@pytest.fixture
def hive():
    return Hive()


@pytest.fixture
def nodes(system, hive, host, new_host):
    nodes = [Node(hive, new_host()) for _ in range(2)]
    system.configure(podping_nodes=",".join(node.url for node in nodes), cadence="adaptive")
    return nodes


@pytest.fixture
def start(system, nodes):
    def start():
        return catch_up(stack.enter_context(closing(Follower(system.services, threading.Event()))))

    with ExitStack() as stack:
        yield start


def catch_up(follower):
    while not follower.step():
        pass
    return follower


def fetches(system):
    return [job.lease.podcast_id for job in take_jobs(system)]


def run_jobs(system):
    return [JobRunner(system.syncer).run(job.lease, job.interval, urgent=True) for job in take_jobs(system)]


def synced(system, host):
    podcast = system.add(host.feed(rss(items(1))))
    system.sync()
    return podcast


def matches(system, *urls):
    return set(effects.match(system.services, [Ping(url, "update", "podcast", 1, EPOCH) for url in urls]))


def test_a_trusted_ping_has_its_podcast_fetched_first(system, host, hive, start):
    podcast, follower = synced(system, host), start()
    hive.add_block(ping(host.url(), account="stranger"))
    catch_up(follower)
    assert fetches(system) == []
    hive.add_block(ping("https://unknown.example/", host.url(), medium="music"))
    catch_up(follower)
    assert [(job.lease.podcast_id, job.priority) for job in take_jobs(system)] == [(podcast, URGENT)]
    noted = system.podcast(podcast)["last_ping"]
    assert (noted["reason"], noted["medium"]) == ("update", "music")


def test_urls_match_as_they_vary(system):
    moved, other = system.add("https://old.example/feed", "https://bücher.example/café")
    change_url(system.services, system.podcast(moved), "https://new.example/feed")
    insert = system.services.podcasts.insert_one
    twin = insert({"feed_url": "https://new.example/feed", "same_as": moved}).inserted_id
    insert({"_id": "own", "feed_url": "http://app.example/rss/?id=1"})
    system.add("https://paused.example/", paused=True)
    assert matches(system, "http://OLD.example:80/feed/") == {moved, twin}
    assert matches(system, "https://new.example/feed") == {moved, twin}
    assert matches(system, "https://xn--bcher-kva.example/caf%C3%A9") == {other}
    assert matches(system, "http://bücher.example/café") == {other}
    assert matches(system, "https://app.example/rss?id=1") == {"own"}
    assert matches(system, "https://app.example/rss?id=2", "https://paused.example/") == set()


def test_unknown_feeds_cost_one_indexed_query_a_batch(system, hive, start):
    system.add(*(f"https://held.example/{number}" for number in range(200)))
    follower = start()
    for block in range(20):
        hive.add_block(ping(*(f"https://unknown.example/{block}/{number}" for number in range(10))))
    with mongo_commands() as commands:
        catch_up(follower)
    [query] = [command for name, command in commands if command[name] == "podcasts"]
    _, documents, plan = examined(system.services.db, query)
    assert (len(commands), documents, "COLLSCAN" in plan) == (2, 0, False)


def test_a_ping_during_a_sync_causes_one_more(system, host, hive, start):
    podcast, follower = synced(system, host), start()

    def publish_meanwhile(seen):
        host.feed(rss(items(2)))
        hive.add_block(ping(host.url()))
        catch_up(follower)
        return feed_reply(rss(items(1)))(seen)

    host.route("/feed", publish_meanwhile)
    system.sync()
    assert len(run_jobs(system)) == 1
    assert (len(system.episodes(podcast)), fetches(system)) == (2, [])


def test_a_flood_causes_few_syncs_and_a_restart_keeps_its_last_ping(system, host, hive, start):
    system.configure(dispatch_seconds=3000)
    podcast, follower, syncs = synced(system, host), start(), 0
    for _ in range(10):
        hive.add_block(*[ping(host.url())] * 5)
        catch_up(follower)
        syncs += len(run_jobs(system))
    assert syncs == 1
    start()
    assert fetches(system) == [podcast]


def test_a_held_back_ping_passes_without_another_block(system, host, hive, start):
    system.configure(dispatch_seconds=9)
    podcast, follower = synced(system, host), start()
    for listed in (2, 3):
        host.feed(rss(items(listed)))
        hive.add_block(ping(host.url()))
        wait_for(lambda: catch_up(follower) and run_jobs(system))
    assert len(system.episodes(podcast)) == 3


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_restart_resumes_where_it_stopped(system, hive, nodes, start, has_ranges):
    nodes[0].refuses = set() if has_ranges else {"block_api.get_block_range"}
    urls = [f"https://show.example/{number}" for number in range(3)]
    podcasts = system.add(*urls)
    hive.add_block(ping(urls[0]))
    start()
    assert fetches(system) == podcasts[:1]
    hive.add_block(ping(urls[1]))
    hive.head += 55
    hive.add_block(ping(urls[2]))
    nodes[0].calls.clear()
    start()
    assert fetches(system) == podcasts[1:]
    assert nodes[0].calls.count("block_api.get_block_range") == (2 if has_ranges else 1)
    assert nodes[1].calls == []


def test_a_long_stop_skips_what_polling_has_covered(system, hive, start):
    follower = start()
    hive.head += 10 * MOST_BEHIND
    follower.step()
    position = system.services.collection(PushProgress).find_one(OURS)["position"]
    assert hive.head - MOST_BEHIND <= position < hive.head - MOST_BEHIND + 100


@pytest.mark.parametrize("fault", ["down", "error", "html", "shape", "redirect", "stuck"])
def test_another_node_takes_over(system, host, hive, nodes, start, fault):
    system.configure(dispatch_seconds=0.4 if fault == "stuck" else 60, allowed_networks=None)
    podcast, follower, first = system.add("https://show.example/"), start(), nodes[0]
    replies = {
        "html": Reply(200, b"<html>"),
        "shape": Reply(200, b'{"result": []}'),
        "redirect": Reply(307, headers={"Location": host.url()}),
    }
    if fault == "down":
        first.host.stop()
    elif fault == "error":
        first.refuses = {"condenser_api.get_block"}
    elif fault == "stuck":
        first.stuck_at = hive.head
    else:
        first.host.route("/", replies[fault])
    hive.add_block(ping("https://show.example/"))
    wait_for(lambda: catch_up(follower) and system.podcast(podcast).get("last_ping"))
    assert "condenser_api.get_block" in nodes[1].calls
    assert host.seen == []


def test_no_block_is_read_before_the_trusted_accounts_are_known(system, hive, nodes, start):
    podcast = system.add("https://show.example/")
    hive.followed = [f"account{number}" for number in range(1200)] + [TRUSTED]
    for node in nodes:
        node.refuses = {"condenser_api.get_following"}
    follower = start()
    hive.add_block(ping("https://show.example/"))
    catch_up(follower)
    assert "condenser_api.get_block" not in nodes[0].calls + nodes[1].calls
    hive.add_block()
    nodes[1].refuses = set()
    catch_up(follower)
    assert fetches(system) == [podcast]


def test_the_stored_accounts_serve_while_nodes_give_none(system, hive, start):
    podcast = system.add("https://show.example/")
    start()
    hive.followed = []
    hive.add_block(ping("https://show.example/"))
    start()
    assert fetches(system) == [podcast]


def test_a_live_ping_is_announced_once(system, host, hive, start):
    podcast, follower = synced(system, host), start()
    host.feed(rss(items(1), channel=LIVE))
    hive.add_block(ping(host.url(), reason="live"), ping(host.url(), reason="live"))
    catch_up(follower)
    assert [(event["type"], event["podcast_id"]) for event in system.events()] == [("podcast.live", podcast)]
    run_jobs(system)
    assert system.podcast(podcast)["live_items"][0]["status"] == "live"
    assert len(system.events()) == 1


def test_a_stream_that_a_sync_announced_is_not_announced_again(system, host, hive, start):
    _, follower = synced(system, host), start()
    host.feed(rss(items(1), channel=LIVE))
    system.sync()
    hive.add_block(ping(host.url(), reason="live"))
    catch_up(follower)
    assert [event["title"] for event in system.events()] == ["On air"]


def test_each_stream_is_announced_and_replayed_blocks_repeat_none(system, host, hive, start):
    synced(system, host)
    follower, before = start(), hive.head
    for minutes, reason in [(200, "live"), (30, "live"), (29, "live"), (20, "liveEnd"), (10, "live")]:
        hive.add_block(ping(host.url(), reason=reason), at=clock.after(clock.now(), -60 * minutes))
    catch_up(follower)
    assert len(events := system.events()) == 2
    system.services.collection(PushProgress).update_one(OURS, {"$set": {"position": before}})
    start()
    assert system.events() == events


def test_when_pings_stop_the_cadence_returns(system, host, hive, start):
    podcast, follower = synced(system, host), start()
    host.feed(rss(items(2)))
    hive.add_block(ping(host.url()))
    catch_up(follower)
    run_jobs(system)
    assert "push" in system.podcast(podcast)["episode_sync_reason"]
    host.feed(rss(items(3)))
    system.sync()
    assert len(system.episodes(podcast)) == 3
    assert "push" not in system.podcast(podcast)["episode_sync_reason"]


def test_with_redis_down_a_pinged_podcast_is_first_in_line(system, hive, start, tmp_path):
    podcast = system.add("https://show.example/", next_episode_sync_at=clock.after(clock.now(), 3600))
    with start_redis(tmp_path / "redis") as redis:
        system.configure(redis_url=redis.database_url(0))
        follower = start()
    hive.add_block(ping("https://show.example/"))
    catch_up(follower)
    assert system.podcast(podcast)["next_episode_sync_at"] <= clock.now()


@pytest.mark.parametrize("step", range(1, 9))
def test_a_block_is_read_again_after_mongodb_failed_on_it(system, host, hive, start, monkeypatch, step):
    podcast, follower, sent = synced(system, host), start(), count(1)
    hive.add_block(ping(host.url(), reason="live"))

    def failing(method):
        def call(*args, **options):
            if next(sent) == step:
                raise AutoReconnect
            return method(*args, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("update_one", "update_many", "bulk_write", "insert_many"):
            patch.setattr(Collection, name, failing(getattr(Collection, name)))
        follower.step()
    assert next(sent) > step
    catch_up(follower)
    assert run_jobs(system)
    assert [(event["type"], event["podcast_id"]) for event in system.events()] == [("podcast.live", podcast)]
