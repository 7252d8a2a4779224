"""The server, a worker and `runpodping` together, with dispatch off and no beat."""

import json

from podsync.catalogue.editing import remove_podcast
from podsync.events.reading import read_events
from tests.events.support import App
from tests.push.support import serve
from tests.support.feeds import item, items, rss
from tests.support.hive import Hive, Node, ping
from tests.support.hub import Hub
from tests.support.services import start_mongo
from tests.support.system import wait_for


def test_a_push_and_a_ping_reach_the_app(system, host, new_host):
    hive, hub, app = Hive(), Hub(new_host()), App(system, new_host())
    node = Node(hive, new_host())
    system.configure(dispatch_enabled=False, podping_nodes=node.url, api_token="a" * 32, admin_token="b" * 32)
    follower, server = system.spawn("runpodping"), serve(system)
    worker = system.worker()
    url = host.feed(rss(items(1), channel=hub.links()), "/feed?token=hidden")
    podcast = system.add(url)
    system.sync()
    wait_for(lambda: hub.asked)
    assert hub.last.push(rss([item(1, extra=f"<description>{'long ' * 20_000}</description>")])) == 202
    follower.wait_for_output("podping_trusts")
    host.feed(rss(items(3), channel=hub.links()), "/feed?token=hidden")
    hive.add_block(ping(url))
    wait_for(lambda: any(event["title"] == "Episode 2" for event in app.taken))
    added = [event["title"] for event in app.taken if event["type"] == "episode.added"]
    assert added == ["Episode 1", "Episode 2"]

    remove_podcast(system.services, podcast)
    wait_for(lambda: hub.last.mode == "unsubscribe")

    node.host.delay, asked = 60, len(node.host.seen)
    wait_for(lambda: len(node.host.seen) > asked)
    follower.terminate()
    assert follower.wait(10) == 0
    assert json.loads(follower.output.splitlines()[-1])["event"] == "podping_stopped"
    logs = follower.output + server.output + worker.output
    for secret in ("hidden", hub.asked[0].secret, hub.asked[0].callback.rpartition("/")[2]):
        assert secret not in logs


def test_runpodping_outlives_a_killed_replica_set_and_its_events_can_be_read(system, host, tmp_path):
    hive, url = Hive(), "https://show.example/feed"
    with start_mongo(tmp_path / "mongo", replica_set=True) as mongo:
        database = mongo.database_url("podsync")
        impatient = f"{database}{'&' if '?' in database else '?'}serverSelectionTimeoutMS=1000"
        system.configure(mongo_url=database, podping_nodes=Node(hive, host).url).migrate()
        podcast = system.add(url)
        follower = system.spawn("runpodping", mongo_url=impatient).wait_for_output("podping_trusts")
        mongo.kill()
        hive.add_block(ping(url, reason="live"))
        follower.wait_for_output("podping_store_failed")
        mongo.start()
        follower.wait_for_output('"podcasts": 1')
        [event] = wait_for(lambda: read_events(system.services, None, 10)[0])
        assert (event["type"], event["podcast_id"]) == ("podcast.live", str(podcast))
        system.close()
