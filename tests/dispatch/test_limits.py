"""The shared limits, with a gate standing for each worker."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from podsync.fetch import Request
from podsync.limits import DeferredError, Pace, StoppedError
from podsync.sync.syncer import Syncer
from tests.support.hosts import Reply, most_at_once
from tests.support.system import wait_for


@pytest.fixture
def held(host):
    """Requests to /held stay open until the event is set."""
    release = threading.Event()
    host.route("/held", lambda _: release.wait(60) and Reply(200))
    yield release
    release.set()


def get(syncer, url, **options):
    with syncer.visit(**options) as visit:
        return syncer.fetcher.fetch(Request(url), visit).status


def test_the_host_limit_holds_through_a_flush(system, host, held):
    with closing(Syncer(system.services)) as other, ThreadPoolExecutor(8) as pool:
        first = [pool.submit(get, system.syncer, host.url("/held")) for _ in range(4)]
        wait_for(lambda: len(host.seen) == 4)
        system.services.redis.flushall()
        second = [pool.submit(get, other, host.url("/held")) for _ in range(4)]
        time.sleep(1)
        held.set()
        assert [future.result() for future in first + second] == [200] * 8
    assert most_at_once(host.seen) == 4


def test_an_urgent_job_overtakes_those_already_waiting_in_a_worker(system, host):
    pace, syncer = Pace("test", 240), system.syncer
    host.route("/feed", Reply(200))
    with ThreadPoolExecutor(9) as pool:
        for _ in range(8):
            pool.submit(get, syncer, host.url(), pace=pace)
        wait_for(lambda: host.seen)
        before = len(host.seen)
        pool.submit(get, syncer, host.url("/feed?urgent"), pace=pace, urgent=True)
    assert [seen.path for seen in host.seen].index("/feed?urgent") <= before + 2


def test_a_worker_does_not_wait_long_for_a_full_host(system, host, held):
    system.configure(lease_seconds=6, host_concurrency=1)
    with closing(Syncer(system.services, slots=10)) as worker, ThreadPoolExecutor(1) as pool:
        pool.submit(get, worker, host.url("/held"))
        wait_for(lambda: host.seen)
        with pytest.raises(DeferredError, match="as many requests"):
            get(worker, host.url("/held"))
        held.set()


def test_stopping_ends_requests_and_waits(system, host, held):
    syncer = system.configure(host_concurrency=1).syncer
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(get, syncer, host.url("/held")) for _ in range(2)]
        wait_for(lambda: host.seen)
        syncer.gate.stop()
    assert [type(future.exception()) for future in futures] == [StoppedError] * 2
    assert system.services.redis.keys("podsync:host:*") == []
