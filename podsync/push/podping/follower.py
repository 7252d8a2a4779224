"""The loop of `runpodping`."""

import logging
import threading
import time
from collections.abc import Sequence

from pymongo.errors import PyMongoError

from podsync.dispatch.on_demand import sync_soon
from podsync.limits import StoppedError
from podsync.liveness import Pulse
from podsync.push.outbound import Until, backoff
from podsync.push.podping import effects
from podsync.push.podping.chain import Chain, NodeError
from podsync.push.podping.damper import Damper
from podsync.push.podping.pings import Block, pings_in
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import PushProgress
from podsync.units import HOUR

log = logging.getLogger("podsync.podping")

OURS = {"_id": "podping"}
BLOCK_SECONDS = 3
BATCH = 50
MOST_BEHIND = 12 * HOUR // BLOCK_SECONDS  # polling has found whatever older pings told of


class Follower:
    def __init__(self, services: Services, stopped: threading.Event) -> None:
        self._services, self._settings, self._stopped = services, services.settings, stopped
        self._chain = Chain(services.settings, Until(stopped))
        tick = services.settings.dispatch_seconds
        self._damper = Damper(first=tick / 30, longest=tick)
        self._poll_seconds = min(BLOCK_SECONDS / 3, tick / 4)
        self._resumed = False
        self._position: int | None = None
        self._accounts: set[str] = set()
        self._accounts_due_at = 0.0
        self._moved_at = time.monotonic()
        self._failures = 0

    def run(self) -> None:
        pulse = Pulse(self._settings, good_for=self._settings.lease_seconds)
        pulse.renew()
        while not self._stopped.wait(self.step()):
            pulse.renew()

    def step(self) -> float:
        """Returns the wait before the next. A step that fails is repeated whole."""
        try:
            self._resume()
            self._release()
            is_behind = self._read()
        except StoppedError:
            return 0
        except NodeError as error:
            log.warning("podping_node_failed", extra={"host": self._chain.host, "detail": str(error)})
            self._chain.change_node()
            self._moved_at = time.monotonic()
            return self._wait_after_failure()
        except PyMongoError as error:
            log.warning("podping_store_failed", extra={"detail": type(error).__name__})
            return self._wait_after_failure()
        self._failures = 0
        return 0 if is_behind else self._poll_seconds

    def close(self) -> None:
        self._chain.close()

    def _wait_after_failure(self) -> float:
        """None until every node has had its turn."""
        self._failures += 1
        rounds, rest = divmod(self._failures, len(self._settings.podping_nodes))
        longest = self._settings.dispatch_seconds / 4
        return 0 if rest else backoff(self._settings.retry_base_seconds, rounds, longest)

    def _resume(self) -> None:
        if not self._resumed:
            stored = self._services.collection(PushProgress).find_one(OURS) or {}
            self._position, self._accounts = stored.get("position"), set(stored.get("accounts", ()))
            self._damper.waiting.update(stored.get("waiting", ()))
            self._resumed = True

    def _read(self) -> bool:
        """Returns whether more blocks are ready."""
        head = self._chain.head()
        if self._position is None:
            self._position = head - 1
        self._refresh_accounts()
        first = max(self._position + 1, head - MOST_BEHIND)
        blocks = self._chain.blocks(first, min(BATCH, head - first + 1)) if first <= head else []
        if not blocks:
            self._check_stall()
            return False
        if skipped := first - self._position - 1:
            log.warning("podping_skipped", extra={"blocks": skipped})
        self._take(blocks)
        return self._position < head

    def _check_stall(self) -> None:
        if time.monotonic() - self._moved_at > self._settings.dispatch_seconds / 2:
            raise NodeError("the node has had no new block for a while")

    def _refresh_accounts(self) -> None:
        """The last list serves while nodes give none."""
        if time.monotonic() < self._accounts_due_at:
            return
        if self._accounts:
            self._accounts_due_at = time.monotonic() + self._settings.dispatch_seconds
        accounts = self._chain.trusted_accounts()
        self._save({"accounts": accounts})
        if not self._accounts_due_at or self._accounts != set(accounts):
            log.info("podping_trusts", extra={"accounts": len(accounts)})
        self._accounts = set(accounts)
        self._accounts_due_at = time.monotonic() + self._settings.interval_seconds

    def _take(self, blocks: Sequence[Block]) -> None:
        if pings := [ping for block in blocks for ping in pings_in(block, self._accounts)]:
            self._damper.waiting.update(matched := effects.record(self._services, pings))
            if matched:
                log.info("podping", extra={"block": blocks[-1].number, "podcasts": len(matched)})
            self._release()
        self._save({"position": blocks[-1].number, "block_at": blocks[-1].at})
        self._position, self._moved_at = blocks[-1].number, time.monotonic()

    def _release(self) -> None:
        if due := self._damper.due(time.monotonic()):
            sync_soon(self._services, due)
            self._damper.passed(due, time.monotonic())

    def _save(self, fields: Record) -> None:
        """Held-back pings are stored with the position, so that a restart loses none."""
        update = {"$set": fields | {"waiting": list(self._damper.waiting)}}
        self._services.collection(PushProgress).update_one(OURS, update, upsert=True)
