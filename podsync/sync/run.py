"""The state of one check, and its writes to the podcast. The lease token fences each of them."""

import logging
import random
import time
from collections.abc import Callable

from podsync import clock
from podsync.dispatch import leases, on_demand
from podsync.dispatch.due import seconds_late
from podsync.episodes import journal
from podsync.episodes.changes import Change
from podsync.episodes.journal import ConflictError
from podsync.errors import FeedError, PodsyncError
from podsync.events.model import podcast_event
from podsync.jobs import BACKFILL, WEBSUB
from podsync.services import Services
from podsync.store.documents import Record
from podsync.sync import outcomes
from podsync.sync.result import Outcome, Result
from podsync.urls import host_of

log = logging.getLogger("podsync.sync")
rng = random.Random()

RUNS_KEPT = 10
# If one of these changed during the check, its outcome is worked out again.
WATCHED = ("revision", "is_favorite", "episode_sync_again")


class SupersededError(PodsyncError):
    def __init__(self) -> None:
        super().__init__("a newer sync, an edit or a removal took the podcast from this one")


class Run:
    def __init__(self, services: Services, podcast: Record) -> None:
        self.services = services
        self.podcast = podcast
        self.lease = leases.of(podcast)
        self.result = Result(podcast["_id"])
        self.began = clock.now()  # moves to the first request, once that has had its turn
        self.began_monotonic = time.monotonic()
        self.fields: Record = {}  # stored with a success
        self.cleared: list[str] = []

    def began_at(self, monotonic: float | None) -> None:
        if monotonic:
            self.began = clock.after(self.began, monotonic - self.began_monotonic)
            self.began_monotonic = monotonic

    def commit(self, draft: Callable[[], tuple[Change, Record]]) -> None:
        """Writes episodes and events, drafting them again if a push or a backfill got in first."""
        while True:
            change, fields = draft()
            if not change:
                self.fields |= fields
                return
            # Until the check ends well, the validators and fingerprints no longer describe what is stored.
            fields |= {"episode_sync_reader": None} if change.inserts or change.updates else {}
            try:
                journal.commit(self.services, self.podcast, change, fields=fields, guard=self.lease.held)
            except ConflictError:
                self._reload()
                continue
            self.fields = {name: value for name, value in self.fields.items() if name not in fields}
            self.result.added += len(change.inserts)
            self.result.updated += len(change.updates)
            return

    def announce(self, kind: str, fields: Record) -> None:
        self.commit(lambda: (Change(events=[podcast_event(kind, self.podcast["_id"])]), fields))

    def succeed(self) -> Result:
        settings = self.services.settings
        if self.podcast.get("move_unannounced"):
            self.announce("podcast.moved", {"move_unannounced": False})
        if self.podcast.get("episode_sync_status") == "unavailable":
            self.announce("podcast.recovered", {"episode_sync_status": "ok", "gone": False})
        if (
            self.podcast.get("episode_sync_status") == "ok"
            and seconds_late(self.podcast, self.began, settings) > 0
        ):
            self.services.counters.add(
                f"late_checks:{'favorite' if self.podcast.get('is_favorite') else 'other'}"
            )

        def state() -> Record:
            podcast = self.podcast | self.fields
            return self.fields | outcomes.after_success(podcast, self.began, clock.now(), settings, rng)

        self._finish(state, self.cleared)
        if "history_backfill_due_at" in self.fields:
            self.services.jobs.wake(BACKFILL)
        if "websub_due_at" in self.fields and settings.public_url:
            self.services.jobs.wake(WEBSUB)
        return self.close()

    def fail(self, error: FeedError) -> Result:
        def state() -> Record:
            return outcomes.after_failure(self.podcast, error, clock.now(), self.services.settings, rng)

        result, was_gone, expected = self.result, self.podcast.get("gone"), state()
        result.outcome, result.error = Outcome.FAILED, expected["episode_sync_error"]
        result.http_status = error.status or result.http_status
        result.report(expected["episode_sync_error"], expected["episode_sync_error_message"])
        if expected["gone"] and not was_gone:
            result.report("gone", "the feed is gone, and will be fetched only when asked for by name")
        was_available = self.podcast.get("episode_sync_status") != "unavailable"
        if (
            was_available
            and expected["episode_sync_status"] == "unavailable"
            and not journal.is_owed(self.podcast)
        ):
            self.announce("podcast.unavailable", {"episode_sync_status": "unavailable"})
        self._finish(state, [])
        return self.close()

    def give_up(self, outcome: Outcome, code: str, message: str) -> Result:
        """Ends a check that did not happen. The caller deals with the lease."""
        self.result.outcome = outcome
        self.result.report(code, message)
        return self.close()

    def close(self) -> Result:
        result, counters = self.result, self.services.counters
        counters.add(f"syncs:{result.outcome}")
        counters.add("sync_seconds", self._milliseconds() / 1000)
        counters.add("episodes_added", result.added)
        counters.add("episodes_updated", result.updated)
        if result.error:
            counters.add(f"failures:{result.error}")
        where = {"podcast_id": str(result.podcast_id), "host": host_of(self.podcast["feed_url"])}
        log.info("sync", extra=where | self._summary())
        return result

    def _summary(self) -> Record:
        result = self.result
        summary = {
            "outcome": result.outcome.value,
            "http_status": result.http_status,
            "duration_ms": self._milliseconds(),
            "added": result.added,
            "updated": result.updated,
            "error": result.error,
            "codes": list(dict.fromkeys(report.code for report in result.reports)),
        }
        return {name: value for name, value in summary.items() if value}

    def _milliseconds(self) -> int:
        return round((time.monotonic() - self.began_monotonic) * 1000)

    def _finish(self, state: Callable[[], Record], cleared: list[str]) -> None:
        """Records the outcome, clears the journal and releases the lease, in one write."""
        attempt = leases.NO_LEASE | {
            "last_episode_sync_attempt_at": self.began,
            "last_episode_sync_duration_ms": self._milliseconds(),
            "last_http_status": self.result.http_status,
        }
        run = {"at": self.began} | self._summary()
        while True:
            update = {
                "$set": state() | attempt,
                "$unset": dict.fromkeys(
                    cleared if journal.is_owed(self.podcast) else ["journal", *cleared], 1
                ),
                "$push": {"recent_runs": {"$each": [run], "$position": 0, "$slice": RUNS_KEPT}},
            }
            unchanged = self.lease.held | {name: self.podcast.get(name) for name in WATCHED}
            if self.services.podcasts.update_one(unchanged, update, hint="_id_").matched_count:
                break
            self._reload()
        if self.podcast.get("episode_sync_again"):
            on_demand.sync_soon(self.services, [self.lease.podcast_id])

    def _reload(self) -> None:
        podcast = self.services.podcasts.find_one(self.lease.held, leases.UNUSED_BY_SYNC)
        if not podcast:
            journal.drop_orphans(self.services, self.podcast)
            raise SupersededError
        # A push or a backfill may have widened these since the feed was read.
        for name, wider in [("latest_episode_publish_date", max), ("history_earliest_publish_date", min)]:
            if self.fields.get(name) and podcast.get(name) not in (None, self.podcast.get(name)):
                self.fields[name] = wider(self.fields[name], podcast[name])
        self.podcast.clear()
        self.podcast.update(podcast)
        journal.catch_up(self.services, self.podcast)
