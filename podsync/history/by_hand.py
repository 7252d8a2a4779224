"""Backfilling one podcast here and now, in the same turns as the workers."""

from collections.abc import Iterator

from podsync import clock
from podsync.dispatch.due import FETCHABLE
from podsync.history.outages import is_outage
from podsync.history.steps import Stepper
from podsync.history.triage import triage
from podsync.history.walk import CURSOR, DUE_AT, WALK, Walk
from podsync.ids import Id
from podsync.sync.syncer import Syncer

POLL_SECONDS = 0.1


def follow(syncer: Syncer, podcast_id: Id) -> Iterator[Walk]:
    """Yields the walk before each step, until it ends, has an outage to wait out, or is stopped."""
    services, settings, stepper = syncer.services, syncer.services.settings, Stepper(syncer)
    one = {"_id": podcast_id} | FETCHABLE
    unfinished = one | {DUE_AT: {"$ne": None}}
    while podcast := services.podcasts.find_one(unfinished, {CURSOR: 1, DUE_AT: 1, WALK: 1}):
        walk = Walk.of(podcast)
        wait = (podcast[DUE_AT] - clock.now()).total_seconds()
        if wait > (0 if is_outage(walk, settings) else settings.max_retry_wait_seconds):
            return
        if walk.lane:
            yield walk
            wait = max(wait, (stepper.turns.ready_at()[walk.lane] - clock.now()).total_seconds())
        if syncer.gate.stopped.wait(max(wait, 0)):
            return
        if not (stepper.step(walk.lane, one) if walk.lane else triage(services, one)):
            syncer.gate.stopped.wait(POLL_SECONDS)
