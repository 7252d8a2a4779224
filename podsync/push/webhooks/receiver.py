"""Signs an event and posts it."""

import json
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urlsplit

from requests.utils import get_auth_from_url
from standardwebhooks import Webhook

from podsync import clock
from podsync.errors import FeedError
from podsync.events.reading import public_form
from podsync.fetch import Manners, Request
from podsync.fetch.credentials import basic_header
from podsync.push.outbound import own_fetcher
from podsync.settings import Settings
from podsync.store.documents import Record

# These say that the receiver is down or misconfigured. Any other status is its verdict on one event.
OUTAGE_STATUSES = {*range(300, 400), 401, 403, 404, 405, 408, 410, 429, 502, 503, 504}


@dataclass(frozen=True, slots=True)
class Failure:
    message: str
    is_outage: bool
    unreachable: bool = False  # the event was not even sent
    retry_after: float = 0


class Receiver:
    def __init__(self, settings: Settings, manners: Manners) -> None:
        url = urlsplit(str(settings.webhook_url))
        self._url = url._replace(netloc=url.netloc.rpartition("@")[2]).geturl()
        self._headers = {"Content-Type": "application/json", "Accept": "*/*"}
        if url.username:
            self._headers["Authorization"] = basic_header(*get_auth_from_url(url.geturl()))
        self._signer = Webhook(str(settings.webhook_secret))
        self._fetcher = own_fetcher(settings, proxied=False)
        self._manners = manners

    def post(self, event: Record) -> Failure | None:
        try:
            status = self._fetcher.fetch(self._signed(event), self._manners).status
        except FeedError as error:
            if error.status is None:
                return Failure(str(error), is_outage=True, unreachable=error.unreachable)
            return _failure(error.status, error.retry_after or 0)
        return _failure(status, 0)

    def close(self) -> None:
        self._fetcher.close()

    def _signed(self, event: Record) -> Request:
        body, now = json.dumps(public_form(event), default=_as_text).encode(), clock.now()
        headers = self._headers | {
            "webhook-id": event["event_id"],
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(event["event_id"], now, body),
        }
        return Request(self._url, headers, method="POST", body=body, follow_redirects=False)


def _failure(status: int, retry_after: float) -> Failure | None:
    if 200 <= status < 300:
        return None
    return Failure(f"the receiver answered HTTP {status}", status in OUTAGE_STATUSES, retry_after=retry_after)


def _as_text(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")
