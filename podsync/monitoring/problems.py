"""What is wrong, in plain sentences, by the name of its alert. Pure."""

from collections.abc import Iterator
from math import floor

from podsync.cadence.explain import duration
from podsync.jobs import BACKFILL
from podsync.monitoring import thresholds
from podsync.store.documents import Record

type Problems = Iterator[tuple[str, str]]


def find_problems(status: Record) -> dict[str, str]:
    """Causes come before their effects."""
    checks = (_services, _dispatcher, _queues, _capacity, _lateness, _failure_rate, _side_work)
    return dict(problem for check in checks for problem in check(status))


def percent(share: float | None) -> str:
    """Rounded down, so that a miss never reads as the target."""
    return "-" if share is None else f"{floor(round(share * 10_000, 6)) / 100:g}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _services(status: Record) -> Problems:
    if not status["redis_up"]:
        yield "redis_down", "Redis is not reachable, so no job runs and the queues cannot be read."
    if status["offline"]:
        yield "offline", "The workers reach no feed host. Check their network, DNS and proxy."


def _dispatcher(status: Record) -> Problems:
    dispatcher = status["dispatcher"]
    if dispatcher["silent"]:
        seconds = dispatcher["seconds_since_tick"]
        fact = "has never run" if seconds is None else f"last ran {duration(seconds)} ago"
        yield (
            "dispatcher_silent",
            f"The dispatcher {fact}. It needs beat, and a worker on the dispatch queue.",
        )
    if not dispatcher["enabled"]:
        yield (
            "dispatch_off",
            "Dispatch is off (PODSYNC_DISPATCH_ENABLED), so no check is scheduled.",
        )


def _queues(status: Record) -> Problems:
    limit = status["capacity"]["queue_age_limit_seconds"]
    ages = {name: queue["age_seconds"] for name, queue in status["queues"].items() if name != BACKFILL.queue}
    if old := [f"{duration(age)} in {name}" for name, age in ages.items() if age > limit]:
        yield "queue_age", f"Jobs have waited {' and '.join(old)}. Start or add workers."


def _capacity(status: Record) -> Problems:
    capacity = status["capacity"]
    if capacity["over_capacity"]:
        fact = f"The limit of {capacity['limit_per_minute']:,.10g} feeds a minute is too low."
        yield "over_capacity", f"{fact} Set PODSYNC_FEEDS_PER_MINUTE to {capacity['limit_needed']} or more."


def _lateness(status: Record) -> Problems:
    favorites, coverage = status["late_favorites"], status["coverage"]
    if favorites["count"]:
        worst = "".join(f", the worst by {duration(p['seconds_late'])}" for p in favorites["worst"][:1])
        yield "late_favorites", f"{counted(favorites['count'], 'favourite')} missed a check{worst}."
    if coverage["active"] and coverage["on_time_share"] < thresholds.COVERAGE:
        late = f"{coverage['late']:,} of {counted(coverage['active'], 'active podcast')} missed a check"
        yield "coverage", f"{late}, so {percent(coverage['on_time_share'])} are on time."


def _failure_rate(status: Record) -> Problems:
    checks, failed = status["failures"]["recent_checks"], status["failures"]["recent_failures"]
    if checks >= thresholds.FAILURE_RATE_LEAST_CHECKS and failed / checks > thresholds.FAILURE_RATE:
        yield "failure_rate", f"{failed:,} of the last {checks:,} checks failed."


def _side_work(status: Record) -> Problems:
    backfill, webhooks = status["backfill"], status["webhooks"]
    if backfill["stuck"]:
        fact = f"The backfill has not moved for {duration(backfill['stalled_seconds'])}."
        yield "backfill_stuck", f"{fact} It needs a worker on the backfill queue."
    if webhooks["oldest_seconds"] > thresholds.WEBHOOK_WAIT_TICKS * status["dispatcher"]["tick_seconds"]:
        waiting = f"The webhook receiver has yet to accept {counted(webhooks['pending'], 'event')}"
        yield "webhook_backlog", f"{waiting}, the oldest from {duration(webhooks['oldest_seconds'])} ago."
