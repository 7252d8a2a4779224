"""Requests to URLs that the operator set, which may well be inside the cluster."""

import threading
from ipaddress import ip_network

from podsync.fetch import Fetcher, Manners
from podsync.limits import StoppedError
from podsync.settings import Settings

EVERYWHERE = (ip_network("0.0.0.0/0"), ip_network("::/0"))
LONGEST_REQUEST = 15


def own_fetcher(settings: Settings, *, proxied: bool) -> Fetcher:
    """It reaches any address, so its requests must not follow redirects. It makes one attempt."""
    changes = {
        "allowed_networks": EVERYWHERE,
        "denied_networks": (),
        "proxy_url": settings.proxy_url if proxied else None,
        "fetch_attempts": 1,
        "fetch_timeout_seconds": request_seconds(settings),
    }
    return Fetcher(settings.model_copy(update=changes))


def request_seconds(settings: Settings) -> float:
    return min(LONGEST_REQUEST, settings.fetch_timeout_seconds, settings.lease_seconds / 2)


def backoff(first: float, attempt: int, longest: float) -> float:
    """The wait after a failed attempt; the first is 1."""
    return min(first * 2.0 ** min(attempt - 1, 60), longest)


class Until(Manners):
    """Cuts a request short when the process is told to stop."""

    def __init__(self, stopped: threading.Event) -> None:
        self._stopped = stopped

    def interruption(self) -> Exception | None:
        return StoppedError() if self._stopped.is_set() else None
