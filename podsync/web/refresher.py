"""Asks for refreshes on a thread of its own, so that no reply waits for Redis."""

import logging
import threading
from collections.abc import Iterable

from pymongo.errors import PyMongoError

from podsync.dispatch.on_demand import refresh_stale, wants_refresh
from podsync.ids import Id
from podsync.services import Services
from podsync.store.documents import Record

log = logging.getLogger(__name__)

MOST_WAITING = 500
STOP_SECONDS = 2


class Refresher:
    """A wish that is dropped costs little: a stale podcast is due, and the dispatcher will reach it."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._waiting: dict[Id, Record] = {}
        self._changed = threading.Condition()
        self._stopping = False
        self._thread = threading.Thread(target=self._run, name="refresher", daemon=True)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, *_: object) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join(STOP_SECONDS)

    def ask(self, podcasts: Iterable[Record]) -> bool:
        """Whether a refresh was asked for. Those that are fresh, or must wait, are left alone."""
        stale = [podcast for podcast in podcasts if wants_refresh(self._services, podcast)]
        with self._changed:
            if not stale or len(self._waiting) >= MOST_WAITING:
                return False
            self._waiting |= {podcast["_id"]: podcast for podcast in stale}
            self._changed.notify()
        return True

    def _run(self) -> None:
        while podcasts := self._take():
            try:
                refresh_stale(self._services, podcasts)
            except PyMongoError as error:
                log.warning("refresh not enqueued", extra={"error": type(error).__name__})
            except Exception:
                log.exception("refresh not enqueued")

    def _take(self) -> list[Record]:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._stopping)
            podcasts, self._waiting = list(self._waiting.values()), {}
        return podcasts
