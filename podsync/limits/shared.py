"""The limits' state in Redis, and restoring it when Redis loses it."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib.resources import files
from math import ceil

from redis import Redis, RedisError

from podsync.ids import new_token
from podsync.settings import Settings

SINCE_KEY = "podsync:limits:since"
# Sorted sets of the podcasts that are leased and have not had their turn, scored by the lease's end.
WAITING_KEYS = {True: "podsync:waiting:urgent", False: "podsync:waiting:normal"}
REPORT_SECONDS = 0.1
GRACE_SECONDS = 3 * REPORT_SECONDS


@dataclass(frozen=True, slots=True)
class Answer:
    verdict: str  # go, early, full or held
    seconds: float
    place: str


class SharedLimits:
    def __init__(self, redis: Redis, settings: Settings) -> None:
        self._redis = redis
        self._admit = redis.register_script(files(__package__).joinpath("admit.lua").read_text())
        self._most = settings.host_concurrency
        # A killed worker's place is free once its request must have ended.
        self._lifetime = min(settings.fetch_timeout_seconds, settings.lease_seconds) + 1
        self._places: dict[str, str] = {}
        self._holds: dict[str, float] = {}
        self._reported: bytes | None = None
        self._closed = threading.Event()
        threading.Thread(target=self._keep_reporting, name="limits", daemon=True).start()

    def ask(self, host: str, pace: str, gap: float, horizon: float, podcast_id: str) -> Answer:
        """With `go`, the caller has a place at the host, and its turn in `seconds` (at most `horizon`)."""
        place = new_token()
        keys = [SINCE_KEY, _host_key(host), _hold_key(host), f"podsync:pace:{pace}", *WAITING_KEYS.values()]
        args = [place, self._most, self._lifetime, GRACE_SECONDS, gap, horizon, podcast_id]
        verdict, seconds, since = self._admit(keys, args)  # type: ignore[arg-type]
        self._reported = self._reported or since
        if verdict == b"go":
            self._places[place] = host
        return Answer(verdict.decode(), float(seconds), place)

    def release(self, host: str, place: str) -> None:
        self._places.pop(place, None)
        with suppress(RedisError):
            self._redis.zrem(_host_key(host), place)

    def hold(self, host: str, seconds: float) -> None:
        self._holds[host] = max(self._holds.get(host, 0), time.time() + seconds)
        with suppress(RedisError):
            self._report_hold(host, seconds)

    def close(self) -> None:
        self._closed.set()

    def _report_hold(self, host: str, seconds: float) -> None:
        if not self._redis.set(_hold_key(host), 1, nx=True, px=ceil(seconds * 1000)):
            self._redis.pexpire(_hold_key(host), ceil(seconds * 1000), gt=True)

    def _keep_reporting(self) -> None:
        while not self._closed.wait(REPORT_SECONDS):
            with suppress(RedisError):
                if self._places or self._holds:
                    self._report_if_forgotten()

    def _report_if_forgotten(self) -> None:
        now = time.time()
        for host, until in self._holds.copy().items():
            if until <= now:
                del self._holds[host]
        since: bytes | None = self._redis.get(SINCE_KEY)  # type: ignore[assignment]
        if since and since == self._reported:
            return
        for host, until in self._holds.copy().items():
            self._report_hold(host, until - now)
        for place, host in self._places.copy().items():
            self._redis.zadd(_host_key(host), {place: now + self._lifetime}, nx=True)
            self._redis.expire(_host_key(host), ceil(2 * self._lifetime))
            if place not in self._places:
                self.release(host, place)
        self._redis.set(SINCE_KEY, f"{now + GRACE_SECONDS:.6f}", nx=True)
        self._reported = since


def _host_key(host: str) -> str:
    return f"podsync:host:{host}"


def _hold_key(host: str) -> str:
    return f"podsync:hold:{host}"
