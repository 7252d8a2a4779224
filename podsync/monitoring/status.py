"""The health of the whole system, as one JSON-ready value. `docs/monitoring.md` explains each key.

at, healthy, redis_up, offline
counts          total, scheduled, active, favorites, paused, gone, local, failing, in_failure_wait,
                by_status {pending, ok, failing, unavailable}, episodes, as_of, estimated
coverage        share, on_time_share (None with no active podcast), active, checked, new, late,
                worst [{id, seconds_late}], estimated
late_favorites  count, worst [{id, seconds_late}]
queues          {name: {length, age_seconds}}, empty while Redis is down
capacity        limit_per_minute, demand_per_minute, favorite_demand_per_minute, utilization,
                limit_needed, over_capacity, queue_age_limit_seconds
failures        count, share, by_cause [{cause, count}], by_host [{host, count}],
                recent_checks, recent_failures
dispatcher      enabled, tick_seconds, last_tick_at, seconds_since_tick (None before the first), silent
backfill        waiting (at most 1,000), stalled_seconds, stuck
webhooks        enabled, pending, oldest_seconds
podping         lag_seconds (None if the listener has never run)
alerts          the names of the problems
problems        a sentence for each
"""

from dataclasses import dataclass, field
from datetime import UTC, datetime

from redis import RedisError

from podsync import clock
from podsync.jobs import QUEUES
from podsync.monitoring import figures, thresholds
from podsync.monitoring.notes import Notes, read_notes
from podsync.monitoring.problems import find_problems
from podsync.monitoring.samples import samples_after
from podsync.monitoring.side_work import backfill_state, podping_state, webhook_state
from podsync.monitoring.survey import Survey, quick_survey
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.sync.offline import OFFLINE_KEY
from podsync.sync.tick import LAST_TICK_KEY


@dataclass(frozen=True, slots=True)
class BrokerState:
    up: bool = False
    queues: Record = field(default_factory=dict)
    counters: dict[str, float] = field(default_factory=dict)
    last_tick: datetime | None = None
    offline: bool = False


def read_status(services: Services) -> Record:
    """Reads a bounded number of podcasts. It does without Redis, but not without MongoDB."""
    return quick_status(services, read_broker(services))


def quick_status(services: Services, broker: BrokerState) -> Record:
    notes, now = read_notes(services), clock.now()
    return assemble(services, broker, quick_survey(services, notes, now), notes, now)


def read_broker(services: Services) -> BrokerState:
    try:
        last_tick, offline = services.redis.mget(LAST_TICK_KEY, OFFLINE_KEY)
        queues, counters = read_queues(services), services.counters.read()
    except RedisError:
        return BrokerState()
    ticked = datetime.fromtimestamp(float(last_tick), UTC) if last_tick else None
    return BrokerState(True, queues, counters, ticked, bool(offline))


def read_queues(services: Services) -> Record:
    states = {name: services.jobs.queue_state(name) for name in QUEUES}
    return {name: {"length": s.length, "age_seconds": round(s.age_seconds, 3)} for name, s in states.items()}


def assemble(services: Services, broker: BrokerState, survey: Survey, notes: Notes, now: datetime) -> Record:
    settings = services.settings
    recent = samples_after(services, clock.after(now, -thresholds.RECENT_TICKS * settings.dispatch_seconds))
    counts = figures.counts(survey) | {"episodes": services.episodes.estimated_document_count()}
    favorites = survey.lateness.value["favorites"]
    status = {
        "at": now.isoformat(),
        "redis_up": broker.up,
        "offline": broker.offline,
        "counts": counts,
        "coverage": figures.coverage(counts["active"], survey.lateness.value),
        "late_favorites": {"count": favorites["late"], "worst": favorites["worst"]},
        "queues": broker.queues,
        "capacity": figures.capacity(counts, survey.census.value["mean_interval"], settings),
        "failures": figures.failures(counts, survey.census.value["failures"], recent),
        "dispatcher": _dispatcher(settings, broker, notes, recent, now),
        "backfill": backfill_state(services, broker.counters, notes, now),
        "webhooks": webhook_state(services),
        "podping": podping_state(services, now),
    }
    problems = find_problems(status)
    return status | {"healthy": not problems, "alerts": list(problems), "problems": list(problems.values())}


def _dispatcher(
    settings: Settings, broker: BrokerState, notes: Notes, recent: list[Record], now: datetime
) -> Record:
    """The workers' settings count, not this process's. Their last sample also outlasts an emptied Redis."""
    sampled = notes["lateness"].at if "lateness" in notes else None
    last_tick = broker.last_tick or sampled
    seconds = max(0, round((now - last_tick).total_seconds(), 3)) if last_tick else None
    tick = recent[-1]["tick_seconds"] if recent else settings.dispatch_seconds
    return {
        "enabled": recent[-1]["dispatch_enabled"] if recent else settings.dispatch_enabled,
        "tick_seconds": tick,
        "last_tick_at": last_tick.isoformat() if last_tick else None,
        "seconds_since_tick": seconds,
        "silent": seconds is None or seconds > thresholds.SILENT_TICKS * tick,
    }
