"""The probe of workers, beat and the Podping listener, on processes that are stuck in earnest."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from celery import Celery

from podsync import jobs
from podsync.dispatch.on_demand import sync_soon
from podsync.liveness import Pulse
from podsync.settings import Settings
from tests.deploy.tools import DOCKER
from tests.support.feeds import items, rss
from tests.support.system import wait_for

HANG = Path(__file__).with_name("hang")


def passes(path):
    environment = {"PATH": os.environ["PATH"], "PODSYNC_LIVENESS_FILE": str(path)}
    return subprocess.run([DOCKER / "podsync-alive"], env=environment, capture_output=True).returncode == 0


@pytest.mark.parametrize(("good_for", "expected"), [(60, True), (-2, False)])
def test_the_probe_keeps_to_the_deadline(tmp_path, good_for, expected):
    assert not passes(tmp_path / "alive")
    Pulse(Settings(liveness_file=tmp_path / "alive"), good_for).renew()
    assert passes(tmp_path / "alive") == expected


def test_a_file_that_cannot_be_written_is_logged(tmp_path, caplog):
    Pulse(Settings(liveness_file=tmp_path / "missing" / "alive"), 60).renew()
    assert caplog.messages == ["liveness_file_unwritable"]


def test_each_way_of_being_stuck_fails_the_probe_and_idleness_does_not(system, host, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(HANG))
    (logins := tmp_path / "logins.json").write_text("{}")
    system.configure(dispatch_seconds=0.5, lease_seconds=2, dispatch_enabled=False)
    commands = {
        "idle": ["runworker", "--queue=dispatch"],
        "hung worker": ["runworker", "--queue=backfill"],
        "no consumer": ["runworker", "--queue=push"],
        "endless job": ["runworker", "--queue=feeds"],
        "hung beat": ["runbeat"],
        "hung listener": ["runpodping"],
    }
    started = {
        name: system.spawn(*command, liveness_file=tmp_path / name, credentials_file=logins)
        for name, command in commands.items()
    }
    for name, command in commands.items():
        if command[0] == "runworker":
            started[name].wait_for_output(" ready.")
    podcast = system.add(host.feed(rss(items(1))))
    _sync_by_worker(system, podcast)
    wait_for(lambda: system.episodes(podcast))
    wait_for(lambda: all(passes(tmp_path / name) for name in started), what="healthy probes")

    for name in ("hung worker", "hung beat", "hung listener"):
        started[name].send_signal(signal.SIGUSR2)
    _cancel_consumer(system, "push")
    started["no consumer"].wait_for_output("Canceling queue push")  # the reply may have been another's
    system.services.jobs.send([jobs.Job(jobs.WEBHOOKS)])
    logins.unlink()
    os.mkfifo(logins)  # reading it never ends, as on a volume that hangs
    _sync_by_worker(system, podcast)

    stuck = started.keys() - {"idle"}
    wait_for(lambda: not any(passes(tmp_path / name) for name in stuck), what="failing probes")
    assert [name for name, process in started.items() if process.poll() is not None] == []
    wait_for(lambda: passes(tmp_path / "idle"))

    started["idle"].freeze()
    wait_for(lambda: not passes(tmp_path / "idle"), what="a frozen worker's probe to fail")
    started["idle"].resume()
    wait_for(lambda: passes(tmp_path / "idle"), what="a resumed worker's probe to pass")


def _sync_by_worker(system, podcast):
    wait_for(lambda: not system.podcast(podcast).get("episode_sync_lease_token"))
    sync_soon(system.services, [podcast])


def _cancel_consumer(system, queue):
    with Celery(broker=jobs.broker_url(system.services.settings), set_as_current=False) as app:
        app.conf.broker_transport_options = dict(jobs.TRANSPORT_OPTIONS)
        assert app.control.cancel_consumer(queue, reply=True, timeout=30, limit=1)
