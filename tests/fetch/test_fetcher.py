import gzip
import socket
import ssl
import threading
import time
import tracemalloc
import zlib
from compression import zstd
from contextlib import closing
from datetime import UTC, datetime
from itertools import repeat

import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st

from podsync import __version__
from podsync.errors import FeedError
from podsync.fetch import Fetcher, Manners, Request, rules
from podsync.settings import Settings
from tests.support.hosts import Reply
from tests.support.proxy import Relay

MIB = 2**20
NOW = datetime(2026, 1, 1, tzinfo=UTC)


def fetcher(**settings):
    return Fetcher(Settings(**{"allowed_networks": "127.0.0.0/8", "retry_base_seconds": 0.001} | settings))


def fetch(url, **settings):
    with closing(fetcher(**settings)) as one:
        return one.fetch(Request(url))


def failure(url, **settings):
    with pytest.raises(FeedError) as caught:
        fetch(url, **settings)
    return caught.value


@pytest.mark.parametrize(
    "name", ["127.0.0.1", "localhost", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]"]
)
def test_loopback_is_blocked_by_default_however_it_is_spelled(host, name):
    error = failure(f"http://{name}:{host.port}/feed", allowed_networks="")
    assert (error.code, error.unreachable, host.seen) == ("blocked_url", False, [])


def test_every_redirect_is_judged_and_a_blocked_one_is_not_retried(host, new_host):
    inner = new_host()
    url = host.redirect("/feed", inner.feed(b"secret"), 302)
    assert failure(url, allowed_networks="127.0.0.1").code == "blocked_url"
    assert (len(host.seen), inner.seen) == (1, [])


def test_a_name_is_resolved_once_and_only_its_allowed_addresses_are_tried(new_host, monkeypatch):
    blocked, allowed, lookups = new_host(), new_host(), []

    def resolver(name, *_, **__):
        lookups.append(name)
        return [
            (socket.AF_INET, 0, 0, "", (address, 0))
            for address in (blocked.address, "127.0.0.9", allowed.address)
        ]

    allowed.feed(b"ours")
    monkeypatch.setattr(socket, "getaddrinfo", resolver)
    response = fetch(f"http://feeds.test:{allowed.port}/feed", allowed_networks="127.0.0.2, 127.0.0.9")
    assert (response.body, lookups) == (b"ours", ["feeds.test"])


def test_a_lookup_that_hangs_is_given_up(monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: release.wait(60) and [])
    error = failure("http://feeds.test/", fetch_timeout_seconds=0.1, fetch_attempts=1)
    release.set()
    assert (error.code, error.unreachable) == ("timeout", True)


def test_requests_name_us_share_a_connection_and_carry_no_cookie(host):
    url = host.feed(b"feed", headers={"Set-Cookie": "session=1"})
    host.redirect("/old", url)
    with closing(fetcher()) as one:
        etag = one.fetch(Request(host.url("/old"))).headers["ETag"]
        assert one.fetch(Request(url, {"If-None-Match": etag})).status == 304
        one.fetch(Request(url))
    assert len({seen.connection for seen in host.seen}) == 1
    assert {(seen.headers["User-Agent"], seen.headers["Cookie"]) for seen in host.seen} == {
        (f"podsync/{__version__}", None)
    }


@pytest.mark.parametrize(
    ("name", "compress"), [("gzip", gzip.compress), ("deflate", zlib.compress), ("zstd", zstd.compress)]
)
def test_compression(host, name, compress):
    assert (
        fetch(host.route("/feed", Reply(200, compress(b"feed" * 99), {"Content-Encoding": name}))).body
        == b"feed" * 99
    )
    assert name in host.seen[0].headers["Accept-Encoding"]


@pytest.fixture(scope="module")
def bomb():
    return gzip.compress(bytes(200 * MIB), 1)


