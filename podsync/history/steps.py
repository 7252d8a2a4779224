"""One step of a backfill: a turn, a request, and a fenced write. Workers and commands share it."""

import logging
import random
import time

from pymongo.errors import PyMongoError
from redis import RedisError

from podsync import clock
from podsync.errors import FeedError, NotFoundError
from podsync.history import outages
from podsync.history.index_client import WRONG_KEYS
from podsync.history.index_lane import ask_index
from podsync.history.page_lane import cause_of, read_page
from podsync.history.turn import Turns
from podsync.history.walk import (
    CURSOR,
    DUE_AT,
    EARLIEST_DUE,
    LANE,
    REASON,
    STATUS,
    WALK,
    Lane,
    Walk,
    going_on,
    unmoved,
)
from podsync.limits import DeferredError, StoppedError, Visit
from podsync.store.documents import Record
from podsync.sync.syncer import Syncer

log = logging.getLogger(__name__)

_ADDRESS = ("feed_url", "previous_feed_urls", "same_as")
_IDENTITY = ("title", "guid", "current_guid", "podcast_index_id", "private")
_FIELDS = dict.fromkeys((*_ADDRESS, *_IDENTITY, CURSOR, DUE_AT, REASON, WALK), 1)
_WORK = {"pages": read_page, "index": ask_index}


class Stepper:
    def __init__(self, syncer: Syncer) -> None:
        self.turns = Turns(syncer.services)
        self._syncer, self._services = syncer, syncer.services

    def step(self, lane: Lane, among: Record) -> bool:
        """For the podcast that has waited longest in the lane. False if the turn was not to be had."""
        with self.turns.take(lane) as turn:
            if not turn:
                return False
            waiting = among | {LANE: lane, DUE_AT: {"$lte": clock.now()}}
            if podcast := self._services.podcasts.find_one(waiting, _FIELDS, sort=EARLIEST_DUE):
                with self._syncer.visit(self.turns.paces[lane]) as visit:
                    update = self._attempt(lane, visit, podcast)
                if visit.began_at:
                    turn.requested_at = clock.after(clock.now(), visit.began_at - time.monotonic())
                    self._services.counters.add(f"backfill_requests:{lane}")
                if update:
                    self._services.podcasts.update_one(unmoved(podcast), update, hint="_id_")
            return True

    def _attempt(self, lane: Lane, visit: Visit, podcast: Record) -> Record | None:
        """The podcast's update."""
        walk, about = Walk.of(podcast), {"podcast_id": str(podcast["_id"]), "lane": lane}
        try:
            moved = _WORK[lane](self._syncer, visit, podcast, walk)
        except FeedError as error:
            return self._failed(walk, error, about)
        except DeferredError as deferral:
            return self._deferred(podcast, walk, deferral)
        except StoppedError, NotFoundError:
            return None
        except PyMongoError, RedisError:
            raise
        except Exception:
            # Without a wait, a page that trips a bug of ours would keep the front of its lane.
            log.exception("internal_error", extra=about)
            return self._failed(
                walk, FeedError("internal_error", "podsync itself failed; see the log"), about
            )
        log.info("backfill_step", extra=about | {"pages": moved.pages})
        # An archive goes to the back of its lane after each page. The Index's two calls stay together.
        return going_on(moved.recovered(), clock.now() if lane == "pages" else podcast[DUE_AT])

    def _failed(self, walk: Walk, error: FeedError, about: Record) -> Record:
        cause = cause_of(error, walk)
        log.log(
            logging.ERROR if error.code == WRONG_KEYS else logging.INFO,
            "backfill_error",
            extra=about | {"cause": cause},
        )
        update = outages.after_failure(
            walk, error, cause, clock.now(), self._services.settings, random.random()
        )
        if update["$set"][STATUS] == "failed":
            self._services.counters.add("backfills:failed")
        return update

    def _deferred(self, podcast: Record, walk: Walk, deferral: DeferredError) -> Record:
        due_at = clock.after(clock.now(), deferral.seconds or self._services.settings.retry_base_seconds)
        cause = cause_of(FeedError(deferral.code, str(deferral)), walk)
        return going_on(walk, due_at, podcast.get(REASON) or cause)
