"""The `runserver` command, as a process."""

import json
import signal

import pytest

from podsync.errors import UsageError
from podsync.settings import Settings
from podsync.web.server import listen, parse_address, permitted_address
from tests.web.serving import ADMIN_TOKEN, API_TOKEN, TOKENS, bearer, runserver


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("", ("127.0.0.1", 8000)),
        ("9000", ("127.0.0.1", 9000)),
        (":9000", ("127.0.0.1", 9000)),
        ("localhost", ("localhost", 8000)),
        (" http://0.0.0.0:80/ ", ("0.0.0.0", 80)),
        ("[::1]:0", ("::1", 0)),
    ],
)
def test_addresses_are_read_as_typed(text, address):
    assert parse_address(text) == address


@pytest.mark.parametrize("text", ["host:http", "host:70000", "::1:80", "https://host", "a b"])
def test_a_bad_address_is_refused(text):
    with pytest.raises(UsageError, match="HOST:PORT"):
        parse_address(text)


@pytest.mark.parametrize("text", ["0.0.0.0:80", "0:80", "[::]:80", "192.0.2.1"])
def test_only_loopback_is_permitted_without_tokens(text):
    with pytest.raises(UsageError, match="PODSYNC_API_TOKEN"):
        permitted_address(text, Settings())
    assert permitted_address(text, Settings(api_token=API_TOKEN))
    assert permitted_address("localhost:80", Settings()) == ("127.0.0.1", 80)


def test_it_refuses_an_open_address_and_an_unmigrated_database(unmigrated):
    assert "PODSYNC_API_TOKEN" in unmigrated.run("runserver", "0.0.0.0:0", expect=2).stderr
    assert "migrate" in unmigrated.run("runserver", "127.0.0.1:0", expect=1).stderr


def test_it_names_a_port_that_is_taken(system):
    with listen("127.0.0.1", 0) as taken:
        port = taken.getsockname()[1]
        assert f"cannot listen on port {port}" in system.run("runserver", port, expect=1).stderr


def test_it_logs_no_secret_and_stops_cleanly(system, host):
    process, api = runserver(system, **TOKENS, log_level="debug")
    api.headers.update(bearer(ADMIN_TOKEN))
    podcast_id = api.post("/podcasts", json={"feed_url": host.url("/s3cret")}).json()["id"]
    assert api.put(f"/podcasts/{podcast_id}/favorites/s3cret").ok
    assert api.get("/admin/podcasts", params={"q": host.url("/s3cret")}).ok
    assert api.get("/websub/s3cret?hub.challenge=s3cret").status_code == 404
    assert api.get("/podcasts/s3cret").status_code == api.get("/s3cret").status_code == 404
    process.send_signal(signal.SIGTERM)
    assert process.wait(30) == 0

    assert not any(secret in process.output for secret in ("s3cret", API_TOKEN, ADMIN_TOKEN))
    lines = [json.loads(line) for line in process.output.splitlines()]
    assert {line["level"] for line in lines} <= {"debug", "info"}
    assert [(n["route"], n["status"], n.get("podcast_id")) for n in lines if n["event"] == "request"] == [
        ("/podcasts", 201, None),
        ("/podcasts/{id}/favorites/{subscriber:path}", 200, podcast_id),
        ("/admin/podcasts", 200, None),
        ("/websub/{token}", 404, None),
        ("/podcasts/{id}", 404, None),
        (None, 404, None),
    ]
