"""Requests to hubs."""

import socket
from ipaddress import ip_address
from urllib.parse import urlencode

from podsync.errors import FeedError
from podsync.fetch import Request
from podsync.limits import Pace
from podsync.push.outbound import request_seconds
from podsync.push.websub.rules import WISHED_LEASE
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.sync.syncer import Syncer
from podsync.urls import host_of

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Hubs:
    """Serves one job. A hub that hangs is waited for once, however many feeds name it."""

    def __init__(self, syncer: Syncer) -> None:
        self._syncer = syncer
        self._settings = syncer.services.settings
        self._pace = Pace("websub", self._settings.feeds_per_minute)
        self._silent: set[str] = set()

    def subscribe(self, subscription: Record) -> str:
        """Returns the URL that took the request."""
        extras = {"hub.secret": subscription["secret"], "hub.lease_seconds": WISHED_LEASE}
        return self._post(subscription, {"hub.mode": "subscribe"} | extras)

    def unsubscribe(self, subscription: Record) -> None:
        self._post(subscription, {"hub.mode": "unsubscribe"})

    def _post(self, subscription: Record, form: Record) -> str:
        if (hub := subscription["hub"]) in self._silent:
            raise FeedError("timeout", "the hub did not answer a moment ago")
        form = form | {"hub.topic": subscription["topic"], "hub.callback": subscription["callback"]}
        request = Request(
            hub,
            FORM,
            method="POST",
            body=urlencode(form).encode(),
            attempts=1,
            timeout=request_seconds(self._settings),
            # A redirect would hand a private URL to a hub that the feed does not name.
            follow_redirects=not subscription["private"],
        )
        try:
            with self._syncer.visit(self._pace) as visit:
                return self._syncer.fetcher.fetch(request, visit).url
        except FeedError as error:
            if error.code == "timeout":
                self._silent.add(hub)
            raise


def keeps_secrets(url: str, settings: Settings) -> bool:
    """Whether a request to the URL goes over TLS, or stays inside the networks that the operator named."""
    if url.lower().startswith("https:"):
        return True
    if not settings.allowed_networks:
        return False
    try:
        addresses = {ip_address(answer[4][0]) for answer in socket.getaddrinfo(host_of(url), None)}
    except OSError, ValueError:
        return False
    return all(any(address in network for network in settings.allowed_networks) for address in addresses)
