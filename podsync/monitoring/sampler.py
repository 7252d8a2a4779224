"""Once a tick: measures, stores a sample, announces alerts and tidies up."""

import logging
from contextlib import suppress
from datetime import datetime

from redis.exceptions import LockError

from podsync import clock, jobs
from podsync.events.reading import prune_events
from podsync.monitoring import sentry
from podsync.monitoring.alerts import track_alerts
from podsync.monitoring.notes import Note, Notes, read_notes, swap_note
from podsync.monitoring.samples import latest_sample, make_sample, store_sample
from podsync.monitoring.side_work import note_backfill_progress
from podsync.monitoring.status import assemble, read_broker
from podsync.monitoring.survey import full_survey
from podsync.services import Services
from podsync.store.documents import Record

log = logging.getLogger(__name__)

LOCK_KEY = "podsync:sampler:lock"
LOCK_TICKS = 3
SOONEST_TICKS = 0.75  # two beats, and the dispatcher's top-ups, wake the sampler more often than once a tick


def sample_health(services: Services) -> None:
    services.jobs.woke(jobs.SAMPLE)
    tick = services.settings.dispatch_seconds
    lock = services.redis.lock(LOCK_KEY, timeout=LOCK_TICKS * tick, blocking=False)
    if not lock.acquire():
        return
    try:
        now = clock.now()
        previous = latest_sample(services, now)
        if not previous or previous["_id"] <= clock.after(now, -SOONEST_TICKS * tick):
            _sample(services, previous, now)
    finally:
        with suppress(LockError):
            lock.release()


def _sample(services: Services, previous: Record | None, now: datetime) -> None:
    settings, broker, notes = services.settings, read_broker(services), read_notes(services)
    if not broker.up:
        return
    sentry.check_in(settings)
    note_backfill_progress(services, broker.counters, notes, now)
    status = assemble(services, broker, full_survey(services, notes, now), notes, now)
    if latest_sample(services, clock.now()) != previous:
        return  # this one outlasted its lock, and another has counted the same checks
    own = {"dispatch_enabled": settings.dispatch_enabled, "tick_seconds": settings.dispatch_seconds}
    sample = make_sample(status, broker.counters, previous) | own
    store_sample(services, sample)
    _announce(services, notes, _problems(status, sample), now)
    prune_events(services)


def _problems(status: Record, sample: Record) -> dict[str, str]:
    problems = dict(zip(status["alerts"], status["problems"], strict=True))
    if sample["late_favorite_checks"]:
        problems.setdefault("late_favorites", "A favourite was checked later than promised.")
    expected = () if sample["dispatch_enabled"] else ("late_favorites", "coverage")
    return {name: sentence for name, sentence in problems.items() if name not in expected}


def _announce(services: Services, notes: Notes, problems: dict[str, str], now: datetime) -> None:
    before = notes["alerts"]
    tracked, raised = track_alerts(before.value, problems, now, services.settings.dispatch_seconds)
    if tracked == before.value or not swap_note(services, "alerts", before, Note(now, tracked)):
        return
    for name in raised:
        log.warning("alert", extra={"alert": name, "problem": problems[name]})
        sentry.report_alert(services.settings, name, problems[name])
