"""Where a process's requests wait for their turn.

Only the first waiter whose host may have room asks Redis, and only when it can expect a yes. So urgent
jobs overtake the ones that a worker already holds, and a request costs about one call however many wait.
"""

import random
import threading
import time
from bisect import insort
from collections import Counter
from dataclasses import dataclass, field
from math import inf

from redis import Redis

from podsync import clock
from podsync.limits.lane import SlowLane
from podsync.limits.model import DeferredError, Pace, StoppedError
from podsync.limits.shared import Answer, SharedLimits
from podsync.settings import Settings

SHORTEST_HORIZON = 0.05
FULL_HOST_POLL_SECONDS = 0.02
# A process that wakes this much after its turn was frozen, and the turn is no longer its own.
OVERSLEPT_SECONDS = 0.5


@dataclass(slots=True, eq=False)
class Waiter:
    host: str
    pace: Pace | None
    urgent: bool
    podcast_id: str
    gives_up_at: float
    turn: threading.Condition = field(init=False)
    blocked_seconds: float = 0


class Gate:
    def __init__(self, redis: Redis, settings: Settings, slots: int | None) -> None:
        self.lane = SlowLane(settings, slots)
        self.shared = SharedLimits(redis, settings)
        self.stopped = threading.Event()
        self._patient = slots is None
        self._host_limit = settings.host_concurrency
        self._lock = threading.Lock()
        self._waiters: list[Waiter] = []
        self._asking = False
        self._at_host: Counter[str] = Counter()
        self._host_full_until: dict[str, float] = {}
        self._pace_ready_at: dict[Pace | None, float] = {}

    def admit(self, waiter: Waiter) -> str:
        """Returns a place at the host when the request may start. Raises DeferredError or StoppedError."""
        waiter.turn = threading.Condition(self._lock)
        while True:
            answer = self._queue_for_place(waiter)
            due = time.monotonic() + answer.seconds
            if answer.seconds > 0 and self.stopped.wait(answer.seconds):
                self.release(waiter.host, answer.place)
                raise StoppedError
            if time.monotonic() - due < OVERSLEPT_SECONDS:
                return answer.place
            self.release(waiter.host, answer.place)

    def release(self, host: str, place: str) -> None:
        self.shared.release(host, place)
        with self._lock:
            self._at_host[host] -= 1
            if not self._at_host[host]:
                del self._at_host[host]
            self._host_full_until.pop(host, None)
            self._wake_first()

    def stop(self) -> None:
        """Ends all waits and requests, now and later."""
        self.stopped.set()
        with self._lock:
            for waiter in self._waiters:
                waiter.turn.notify()

    def _queue_for_place(self, waiter: Waiter) -> Answer:
        with self._lock:
            insort(self._waiters, waiter, key=lambda other: not other.urgent)
        try:
            while (answer := self._ask(waiter)).verdict != "go":
                if answer.verdict == "held":
                    until = f"{clock.after(clock.now(), answer.seconds):%Y-%m-%d %H:%M:%S} UTC"
                    raise DeferredError(
                        "rate_limited", f"the host's Retry-After holds until {until}", answer.seconds
                    )
            return answer
        finally:
            with self._lock:
                self._waiters.remove(waiter)
                self._wake_first()

    def _ask(self, waiter: Waiter) -> Answer:
        with self._lock:
            self._await_turn(waiter)
            self._asking = True
        pace = waiter.pace
        gap = pace.gap if pace else 0
        # An urgent job may book further ahead, which puts it before other workers' waiters.
        horizon = max(gap / 2, SHORTEST_HORIZON) + waiter.urgent * gap
        answer = None
        try:
            answer = self.shared.ask(waiter.host, pace.name if pace else "", gap, horizon, waiter.podcast_id)
        finally:
            with self._lock:
                self._asking = False
                if answer:
                    self._learn(waiter, answer, gap)
        return answer

    def _learn(self, waiter: Waiter, answer: Answer, gap: float) -> None:
        now = time.monotonic()
        # The jitter gives every worker the same chance of the next turn.
        jitter = random.random() * gap / 4
        if answer.verdict == "go":
            self._at_host[waiter.host] += 1
            self._host_full_until.pop(waiter.host, None)
            if waiter.pace:
                next_turn = now + answer.seconds + gap
                self._pace_ready_at[waiter.pace] = next_turn - max(gap / 2, SHORTEST_HORIZON) + jitter
        elif answer.verdict == "early":
            self._pace_ready_at[waiter.pace] = now + answer.seconds + jitter
        elif answer.verdict == "full":
            self._host_full_until[waiter.host] = now + FULL_HOST_POLL_SECONDS * (1 + random.random())
        self._wake_first()

    def _await_turn(self, waiter: Waiter) -> None:
        while True:
            now = time.monotonic()
            blocked = self._host_ready_at(waiter.host) > now
            self._give_up_if_due(waiter, now, blocked)
            if not self._asking and self._first(now) is waiter:
                return
            ready_at = self._ready_at(waiter)
            # One waiter watches the clock; the rest sleep until they are woken.
            watches = now < ready_at < inf and waiter is min(self._waiters, key=self._ready_at)
            nap = self.lane.patience / 2 if blocked else max(self.lane.patience, 0.2)
            waiter.turn.wait(min(nap, ready_at - now) if watches else nap)
            if blocked:
                waiter.blocked_seconds += time.monotonic() - now
            self._wake_first(unless=waiter)

    def _give_up_if_due(self, waiter: Waiter, now: float, blocked: bool) -> None:
        if self.stopped.is_set():
            raise StoppedError
        if now > waiter.gives_up_at:
            raise DeferredError("busy", "the limits left no turn for this feed in time")
        waited = max(waiter.blocked_seconds, self.lane.duration(waiter.host))
        if blocked and not self._patient and waited > self.lane.patience:
            raise DeferredError("busy", "the host has as many requests under way as it may")

    def _host_ready_at(self, host: str) -> float:
        return inf if self._at_host[host] >= self._host_limit else self._host_full_until.get(host, 0)

    def _ready_at(self, waiter: Waiter) -> float:
        return max(self._host_ready_at(waiter.host), self._pace_ready_at.get(waiter.pace, 0))

    def _first(self, now: float) -> Waiter | None:
        return next((waiter for waiter in self._waiters if self._ready_at(waiter) <= now), None)

    def _wake_first(self, unless: Waiter | None = None) -> None:
        if self._waiters and not self._asking:
            first = self._first(time.monotonic()) or min(self._waiters, key=self._ready_at)
            if first is not unless and self._ready_at(first) < inf:
                first.turn.notify()
