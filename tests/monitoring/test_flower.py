import re
import socket
import subprocess
import sys
from contextlib import suppress

import requests

from podsync import jobs
from podsync.stack.processes import free_port
from tests.support.browser import browser, page  # noqa: F401
from tests.support.hosts import Reply
from tests.support.services import start_redis
from tests.support.system import ROOT, Process, wait_for

TOKEN = "an-admin-token:with,odd-märks"
LOGIN = ("anyone", TOKEN.encode())


def get(url, **options):
    return requests.get(url, timeout=20, **options)


def serving(flower, base):
    def answers():
        assert flower.poll() is None, flower.output
        with suppress(requests.ConnectionError):
            return get(f"{base}/healthcheck").ok

    wait_for(answers, what="Flower")
    return base


def test_queue_age_rises_without_workers_and_falls_with_one(system, host, page):  # noqa: F811
    port = free_port(0)
    base = serving(system.spawn("runflower", "--port", port), f"http://127.0.0.1:{port}")
    system.services.jobs.send([jobs.Job(jobs.SYNC, ("no-podcast", "no-lease", 60))] * 3)

    def feeds_row():
        page.goto(f"{base}/broker")
        return [float(text) for text in page.locator("#feeds td").all_inner_texts()[1:]]

    page.goto(base)
    page.get_by_role("link", name="Broker").click()
    assert page.locator("#queue-table td:first-child").all_inner_texts() == jobs.QUEUES
    length, age, workers = feeds_row()
    assert (length, workers) == (3, 0)
    wait_for(lambda: feeds_row()[1] > age + 0.2, what="a rising age")
    assert (
        float(re.search(r'podsync_queue_age_seconds{queue="feeds"} (.*)', get(f"{base}/metrics").text)[1])
        > age
    )

    system.worker("--queue", "feeds")
    wait_for(lambda: feeds_row() == [0, 0, 1], what="an empty queue with a worker")
    assert page.problems == []

    form = f'<form method="post" action="{base}/api/task/revoke/none"><button>Go</button></form>'
    page.goto(host.route("/page", Reply(body=form.encode(), headers={"Content-Type": "text/html"})))
    with page.expect_response(f"{base}/api/task/revoke/none") as response:
        page.click("button")
    assert response.value.status == 403
    assert get(f"{base}/broker", headers={"Host": f"rebound.test:{port}"}).status_code == 403
    with socket.socket() as other_address:
        other_address.bind(("127.0.0.2", port))  # taken, if Flower listened on every address


def test_plain_celery_flower_asks_for_the_token_and_shows_no_secret(system, tmp_path):
    with start_redis(tmp_path / "redis", auth=True) as redis:
        system.configure(redis_url=redis.database_url(0), admin_token=TOKEN)
        password, port = re.search(r":([^:/]+)@", redis.url)[1], free_port(0)
        command = [
            sys.executable,
            "-m",
            "celery",
            "-A",
            "tasks",
            "flower",
            f"--port={port}",
            "--url-prefix=f",
        ]
        flower = Process(command, tmp_path / "flower.log", env=system.environment(), cwd=ROOT)
        system.processes.append(flower)
        system.worker()
        base = serving(flower, f"http://127.0.0.1:{port}/f")

        def worker_names():
            return list(get(f"{base}/api/workers?refresh=1", auth=LOGIN).json())

        worker = wait_for(worker_names, what="the worker")[0]
        for path in ("/", "/broker", "/metrics", "/api/workers", f"/worker/{worker}"):
            assert [get(base + path, auth=wrong).status_code for wrong in (None, ("a", "b"))] == [401, 401]
            shown = wait_for(lambda: get(base + path, auth=LOGIN), what=path).text  # noqa: B023
            assert password not in shown and TOKEN not in shown
        bearer = {"Authorization": f"Bearer {TOKEN}".encode()}
        assert 'podsync_queue_length{queue="push"} 0' in get(f"{base}/metrics", headers=bearer).text
        assert get(f"{base}/", auth=LOGIN, headers={"Origin": "http://other.test"}).status_code == 403
        revoked = requests.post(f"{base}/api/task/revoke/none", auth=LOGIN, timeout=20)
        assert revoked.status_code == 403
    assert "Redis is not reachable" in get(f"{base}/broker", auth=LOGIN).text
    assert password not in flower.output


def test_another_address_needs_the_token(system):
    refused = system.run("runflower", "--address", "0.0.0.0", "--port", 0, expect=2)
    assert "PODSYNC_ADMIN_TOKEN" in refused.stderr


def test_workers_import_neither_the_extension_nor_sentry(system):
    code = "import sys, tasks; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], env=system.environment(), capture_output=True, text=True
    )
    modules = set(done.stdout.split())
    assert "podsync.monitoring.sampler" in modules
    assert not modules & {"podsync.monitoring.flower", "tornado", "prometheus_client", "sentry_sdk"}


def test_a_taken_port_gets_one_clear_line(system, host):
    assert "cannot listen on port" in system.run("runflower", "--port", host.port, expect=1).stderr
