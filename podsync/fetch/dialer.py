"""Opens connections: resolves once, judges the answers, and connects to an address that it judged."""

import http.client
import socket
import threading
from concurrent.futures import Future, wait
from urllib.parse import urlsplit

from requests.utils import get_auth_from_url

from podsync.errors import FeedError
from podsync.fetch.addresses import is_allowed
from podsync.fetch.credentials import basic_header
from podsync.fetch.watchdog import TICK_SECONDS, Watch, current_watch
from podsync.settings import Settings

type Address = tuple[socket.AddressFamily, str]


class Dialer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._proxy = urlsplit(settings.proxy_url) if settings.proxy_url else None
        # Short enough to leave time for a host's other addresses.
        self._connect_timeout = max(1, settings.fetch_timeout_seconds / 6)

    def dial(self, host: str, port: int) -> socket.socket:
        watch = current_watch.get()
        allowed, denied = self._settings.allowed_networks, self._settings.denied_networks
        addresses = [entry for entry in _resolve(host, watch) if is_allowed(entry[1], allowed, denied)]
        if not addresses:
            raise FeedError(
                "blocked_url",
                f"{host} is not at a public address; PODSYNC_ALLOWED_NETWORKS opens other networks",
            )
        if self._proxy:
            return self._tunnel(addresses, port, watch)
        return self._connect(addresses, port, watch)

    def _connect(self, addresses: list[Address], port: int, watch: Watch) -> socket.socket:
        failure = OSError()
        for family, address in addresses:
            sock = None
            try:
                sock = socket.socket(family)
                watch.guard(sock)
                sock.settimeout(self._connect_timeout)
                sock.connect((address, port))
            except OSError as error:
                failure = error
                if sock:
                    sock.close()
                continue
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.settimeout(None)
            return sock
        if isinstance(failure, TimeoutError):
            raise watch.timeout()
        raise _unreachable(f"could not connect: {failure.strerror}")

    def _tunnel(self, addresses: list[Address], port: int, watch: Watch) -> socket.socket:
        """Asks the proxy for the judged address, not the name, which it might resolve to another."""
        assert self._proxy
        user, password = get_auth_from_url(self._proxy.geturl())
        headers = {"Proxy-Authorization": basic_header(user, password)} if user else {}
        proxy = _resolve(str(self._proxy.hostname), watch)
        for _, address in addresses:
            link = http.client.HTTPConnection("proxy")
            link.set_tunnel(address, port, headers)
            sock = link.sock = self._connect(proxy, self._proxy.port or 80, watch)
            try:
                link._tunnel()  # type: ignore[attr-defined]
            except OSError, http.client.HTTPException:
                sock.close()
            else:
                return sock
        raise _unreachable("the proxy did not connect us to the host")


def _resolve(host: str, watch: Watch) -> list[Address]:
    """In a thread of its own, since nothing can interrupt a lookup."""
    lookup: Future[list[Address]] = Future()

    def look_up() -> None:
        try:
            answers = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
            lookup.set_result([(family, str(address[0])) for family, _, _, _, address in answers])
        except OSError, UnicodeError:
            lookup.set_exception(_unreachable(f"the name {host} could not be looked up"))

    threading.Thread(target=look_up, name="lookup", daemon=True).start()
    while not wait([lookup], TICK_SECONDS).done:
        watch.raise_if_cut()
    return lookup.result()


def _unreachable(message: str) -> FeedError:
    return FeedError("connection_failed", message, unreachable=True)
