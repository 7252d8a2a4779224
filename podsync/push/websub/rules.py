"""Which subscriptions a podcast should have, and which pushes to believe. Pure."""

import hmac
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from podsync import clock
from podsync.dispatch.due import is_active
from podsync.push.outbound import backoff
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.units import DAY

WISHED_LEASE = 10 * DAY
LONGEST_LEASE = 30 * DAY
DIGESTS = ("sha1", "sha256", "sha384", "sha512")


@dataclass(frozen=True, slots=True)
class Plan:
    leave: list[Record]
    due_at: datetime | None  # when to look again
    attempt: int = 0  # if set, subscribe now


def plan(podcast: Record, subscriptions: Sequence[Record], now: datetime, settings: Settings) -> Plan:
    current = [old for old in subscriptions if old["state"] not in ("leaving", "left")]
    if not (offer := podcast.get("websub_offer")):
        return Plan(current, None)
    if not is_active(podcast):
        return Plan(current, clock.after(now, longest_wait(settings)))
    wanted = [old for old in current if _answers(old, offer, settings)]
    leave = [old for old in current if old not in wanted]
    if (renew_at := max((old["renew_at"] for old in wanted), default=now)) > now:
        return Plan(leave, renew_at)
    attempt = 1 + max((old["attempt"] for old in wanted), default=0)
    wait = backoff(5 * settings.dispatch_seconds, attempt, longest_wait(settings))
    return Plan(leave, clock.after(now, wait), attempt)


def _answers(subscription: Record, offer: Record, settings: Settings) -> bool:
    ours = subscription["hub"], subscription["topic"], subscription["callback"]
    return ours == (offer["hub"], offer["topic"], callback_url(settings, subscription["_id"]))


def callback_url(settings: Settings, token: str) -> str:
    return f"{str(settings.public_url).rstrip('/')}/websub/{token}"


def longest_wait(settings: Settings) -> float:
    return DAY * settings.time_scale


def granted_lease(text: str | None) -> int | None:
    """None if the hub's number is not one."""
    if text is None:
        return WISHED_LEASE
    return min(int(text), LONGEST_LEASE) if re.fullmatch("[1-9][0-9]{0,18}", text) else None


def renewal_after(lease: float, settings: Settings) -> float:
    """Early enough for retries, and for a tick to come by."""
    return max(lease / 2, min(0.8 * lease, lease - 3 * settings.dispatch_seconds))


def is_signed(body: bytes, header: str | None, secret: str) -> bool:
    method, _, given = (header or "").strip().lower().partition("=")
    if method not in DIGESTS or not given.isascii():
        return False
    return hmac.compare_digest(hmac.digest(secret.encode(), body, method).hex(), given)
