"""One job's passage through the limits."""

import time
from typing import Self

from podsync.fetch import Manners
from podsync.limits.gate import Gate, Waiter
from podsync.limits.model import DeferredError, Pace, StoppedError


class Visit(Manners):
    """Its first request waits for a turn in `pace`; every request waits for a place at its host."""

    def __init__(
        self,
        gate: Gate,
        *,
        seconds: float,
        pace: Pace | None = None,
        urgent: bool = False,
        podcast_id: str = "",
        longest_hold: float = 0,
    ) -> None:
        """All is over within `seconds`. A host's Retry-After is sat out if it is at most `longest_hold`."""
        self.ends_at = time.monotonic() + seconds
        self.began_at: float | None = None  # when the first request started
        self._gate = gate
        self._lane = gate.lane
        self._first_turn_by = self.ends_at - seconds / 3
        self._pace = pace
        self._urgent = urgent
        self._podcast_id = podcast_id
        self._longest_hold = longest_hold
        self._has_ticket = False
        self._host = self._place = ""
        self._entered_at = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._has_ticket:
            self._lane.give_back()

    def enter(self, host: str) -> None:
        if self._lane.duration(host) > self._lane.slow_seconds and not self._get_ticket():
            raise _lane_is_full()
        while not self._place:
            gives_up_at = self.ends_at if self.began_at else self._first_turn_by
            pace = None if self.began_at else self._pace
            try:
                self._place = self._gate.admit(
                    Waiter(host, pace, self._urgent, self._podcast_id, gives_up_at)
                )
            except DeferredError as deferral:
                fits = 0 < deferral.seconds <= min(self._longest_hold, gives_up_at - time.monotonic())
                if not (fits and self._get_ticket()):
                    raise
                self.pause(deferral.seconds)
        self._host, self._entered_at = host, time.monotonic()
        self.began_at = self.began_at or self._entered_at

    def leave(self) -> None:
        self._lane.observe(self._host, time.monotonic() - self._entered_at)
        place, self._place = self._place, ""
        self._gate.release(self._host, place)

    def interruption(self) -> Exception | None:
        if self._gate.stopped.is_set():
            return StoppedError()
        seconds = time.monotonic() - self._entered_at
        if seconds > self._lane.patience:
            self._lane.observe(self._host, seconds)
        return _lane_is_full() if seconds > self._lane.slow_seconds and not self._get_ticket() else None

    def hold(self, host: str, seconds: float) -> None:
        self._gate.shared.hold(host, seconds)

    def pause(self, seconds: float) -> None:
        spent = time.monotonic() - self.began_at if self.began_at else 0
        if spent + seconds > self._lane.slow_seconds and not self._get_ticket():
            raise _lane_is_full()
        if self._gate.stopped.wait(seconds):
            raise StoppedError

    def _get_ticket(self) -> bool:
        self._has_ticket = self._has_ticket or self._lane.take(urgent=self._urgent)
        return self._has_ticket


def _lane_is_full() -> DeferredError:
    return DeferredError("busy", "slow hosts hold all the slots that they may")