@pytest.mark.parametrize("kind", ["declared", "endless", "compressed", "redirect"])
def test_a_huge_body_is_refused_in_bounded_memory(host, bomb, kind):
    replies = {
        "declared": Reply(200, b"x", {"Content-Length": 31 * MIB}),
        "endless": Reply(200, repeat(bytes(2**16))),
        "compressed": Reply(200, bomb, {"Content-Encoding": "gzip"}),
        "redirect": Reply(302, bomb, {"Content-Encoding": "gzip", "Location": "/feed"}),
    }
    tracemalloc.start()
    error = failure(host.route("/feed", replies[kind]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert error.code == ("too_many_redirects" if kind == "redirect" else "too_large")
    assert peak < 40 * MIB


def test_a_body_of_exactly_the_limit_is_read(host):
    assert len(fetch(host.feed(b"x" * 5000), max_feed_bytes=5000).body) == 5000


@pytest.mark.parametrize(
    "head", [b"HTTP/1.1 200 OK\r\nX-Drip: ", b"HTTP/1.1 200 OK\r\n\r\n"], ids=["headers", "body"]
)
def test_a_slow_drip_meets_the_deadline(head):
    def drip():
        connection, _ = server.accept()
        with connection, pytest.raises(OSError):
            connection.sendall(head)
            for _ in range(3000):
                connection.sendall(b"x")
                time.sleep(0.02)

    with socket.create_server(("127.0.0.1", 0)) as server:
        thread = threading.Thread(target=drip)
        thread.start()
        error = failure(
            f"http://127.0.0.1:{server.getsockname()[1]}/", fetch_timeout_seconds=0.5, fetch_attempts=1
        )
        thread.join()
    assert (error.code, error.unreachable) == ("timeout", False)


def test_a_body_that_ends_early_is_a_dropped_connection(host):
    error = failure(host.route("/feed", Reply(200, b"<rss>", {"Content-Length": 500})))
    assert (error.code, len(host.seen)) == ("connection_failed", 3)


def test_backoff_doubles_with_jitter(host):
    class Noting(Manners):
        pauses = []
        pause = pauses.append

    with closing(fetcher(retry_base_seconds=10)) as one, pytest.raises(FeedError):
        one.fetch(Request(host.route("/feed", Reply(502))), Noting())
    first, second = Noting.pauses
    assert 7.5 <= first <= 12.5
    assert 15 <= second <= 25 and second != 2 * first


@pytest.mark.parametrize("location", ["http://[broken", "", "gopher://127.0.0.1/", "http://", "http://a b/"])
def test_a_bad_redirect_is_a_coded_error(host, location, monkeypatch):
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda *_, **__: [(socket.AF_INET, 0, 0, "", ("127.0.0.1", 0))]
    )
    host.redirect("/feed", location)
    assert failure(host.url()).code in (
        "http_error",
        "blocked_url",
        "too_many_redirects",
        "connection_failed",
    )


def test_a_redirect_in_raw_utf_8_is_followed(host):
    host.feed(b"feed", "/caf%C3%A9")
    assert fetch(host.redirect("/feed", "/café".encode().decode("latin-1"))).body == b"feed"


@pytest.fixture
def secure(new_host, tmp_path):
    """A TLS host, and the bundle that trusts it."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    host = new_host(tls=context)
    host.route("/feed", Reply(200, b"feed", {"Connection": "close"}))
    return host, str(tmp_path / "authority.pem")


def test_certificates_and_their_names_are_checked(secure):
    host, bundle = secure
    for error in (failure(host.url()), failure(f"https://localhost:{host.port}/feed", ca_bundle=bundle)):
        assert (error.code, error.unreachable) == ("connection_failed", True)
        assert "certificate" in str(error)
    assert host.seen == []


def test_a_new_tls_connection_never_reloads_the_bundle(secure, monkeypatch):
    host, bundle = secure
    fetch(host.url(), ca_bundle=bundle)
    for loader in ("load_verify_locations", "load_default_certs"):
        monkeypatch.setattr(ssl.SSLContext, loader, None)
    assert [fetch(host.url(), ca_bundle=bundle).body for _ in range(2)] == [b"feed"] * 2
    assert len({seen.connection for seen in host.seen}) == 3


def test_a_proxy_is_asked_for_the_judged_address_and_never_for_a_blocked_one(secure, new_host):
    host, bundle = secure
    plain, blocked = new_host(address="127.0.0.1"), new_host(address="127.0.0.2")
    plain.feed(b"plain")
    with Relay() as proxy:
        settings = {"proxy_url": f"http://me:p%40ss@127.0.0.1:{proxy.port}", "allowed_networks": "127.0.0.1"}
        assert fetch(host.url(), ca_bundle=bundle, **settings).body == b"feed"
        assert fetch(f"http://localhost:{plain.port}/feed", **settings).body == b"plain"
        assert failure(plain.redirect("/away", blocked.url()), **settings).code == "blocked_url"
    targets = [head.split()[1] for head in proxy.heads]
    assert targets == [f"127.0.0.1:{port}" for port in (host.port, plain.port, plain.port)]
    assert all("Basic bWU6cEBzcw==" in head for head in proxy.heads)
    assert "Proxy-Authorization" not in plain.seen[0].headers


def test_proxy_variables_are_ignored(host, monkeypatch):
    with Relay() as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.port}")
        assert (fetch(host.feed(b"feed")).body, proxy.heads) == (b"feed", [])


@given(
    st.text() | st.integers().map(str) | st.datetimes().map(lambda date: f"{date:%a, %d %b %Y %H:%M:%S} GMT")
)
def test_any_header_text_gives_a_bounded_wait_and_safe_validators(text):
    assert 0 < (rules.retry_after(text, NOW) or 1) <= 86400
    sent = rules.conditional_headers(*rules.validators({"ETag": text, "Last-Modified": text}, NOW), NOW)
    assert all(value == text and "\n" not in value for value in sent.values())
    assert (rules.http_date(sent.get("If-Modified-Since", "")) or NOW) <= NOW
