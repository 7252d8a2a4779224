"""Ends a request from outside. Socket timeouts bound each read, so a host that drips could go on for ever."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Self

from podsync.errors import FeedError

TICK_SECONDS = 0.1

current_watch: ContextVar[Watch] = ContextVar("current_watch")


class Watch:
    """Covers one request. If it was cut, leaving raises why: a cut reply can look like a short one."""

    def __init__(self, deadline: float, interruption: Callable[[], Exception | None]) -> None:
        self.deadline = deadline
        self.connected = False
        self._interruption = interruption
        self._reason: Exception | None = None
        self._socket: socket.socket | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        current_watch.set(self)
        _watchdog.add(self)
        return self

    def __exit__(self, *_: object) -> None:
        _watchdog.watches.discard(self)
        self._replace(None)
        self.raise_if_cut()

    def guard(self, sock: socket.socket) -> None:
        # A duplicate, because TLS takes over the original and the pool may close it.
        self._replace(socket.socket(sock.family, socket.SOCK_STREAM, 0, os.dup(sock.fileno())))
        self.raise_if_cut()

    def raise_if_cut(self) -> None:
        if self._reason:
            raise self._reason from None

    def timeout(self) -> FeedError:
        if self.connected:
            return FeedError("timeout", "the host did not finish its answer in time")
        return FeedError("timeout", "the host could not be reached in time", unreachable=True)

    def check(self) -> None:
        with self._lock, suppress(OSError):
            if not self._reason and self in _watchdog.watches:
                self._reason = self.timeout() if time.monotonic() > self.deadline else self._interruption()
            if self._reason and self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def _replace(self, sock: socket.socket | None) -> None:
        with self._lock:
            if self._socket:
                self._socket.close()
            self._socket = sock


class _Watchdog:
    """One thread for all requests."""

    def __init__(self) -> None:
        self.watches: set[Watch] = set()
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None

    def add(self, watch: Watch) -> None:
        self.watches.add(watch)
        with self._lock:
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=self._run, name="watchdog", daemon=True)
                self._thread.start()

    def _run(self) -> None:
        while True:
            time.sleep(TICK_SECONDS)
            for watch in self.watches.copy():
                watch.check()


_watchdog = _Watchdog()
