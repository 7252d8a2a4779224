"""The manifests' own commands, environments and probes, on services that are set up as in production."""

import json
import time
from contextlib import closing

import pytest
import requests
from pymongo import MongoClient

from podsync.ids import new_token
from podsync.stack.processes import reserve_port
from tests.deploy.containers import Running, compose_containers, kubernetes_containers, stop_within_grace
from tests.deploy.tools import run_tool
from tests.support.feeds import items, rss
from tests.support.hive import Hive, Node
from tests.support.hosts import Reply
from tests.support.proxy import Relay
from tests.support.services import start_mongo, start_redis
from tests.support.system import NOWHERE, System, frozen, wait_for

TOKENS = {"PODSYNC_API_TOKEN": new_token(), "PODSYNC_ADMIN_TOKEN": new_token()}
ON_LOOPBACK = {
    "PODSYNC_ALLOWED_NETWORKS": "127.0.0.1/32",
    "PODSYNC_PODCAST_INDEX_URL": NOWHERE,
    "PODSYNC_PODPING_NODES": NOWHERE,
    "PODSYNC_DISPATCH_SECONDS": "1",
}


@pytest.fixture(scope="module")
def mongo(tmp_path_factory):
    server = start_mongo(tmp_path_factory.mktemp("mongo"), auth=True, replica_set=True)
    yield server
    server.kill()


@pytest.fixture
def redis(tmp_path):
    with start_redis(tmp_path / "redis", auth=True, tls=True) as server:
        yield server


@pytest.fixture
def proxy():
    with Relay() as relay:
        yield relay


def url_of_least_privilege(mongo, database):
    password = new_token()
    with MongoClient(mongo.database_url(database)) as client:
        client[database].command("createUser", "app", pwd=password, roles=["readWrite"])
    return f"mongodb://app:{password}@127.0.0.1:{mongo.port}/{database}?replicaSet=podsync"


def start_all(system, containers, replace={}):  # noqa: B006 (never changed)
    Running(system, containers.pop("migrate"), replace).finish()
    running = {name: Running(system, container, replace) for name, container in containers.items()}
    return {name: each.wait_until_well() for name, each in running.items()}


def call(server, method, path, **options):
    headers = {"Authorization": f"Bearer {TOKENS['PODSYNC_ADMIN_TOKEN']}"}
    response = requests.request(method, server.url(path), headers=headers, timeout=20, **options)
    assert response.ok, response.text
    return response.json()


def add(server, url):
    return call(server, "POST", "/podcasts", json={"feed_url": url})["id"]


def wait_for_episodes(server, podcast, count):
    wait_for(lambda: len(call(server, "GET", f"/podcasts/{podcast}/episodes")["episodes"]) == count)


def test_kubernetes(mongo, redis, proxy, new_host, tmp_path):
    host, closed_host, node = new_host(), new_host(), Node(Hive(), new_host(address="127.0.0.1"))
    url = host.feed(rss(items(2)))
    mongo_url = url_of_least_privilege(mongo, "cluster")
    redis_url = f"{redis.url.partition('?')[0]}?ssl_ca_certs=/etc/podsync/certificates/redis.pem"
    settings = {
        "PODSYNC_MONGO_URL": mongo_url,
        "PODSYNC_REDIS_URL": redis_url,
        "PODSYNC_PROXY_URL": f"http://127.0.0.1:{proxy.port}",
        "PODSYNC_PODPING_NODES": node.url,
    }
    secrets = {
        "podsync": ON_LOOPBACK | settings,
        "podsync-tokens": TOKENS,
        "podsync-credentials": {"credentials.json": json.dumps({url: {"token": "paid"}})},
        "podsync-certificates": {"redis.pem": redis.tls.authority.read_text()},
    }
    with closing(System(mongo_url, redis.url, tmp_path)) as system:
        pods = start_all(system, kubernetes_containers(secrets))
        server = pods["server"]

        podcast = add(server, url)
        add(server, closed_url := closed_host.feed(rss(items(1))))
        wait_for_episodes(server, podcast, 2)
        assert host.seen[0].headers["Authorization"] == "Bearer paid"
        wait_for(lambda: "blocked_url" in str(system.services.podcasts.find_one({"feed_url": closed_url})))
        tunnels = {head.split()[1] for head in proxy.heads}
        assert tunnels == {f"127.0.0.1:{host.port}", f"127.0.0.1:{node.host.port}"}
        assert closed_host.seen == []
        metrics = requests.get(server.url("/metrics"), timeout=20).text
        assert 'podsync_queue_age_seconds{queue="feeds"}' in metrics

        _check_an_outage_restarts_nothing(mongo, redis, pods)
        host.feed(rss(items(3)))
        call(server, "POST", f"/admin/podcasts/{podcast}/sync")
        wait_for_episodes(server, podcast, 3)

        add(server, host.route("/slow", lambda _: time.sleep(120) or Reply()))
        wait_for(lambda: host.requests("/slow"))
        running = {"feed_url": host.url("/slow"), "episode_sync_lease_state": "running"}
        assert system.services.podcasts.find_one(running)
        stop_within_grace(pods.values())
        assert not system.services.podcasts.find_one(running)
        for pod in pods.values():
            assert pod.files_outside_tmp() == set()
            for secret in (redis.password, mongo_url.split(":")[2].split("@")[0], *TOKENS.values()):
                assert secret not in pod.process.output


