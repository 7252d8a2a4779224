"""Syncs a set of podcasts here and now."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from podsync import clock
from podsync.dispatch import leases
from podsync.dispatch.due import reached
from podsync.errors import FeedError
from podsync.ids import Id
from podsync.limits import StoppedError
from podsync.store.documents import Record
from podsync.sync.offline import ask_witnesses
from podsync.sync.result import Outcome, Result
from podsync.sync.run import Run
from podsync.sync.syncer import OFFLINE, Syncer
from podsync.urls import host_of


class Round:
    def __init__(
        self, syncer: Syncer, on_result: Callable[[Result], None], *, due_only: bool, force: bool = False
    ) -> None:
        """With `due_only`, a podcast that someone else has taken meanwhile is passed over in silence."""
        self._syncer, self._on_result, self._due_only, self._force = syncer, on_result, due_only, force
        self._lock = threading.Lock()
        self._silent: list[tuple[Run, FeedError]] = []
        self._by_host: defaultdict[str, deque[Id]] = defaultdict(deque)
        self._lanes: deque[deque[Id]] = deque()

    def run(self, podcasts: Sequence[Record], concurrency: int) -> list[Id]:
        """Returns the podcasts that it did not start because it was stopped."""
        for podcast in podcasts:
            line = self._by_host[host_of(podcast["feed_url"])]
            line.append(podcast["_id"])
            # A host has as many lanes as it allows requests, so no thread waits for a full one.
            if len(line) <= self._syncer.services.settings.host_concurrency:
                self._lanes.append(line)
        with ThreadPoolExecutor(concurrency) as pool:
            for worker in [pool.submit(self._work) for _ in range(min(concurrency, len(self._lanes)))]:
                worker.result()
        self._judge_silence(final=True)
        return [podcast_id for line in self._by_host.values() for podcast_id in line]

    def _work(self) -> None:
        try:
            while not self._syncer.gate.stopped.is_set() and (lane := _pop(self._lanes)) is not None:
                if (podcast_id := _pop(lane)) is not None:
                    self._sync(podcast_id)
                    self._judge_silence(final=False)
                    self._lanes.append(lane)
        except BaseException:
            self._syncer.gate.stop()
            raise

    def _sync(self, podcast_id: Id) -> None:
        condition = {"next_episode_sync_at": reached(clock.now())} if self._due_only else {}
        if podcast := leases.take_and_start(self._syncer.services, podcast_id, condition):
            self._emit(
                self._syncer.sync(podcast, self._keep_silent, self._syncer.postpone, force=self._force)
            )
        elif not self._due_only:
            result = Result(podcast_id, Outcome.SUPERSEDED)
            result.report("busy", "another sync of this podcast is running")
            self._emit(result)

    def _emit(self, result: Result | None) -> None:
        if result:
            with self._lock:
                self._on_result(result)

    def _keep_silent(self, run: Run, error: FeedError) -> None:
        with self._lock:
            self._silent.append((run, error))

    def _judge_silence(self, *, final: bool) -> None:
        """A run that reached no server is a failure once a server has answered since it began."""
        with self._lock:
            answered_at = self._syncer.fetcher.answered_at
            if not (final or (self._silent and answered_at > self._silent[-1][0].began_monotonic)):
                return
            silent, self._silent = self._silent, []
        offline = final and self._is_offline(silent)
        for run, error in silent:
            if offline:
                self._emit(self._syncer.leave_due(run, Outcome.OFFLINE, OFFLINE))
            else:
                self._emit(self._syncer.fail(run, error))

    def _is_offline(self, silent: list[tuple[Run, FeedError]]) -> bool:
        hosts = {host_of(run.podcast["feed_url"]) for run, _ in silent}
        if len(hosts) < 2:
            return False
        with suppress(StoppedError):
            if (answered := ask_witnesses(self._syncer, hosts)) is not None:
                return not answered
        return not self._syncer.fetcher.answered_at


def _pop[T](line: deque[T]) -> T | None:
    try:
        return line.popleft()
    except IndexError:
        return None
