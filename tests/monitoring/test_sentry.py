import gzip
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podsync import jobs
from podsync.monitoring.redaction import Redactor
from podsync.settings import Settings
from tests.monitoring.support import ago, favorite, insert, stored_samples
from tests.support.feeds import items, rss
from tests.support.hosts import Reply
from tests.support.system import wait_for


class Sentry:
    """A stand-in that keeps what it is sent."""

    def __init__(self, host):
        self.dsn = host.url("/1").replace("://", "://publickey@")
        self._host = host
        host.route("/api/1/envelope/", Reply(body=b"{}"))

    @property
    def text(self):
        return "\n".join(gzip.decompress(seen.body).decode() for seen in self._host.seen)

    def items(self, kind):
        lines = [json.loads(line) for line in self.text.splitlines() if line]
        return [
            lines[at + 1] for at, line in enumerate(lines) if line.get("type") == kind and "length" in line
        ]


@pytest.fixture
def sentry(system, new_host):
    stand_in = Sentry(new_host())
    system.configure(sentry_dsn=stand_in.dsn)
    return stand_in


def test_a_worker_reports_bugs_alerts_and_check_ins_but_no_feed_and_no_secret(system, sentry, host, tmp_path):
    private = host.feed(rss(items(2)), "/SECRET-path?k=SECRET-query")
    logins = tmp_path / "logins.json"
    logins.write_text(json.dumps({private: {"username": "me", "password": "SECRET-password"}}))
    system.configure(credentials_file=logins, admin_token="SECRET-admin-token", dispatch_seconds=1)
    tripping, broken = system.add(private, host.route("/broken", Reply(500)))
    system.update(tripping, revision=private)  # not a number, so the sync raises
    insert(system, favorite(5000, feed_url=host.url(), episode_sync_lease_until=ago(-9000)))
    system.beat()
    system.worker()
    system.services.jobs.send([jobs.Job(jobs.SYNC, (private, "SECRET-lease"))])

    wait_for(lambda: system.podcast(broken).get("episode_sync_error"), what="the broken feed's check")
    wait_for(lambda: len(stored_samples(system)) > 2 and len(sentry.items("event")) >= 3, what="events")
    events = sentry.items("event")
    assert [event["tags"]["alert"] for event in events if "message" in event].count("late_favorites") == 1
    errors = {event["logger"]: event for event in events if "exception" in event}
    assert len(errors) == 2 and errors["celery.app.trace"]["exception"]["values"][0]["type"] == "TypeError"
    assert errors["podsync.sync.syncer"]["extra"] == {"podcast_id": str(tripping)}
    assert {check["monitor_slug"] for check in sentry.items("check_in")} == {"podsync-dispatcher"}
    assert "SECRET" not in sentry.text and str(broken) not in sentry.text
    assert host.requests("/SECRET-path")[0].headers["Authorization"]
    assert not any(seen.headers[name] for seen in host.seen for name in ("sentry-trace", "baggage"))


def test_crashes_of_a_thread_and_of_the_process_are_reported_without_their_secrets(system, sentry, tmp_path):
    logins = tmp_path / "logins.json"
    logins.write_text(json.dumps({"https://a.example/feed": "me:SECRET-password"}))
    code = """
import sys, threading
from podsync.monitoring.sentry import init_sentry
from podsync.settings import load_settings
init_sentry(load_settings())
thread = threading.Thread(target=int, args=[sys.argv[1]])
thread.start()
thread.join()
raise KeyError(sys.argv[2])
"""
    command = [sys.executable, "-c", code, "https://me:SECRET@a.example/SECRET", "SECRET-password"]
    subprocess.run(command, env=system.environment(credentials_file=logins), capture_output=True)
    reported = [event["exception"]["values"][0] for event in sentry.items("event")]
    assert [error["type"] for error in reported] == ["ValueError", "KeyError"]
    assert "https://a.example" in reported[0]["value"] and "SECRET" not in sentry.text


def test_a_worker_refuses_a_dsn_without_a_key(system):
    refused = system.run("runworker", sentry_dsn="http://127.0.0.1:9/1", expect=1)
    assert "PODSYNC_SENTRY_DSN must look like" in refused.stderr


@pytest.mark.parametrize(
    "text",
    [
        "HTTPSConnectionPool(host='a.example', port=443): Max retries exceeded with url: /SECRET?SECRET",
        'E11000 duplicate key error index: url_keys dup key: { url_keys: "SECRET.a.example" }',
        "batch op errors occurred, full error: {'writeErrors': [{'op': {'secret': 'SECRET'}}]}",
        "KeyError('a.example/feed?SECRET')",
        "the password SECRET@mongo was refused, and SECRET-token too",
    ],
)
def test_messages_lose_their_secrets(text):
    urls = {"mongo_url": "mongodb://me:SECRET%40mongo@db/x", "redis_url": "redis://cache"}
    cleaned = Redactor(Settings(**urls, api_token="SECRET-token")).text(text)
    assert "SECRET" not in cleaned and cleaned


@given(st.text("ab/?&=%'(),;:@!*+$~", max_size=12), st.sampled_from(["{}", "'{}'", "({})", "url: {} failed"]))
def test_no_path_survives_however_it_is_spelled(path, message):
    for origin in ("https://a.example", ""):
        assert "SECRET" not in Redactor(Settings()).text(message.format(f"{origin}/{path}SECRET"))