def _check_an_outage_restarts_nothing(mongo, redis, pods):
    redis.kill()
    with frozen(mongo):
        assert not pods["server"].passes("readinessProbe")
        _wait_for_renewals(pods)
        wait_for(lambda: all(pod.passes("livenessProbe") for pod in pods.values()))
    redis.start()
    _wait_for_renewals(pods)
    for pod in pods.values():
        pod.wait_until_well()


def _wait_for_renewals(pods):
    """Two each, since the first may be owed to the state before."""
    on_celery = [pods[name] for name in ("feeds", "dispatch", "backfill", "beat")]
    for _ in range(2):
        before = {pod: pod.deadline() for pod in on_celery}
        wait_for(lambda before=before: all(pod.deadline() > old for pod, old in before.items()), 60)


def test_compose_and_a_restore_of_its_backup(mongo, host, tmp_path):
    variables = TOKENS | ON_LOOPBACK | {"MONGO_PASSWORD": mongo.password, "REDIS_PASSWORD": new_token()}
    containers = compose_containers(tmp_path, variables)
    del containers["mongo"]  # its image's entry point makes the user, as our fixture has
    port = reserve_port(host)
    addresses = {
        "mongo:27017": f"127.0.0.1:{mongo.port}",
        "redis:6379": f"127.0.0.1:{port}",
        "port 6379": f"port {port}\nbind 127.0.0.1",
        "-p 6379": f"-p {port}",
    }
    redis_url = f"redis://:{variables['REDIS_PASSWORD']}@127.0.0.1:{port}/0"
    with closing(System(mongo.database_url("podsync"), redis_url, tmp_path)) as system:
        Running(system, containers.pop("redis"), addresses).wait_until_well()
        running = start_all(system, containers, addresses)
        wait_for_episodes(running["server"], add(running["server"], host.feed(rss(items(2)))), 2)
        stop_within_grace(running.values())
        _check_a_restore(system, host, tmp_path / "podsync.archive")


def _check_a_restore(system, host, archive):
    podcast, where = system.services.podcasts.find_one()["_id"], f"--uri={system.services.settings.mongo_url}"
    kept = [episode["_id"] for episode in system.episodes(podcast)]
    run_tool("mongodump", where, f"--archive={archive}", "--gzip")
    host.feed(rss(items(3)))
    system.sync(podcast)

    run_tool("mongorestore", where, f"--archive={archive}", "--gzip", "--drop")
    system.services.redis.flushdb()
    assert len(system.episodes(podcast)) == 2
    system.run("check")
    system.sync(podcast)
    *restored, found_again = system.episodes(podcast)
    assert [episode["_id"] for episode in restored] == kept
    assert [event["episode_id"] for event in system.events(type="episode.added")] == [found_again["_id"]]
