"""Runs checks. Workers and commands share this, and so share the leases and limits."""

import logging
from collections.abc import Callable

from pymongo.errors import BulkWriteError, PyMongoError, WriteError
from redis import RedisError

from podsync import clock
from podsync.dispatch import leases
from podsync.dispatch.enqueue import forget_waiting
from podsync.errors import FeedError
from podsync.fetch import Fetcher
from podsync.fetch.credentials import Credentials
from podsync.limits import DeferredError, Gate, Pace, StoppedError, Visit
from podsync.services import Services
from podsync.store.documents import Record
from podsync.sync.check import Check
from podsync.sync.result import Outcome, Result
from podsync.sync.run import Run, SupersededError, rng

log = logging.getLogger(__name__)

OFFLINE = "no host could be reached, so our own network seems to be down; the feed is still due"

# Each ends the run, or keeps it and returns None to end it later.
type OnUnreachable = Callable[[Run, FeedError], Result | None]
type OnDeferred = Callable[[Run, DeferredError], Result]


class Syncer:
    """What all the outgoing requests of a process share."""

    def __init__(self, services: Services, *, slots: int | None = None) -> None:
        """`slots` is a worker's concurrency. A command has nobody to keep slots free for."""
        self.services = services
        self.fetcher = Fetcher(services.settings)
        self.credentials = Credentials(services.settings.credentials_file)
        self.credentials.load()
        self.gate = Gate(services.redis, services.settings, slots)
        self._pace = Pace("feeds", services.settings.feeds_per_minute)

    def visit(self, pace: Pace | None = None, *, urgent: bool = False, podcast_id: str = "") -> Visit:
        """Manners for one job's fetches. They end before a lease taken just now would."""
        settings = self.services.settings
        return Visit(
            self.gate,
            seconds=0.9 * settings.lease_seconds,
            pace=pace,
            urgent=urgent,
            podcast_id=podcast_id,
            longest_hold=settings.max_retry_wait_seconds,
        )

    def sync(
        self,
        podcast: Record,
        on_unreachable: OnUnreachable,
        on_deferred: OnDeferred,
        *,
        urgent: bool = False,
        force: bool = False,
    ) -> Result | None:
        """Checks a podcast whose lease has just started."""
        run = Run(self.services, podcast)
        visit = self.visit(self._pace, urgent=urgent, podcast_id=str(podcast["_id"]))
        try:
            with visit:
                Check(run, visit, self.fetcher, self.credentials).perform(force=force)
            return run.succeed()
        except FeedError as error:
            return on_unreachable(run, error) if error.unreachable else self.fail(run, error)
        except DeferredError as deferral:
            return on_deferred(run, deferral)
        except StoppedError as stop:
            return self.leave_due(run, Outcome.STOPPED, str(stop))
        except SupersededError as error:
            return run.give_up(Outcome.SUPERSEDED, "superseded", str(error))
        except WriteError, BulkWriteError:
            # Such as by a validator or an index of the app's. The other podcasts may be fine.
            log.exception("write_refused", extra={"podcast_id": str(podcast["_id"])})
            return self.fail(run, FeedError("write_refused", "MongoDB refused to store it; see the log"))
        except PyMongoError, RedisError:
            leases.release(self.services, [run.lease])
            raise
        except Exception:
            # Without a failure wait, a feed that trips a bug of ours would be fetched at every tick.
            log.exception("internal_error", extra={"podcast_id": str(podcast["_id"])})
            return self.fail(
                run, FeedError("internal_error", "podsync itself failed on this feed; see the log")
            )
        finally:
            if visit.began_at is None:
                forget_waiting(self.services, [run.lease.podcast_id])

    def fail(self, run: Run, error: FeedError) -> Result:
        try:
            return run.fail(error)
        except SupersededError as superseded:
            run.result.reports.clear()
            run.result.error = None
            return run.give_up(Outcome.SUPERSEDED, "superseded", str(superseded))

    def leave_due(self, run: Run, outcome: Outcome, message: str) -> Result:
        # Offline, it goes to the back of the line, so that dead hosts cannot keep others from a try.
        leases.release(self.services, [run.lease], due_at=clock.now() if outcome is Outcome.OFFLINE else None)
        return run.give_up(outcome, outcome.value, message)

    def postpone(self, run: Run, deferral: DeferredError, seconds: float = 0) -> Result:
        """Until the host's Retry-After has passed, or else for `seconds`."""
        wait = deferral.seconds * rng.uniform(1, 1.05) or seconds
        leases.put_off(
            self.services, run.lease, clock.after(clock.now(), wait), f"Put off, because {deferral}."
        )
        return run.give_up(Outcome.DEFERRED, deferral.code, str(deferral))

    def close(self) -> None:
        self.gate.stop()
        self.gate.shared.close()
        self.fetcher.close()
