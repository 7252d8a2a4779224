"""The server, a worker and `runpodping` together, with dispatch off and no beat."""

import json

from podsync.catalogue.editing import remove_podcast
from tests.events.support import App
from tests.push.support import serve
from tests.support.feeds import item, items, rss
from tests.support.hive import Hive, Node, ping
from tests.support.hub import Hub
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
