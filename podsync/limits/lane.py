"""Keeps slow and throttling hosts from filling a worker: together they get most of its slots, never all."""

import threading

from podsync.settings import Settings


class SlowLane:
    def __init__(self, settings: Settings, slots: int | None) -> None:
        """With `slots` None there is nobody to keep room for."""
        # Work that lasts longer than this needs a ticket.
        self.slow_seconds = min(max(settings.fetch_timeout_seconds / 12, 1), settings.lease_seconds / 3)
        # How long a job may wait for a place at its host.
        self.patience = self.slow_seconds / 5
        self._slots = slots
        self._tickets = 0
        self._lock = threading.Lock()
        self._durations: dict[str, float] = {}

    def take(self, *, urgent: bool) -> bool:
        with self._lock:
            if self._slots is not None:
                kept_free = 1 if urgent else max(1, self._slots // 5)
                if self._tickets >= max(1, self._slots - kept_free):
                    return False
            self._tickets += 1
            return True

    def give_back(self) -> None:
        with self._lock:
            self._tickets -= 1

    def observe(self, host: str, seconds: float) -> None:
        if seconds > self.patience:
            self._durations[host] = seconds
        else:
            self._durations.pop(host, None)

    def duration(self, host: str) -> float:
        """How long the host's latest request took, or has taken so far; 0 if it was quick."""
        return self._durations.get(host, 0)
