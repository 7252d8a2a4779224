"""A loopback HTTP server that plays a feed host and logs what it is asked."""

import hashlib
import socket
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import inf


@dataclass
class Reply:
    """A body that is not bytes is iterated and streamed, and ends with the connection."""

    status: int = 200
    body: bytes | Iterable[bytes] = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes
    connection: tuple
    began: float  # time.time()
    ended: float = inf  # just before the reply's bytes are sent, or after the last if streamed
    status: int | None = None


class Host:
    """`routes` maps a path, with or without its query, to a Reply or to a function from a Seen to one.

    A function that returns None drops the connection. Each 127.0.0.x is another host to the limits.
    """

    def __init__(self, address="127.0.0.1", tls=None):
        self.address, self.port, self._tls = address, 0, tls
        self.routes = {}
        self.seen = []
        self.delay = 0
        self._server = None
        self.start()

    def url(self, path="/feed"):
        return f"{'https' if self._tls else 'http'}://{self.address}:{self.port}{path}"

    def route(self, path, reply):
        self.routes[path] = reply
        return self.url(path)

    def feed(self, body, path="/feed", *, etag=True, headers=None):
        """Serves a feed, with an ETag that it honours."""
        return self.route(path, feed_reply(body, etag=etag, headers=headers))

    def redirect(self, path, target, status=301):
        return self.route(path, Reply(status, headers={"Location": target}))

    def requests(self, path="/feed"):
        return [seen for seen in self.seen if path in (seen.path, seen.path.partition("?")[0])]

    def start(self):
        self._server = _Server((self.address, self.port), _Handler)
        self._server.host, self._server.connections = self, set()
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def stop(self):
        """Refuses connections, and breaks the open ones, until `start`."""
        if server := self._server:
            self._server = None
            server.shutdown()
            server.server_close()
            for connection in server.connections.copy():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)


def feed_reply(body, *, etag=True, headers=None):
    tag = f'"{hashlib.sha1(body).hexdigest()}"'
    headers = {"Content-Type": "application/rss+xml", **({"ETag": tag} if etag else {}), **(headers or {})}

    def reply(seen):
        unchanged = etag and seen.headers["If-None-Match"] == tag
        return Reply(304, headers=headers) if unchanged else Reply(200, body, headers)

    return reply


def most_at_once(requests):
    moments = sorted([(seen.began, 1) for seen in requests] + [(seen.ended, -1) for seen in requests])
    level = most = 0
    for _, step in moments:
        level += step
        most = max(most, level)
    return most


def most_in_window(times, seconds):
    times, first, most = sorted(times), 0, 0
    for last, moment in enumerate(times):
        while moment - times[first] >= seconds:
            first += 1
        most = max(most, last - first + 1)
    return most


class _Server(ThreadingHTTPServer):
    request_queue_size = 512
    block_on_close = False

    def server_bind(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)  # the base class would look our name up
        self.server_port = self.socket.getsockname()[1]

    def get_request(self):
        connection, address = super().get_request()
        if self.host._tls:
            connection = self.host._tls.wrap_socket(
                connection, server_side=True, do_handshake_on_connect=False
            )
        self.connections.add(connection)
        return connection, address

    def close_request(self, request):
        self.connections.discard(request)
        super().close_request(request)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        host = self.server.host
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        seen = Seen(self.command, self.path, self.headers, body, self.client_address, time.time())
        host.seen.append(seen)
        try:
            time.sleep(host.delay)
            reply = host.routes.get(self.path) or host.routes.get(self.path.partition("?")[0], Reply(404))
            self._send(reply(seen) if callable(reply) else reply, seen)
        finally:
            seen.ended = min(seen.ended, time.time())

    do_POST = do_HEAD = do_GET

    def _send(self, reply, seen):
        whole = reply is not None and isinstance(reply.body, bytes)
        self.close_connection = not whole or "Content-Length" in reply.headers
        if reply is None:
            return
        seen.status = reply.status
        self.send_response_only(reply.status)
        length = {"Content-Length": len(reply.body)} if whole and reply.status != 304 else {}
        for name, value in (length | reply.headers).items():
            self.send_header(name, str(value))
        if whole:
            seen.ended = time.time()
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.writelines([reply.body] if whole else reply.body)

    def log_message(self, *_):
        pass
