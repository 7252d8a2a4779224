"""Real services for the tests: one MongoDB a run, one Redis a process, and an emptied database a test."""

import os
import shutil
import tempfile
from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings
from pymongo import MongoClient

from podsync.ids import new_token
from podsync.limits.shared import SINCE_KEY
from podsync.store.documents import DOCUMENTS
from tests.support import spies  # noqa: F401 (it must be listening before any client is made)
from tests.support.hosts import Host
from tests.support.services import start_mongo, start_redis
from tests.support.system import System

pytest_plugins = ["tests.support.shows"]

MONGO_VARIABLE = "TEST_MONGO_URL"  # a running server to use instead of starting one

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


def _start_mongo(config):
    folder = tempfile.mkdtemp(prefix="podsync-mongo-")
    config.add_cleanup(lambda: shutil.rmtree(folder))
    server = start_mongo(folder)
    config.add_cleanup(server.kill)
    os.environ[MONGO_VARIABLE] = server.url


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config):
    if MONGO_VARIABLE not in os.environ:
        _start_mongo(config)


@pytest.fixture(scope="session")
def new_database(pytestconfig):
    """Gives the URL of a database that does not exist yet, and is dropped at the end."""
    if MONGO_VARIABLE not in os.environ:
        _start_mongo(pytestconfig)
    server, names = os.environ[MONGO_VARIABLE].rstrip("/"), []

    def new():
        names.append(f"test_{new_token()[:12]}")
        return f"{server}/{names[-1]}"

    yield new
    with MongoClient(server) as client:
        for name in names:
            client.drop_database(name)


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with start_redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="session")
def migrated_database(new_database, redis_server, tmp_path_factory):
    url = new_database()
    with closing(System(url, redis_server.database_url(0), tmp_path_factory.mktemp("migrate"))) as system:
        system.migrate()
    return url


def _system(mongo_url, redis_server, folder):
    system = System(mongo_url, redis_server.database_url(0), folder)
    system.services.redis.flushall()
    system.services.redis.set(SINCE_KEY, 1)  # as on a Redis that has been up for a while
    return closing(system)


@pytest.fixture
def system(migrated_database, redis_server, tmp_path):
    """An empty, migrated podsync. Building indexes is slow, so the database is reused."""
    with _system(migrated_database, redis_server, tmp_path) as system:
        for document in DOCUMENTS:
            system.services.collection(document).delete_many({})
        yield system


@pytest.fixture
def unmigrated(new_database, redis_server, tmp_path):
    with _system(new_database(), redis_server, tmp_path) as system:
        yield system


@pytest.fixture
def new_host():
    """Each call starts a server at another loopback address."""
    hosts = []

    def new(**options):
        hosts.append(Host(**{"address": f"127.0.0.{len(hosts) + 1}"} | options))
        return hosts[-1]

    yield new
    for host in hosts:
        host.stop()


@pytest.fixture
def host(new_host):
    return new_host()
