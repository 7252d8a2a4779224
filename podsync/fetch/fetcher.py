"""Attempts, redirects and reading the body."""

import http.client
import random
import ssl
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from itertools import count

import urllib3.exceptions
from requests import PreparedRequest
from urllib3 import BaseHTTPResponse, Timeout
from urllib3.util.request import ACCEPT_ENCODING

from podsync import __version__, clock
from podsync.errors import FeedError
from podsync.fetch import rules
from podsync.fetch.model import Manners, Request, Response
from podsync.fetch.transport import Transport
from podsync.fetch.watchdog import Watch
from podsync.settings import Settings
from podsync.urls import host_of, origin_of

HEADERS = {
    "User-Agent": f"podsync/{__version__}",
    "Accept": "application/rss+xml, application/atom+xml, application/xml, text/xml, */*;q=0.8",
    "Accept-Encoding": ACCEPT_ENCODING,
}
CHUNK_BYTES = 2**20
DRAINED_BYTES = 2**14
WATCHDOG_DECIDES = Timeout(connect=None, read=None)
NETWORK_ERRORS = (OSError, urllib3.exceptions.HTTPError, http.client.HTTPException)


class Fetcher:
    """Safe to share between threads. No error that it raises holds more of a URL than its host."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._transport = Transport(settings)
        self.answered_at = 0.0  # when any server last answered, on the monotonic clock

    def fetch(self, request: Request, manners: Manners | None = None) -> Response:
        """Raises FeedError for anything but a 2xx or a 304, and whatever the manners raise."""
        manners = manners or Manners()
        started, reached = time.monotonic(), False
        for attempt in count(1):
            try:
                return self._follow(request, manners)
            except FeedError as error:
                reached |= not error.unreachable
                error.unreachable = not reached
                wait = rules.retry_wait(error, attempt, self._settings.retry_base_seconds, random.random())
                if wait is None or attempt >= (request.attempts or self._settings.fetch_attempts):
                    raise
                now = time.monotonic()
                too_long = (error.retry_after or 0) > self._settings.max_retry_wait_seconds
                if too_long or now + wait + (now - started) / attempt > manners.ends_at:
                    raise
            manners.pause(wait)
        raise AssertionError

    def close(self) -> None:
        self._transport.close()

    def _follow(self, request: Request, manners: Manners) -> Response:
        """One attempt. Its deadline spans the redirects, but not the waits for our own limits."""
        left = request.timeout or self._settings.fetch_timeout_seconds
        permanent = True
        for hop in range(self._settings.max_redirects + 1):
            prepared = _prepare(request)
            manners.enter(host_of(request.url))
            try:
                deadline = time.monotonic() + left
                response = self._send(request, prepared, manners, min(deadline, manners.ends_at))
                left = deadline - time.monotonic()
            except FeedError as error:
                error.unreachable &= hop == 0
                if error.retry_after:
                    manners.hold(host_of(request.url), error.retry_after)
                raise
            finally:
                manners.leave()
            if response.status not in rules.REDIRECTS:
                return replace(response, moved=True) if hop and permanent else response
            permanent &= response.status in rules.PERMANENT_REDIRECTS
            request = _redirected(request, response)
        raise FeedError("too_many_redirects", f"more than {self._settings.max_redirects} redirects in a row")

    def _send(
        self, request: Request, prepared: PreparedRequest, manners: Manners, deadline: float
    ) -> Response:
        with Watch(deadline, manners.interruption) as watch:
            try:
                raw = self._transport.send(prepared, stream=True, timeout=WATCHDOG_DECIDES).raw  # type: ignore[arg-type]
                self.answered_at = time.monotonic()
                with closing(raw):
                    return self._receive(request, raw)
            except NETWORK_ERRORS as error:
                raise _network_error(error, watch.connected) from None

    def _receive(self, request: Request, raw: BaseHTTPResponse) -> Response:
        status = raw.status
        if 200 <= status < 300:
            body = b"" if request.method == "HEAD" else b"".join(self._chunks(raw))
            return Response(status, request.url, raw.headers, body)
        # Reading a short body frees the connection for reuse; any other is dropped with its connection.
        if raw.length_remaining is not None and raw.length_remaining <= DRAINED_BYTES:
            with suppress(*NETWORK_ERRORS):
                raw.read(decode_content=False)
        if status == 304 or (status in rules.REDIRECTS and request.follow_redirects):
            return Response(status, request.url, raw.headers, b"")
        raise rules.status_error(status, raw.headers, clock.now())

    def _chunks(self, raw: BaseHTTPResponse) -> Iterator[bytes]:
        limit = self._settings.max_feed_bytes
        size = 0
        if (raw.length_remaining or 0) <= limit:
            for chunk in raw.stream(CHUNK_BYTES, decode_content=True):
                if (size := size + len(chunk)) > limit:
                    break
                yield chunk
            else:
                return
        raise rules.too_large(limit, raw.status)


def _prepare(request: Request) -> PreparedRequest:
    origin = origin_of(request.url)
    if not origin.startswith(("http://", "https://")):
        raise FeedError("blocked_url", "only http and https URLs are fetched")
    if "@" in request.url.split("/", 3)[2].partition("?")[0]:
        raise FeedError("blocked_url", "the URL holds a login, which belongs in PODSYNC_CREDENTIALS_FILE")
    headers = {**HEADERS, **request.headers}
    if request.login and request.login.admits(origin):
        headers["Authorization"] = request.login.header
    prepared = PreparedRequest()
    prepared.method, prepared.body = request.method, request.body
    try:
        prepared.prepare_url(request.url, None)
        prepared.prepare_headers(headers)
    except ValueError:
        raise FeedError("blocked_url", "the URL is not valid") from None
    prepared.prepare_content_length(request.body)
    return prepared


def _redirected(request: Request, response: Response) -> Request:
    if request.method == "POST" and response.status not in (307, 308):
        raise FeedError(
            "http_error", f"the host answered a POST with HTTP {response.status}", status=response.status
        )
    return replace(request, url=rules.redirect_target(request.url, response.headers.get("Location")))


def _network_error(error: BaseException, connected: bool) -> FeedError:
    """Says the cause in our own words, because the libraries' messages quote the URL."""
    causes: list[BaseException] = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    message = "the connection broke before the answer was complete"
    for cause in causes:
        if isinstance(cause, urllib3.exceptions.DecodeError):
            return FeedError("http_error", "the body is not compressed as its Content-Encoding says")
        if isinstance(cause, ssl.SSLCertVerificationError):
            message = f"the host's TLS certificate is not trusted: {cause.verify_message}"
        elif isinstance(cause, ssl.SSLError) and not connected:
            message = f"the TLS handshake failed: {cause.reason}"
    return FeedError("connection_failed", message, unreachable=not connected)
