"""A requests adapter whose connections come from the dialer and share one TLS context.

It is used without a Session, so there are no cookies, no `.netrc` and no proxy variables.
"""

import os
import socket
import ssl
from functools import cache
from pathlib import Path
from typing import Any

import certifi
from requests import PreparedRequest, Response
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection

from podsync.fetch.dialer import Dialer
from podsync.fetch.watchdog import current_watch
from podsync.settings import Settings

HOSTS_KEPT_OPEN = 200


@cache
def tls_context(extra_bundle: Path | None) -> ssl.SSLContext:
    """Loading the bundle costs more than a handshake, so it happens once."""
    context = ssl.create_default_context(cafile=os.environ.get("REQUESTS_CA_BUNDLE") or certifi.where())
    for bundle in filter(None, [os.environ.get("SSL_CERT_FILE"), extra_bundle]):
        context.load_verify_locations(bundle)
    # Podcast apps accept certificates that bend the standard's finer rules, and so must we.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _pool_classes(settings: Settings) -> dict[str, type[HTTPConnectionPool]]:
    dialer = Dialer(settings)

    class Plain(HTTPConnection):
        def _new_conn(self) -> socket.socket:
            return dialer.dial(self._dns_host, self.port)

        def request(self, *args: Any, **kwargs: Any) -> None:
            watch = current_watch.get()
            if self.sock is None:
                self.connect()
            else:
                watch.guard(self.sock)
            watch.connected = True
            super().request(*args, **kwargs)

    class Secure(Plain, HTTPSConnection):
        def connect(self) -> None:
            self.ssl_context = tls_context(settings.ca_bundle)
            super().connect()

    class PlainPool(HTTPConnectionPool):
        ConnectionCls = Plain

    class SecurePool(HTTPSConnectionPool):
        ConnectionCls = Secure

    return {"http": PlainPool, "https": SecurePool}


class Transport(HTTPAdapter):
    def __init__(self, settings: Settings) -> None:
        super().__init__(pool_connections=HOSTS_KEPT_OPEN, pool_maxsize=settings.host_concurrency)
        self.poolmanager.pool_classes_by_scheme = _pool_classes(settings)

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """The shared context verifies. requests would name the bundle here, and each connection reload it."""

    def build_response(self, req: PreparedRequest, resp: Any) -> Response:
        """The fetcher reads only `raw`, which saves parsing cookies and copying headers."""
        response = Response.__new__(Response)
        response.raw = resp
        return response
