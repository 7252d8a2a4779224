"""Prometheus metrics. They come from MongoDB and Redis, so every server gives the same, for all workers."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from pymongo.errors import PyMongoError

from podsync.monitoring.status import quick_status, read_broker
from podsync.services import Services
from podsync.store.documents import Record
from podsync.sync.result import Outcome

CONTENT_TYPE = CONTENT_TYPE_PLAIN_0_0_4

# Name: the section and key in `status`, and the help text.
GAUGES = {
    "coverage_ratio": ("coverage", "share", "Share of active podcasts checked within their interval."),
    "on_time_ratio": ("coverage", "on_time_share", "Coverage, with one interval of grace for new podcasts."),
    "late_podcasts": ("coverage", "late", "Active podcasts past their interval."),
    "late_favorites": ("late_favorites", "count", "Active favourites past their interval."),
    "favorites": ("counts", "favorites", "Scheduled favourites."),
    "episodes": ("counts", "episodes", "Stored episodes."),
    "failing_ratio": ("failures", "share", "Share of scheduled podcasts whose last check failed."),
    "limit_per_minute": ("capacity", "limit_per_minute", "Checks a minute that the settings allow."),
    "demand_per_minute": ("capacity", "demand_per_minute", "Checks a minute that the intervals call for."),
    "capacity_used_ratio": ("capacity", "utilization", "The limit needed, over the limit set."),
    "queue_age_limit_seconds": ("capacity", "queue_age_limit_seconds", "The most that a job should wait."),
    "dispatch_enabled": ("dispatcher", "enabled", "1 while dispatch is on."),
    "dispatcher_silent": ("dispatcher", "silent", "1 when the dispatcher has missed five ticks."),
    "dispatcher_age_seconds": ("dispatcher", "seconds_since_tick", "Time since the dispatcher last ran."),
    "backfill_waiting": ("backfill", "waiting", "Podcasts waiting for their history, up to 1,000."),
    "backfill_stalled_seconds": ("backfill", "stalled_seconds", "Time since the backfill last moved."),
    "backfill_stuck": ("backfill", "stuck", "1 when the backfill has work and has stopped moving."),
    "webhook_backlog": ("webhooks", "pending", "Events that the receiver has yet to accept."),
    "webhook_backlog_age_seconds": ("webhooks", "oldest_seconds", "Age of the oldest of those events."),
    "podping_lag_seconds": ("podping", "lag_seconds", "Age of the last block that the listener read."),
}
STATES = ("active", "in_failure_wait", "paused", "gone", "local")
# Name: the label, and the help text. A counter that is not listed is still exported.
COUNTERS = {
    "syncs": ("outcome", "Syncs by outcome."),
    "failures": ("code", "Failed checks by cause."),
    "late_checks": ("kind", "Checks that came after their interval."),
    "webhooks": ("outcome", "Webhook deliveries by outcome."),
    "pushes": ("outcome", "WebSub pushes by outcome."),
    "pings": ("outcome", "Feed URLs named by Podping."),
    "backfills": ("status", "Backfills that ended, by their end state."),
    "backfill_requests": ("lane", "Requests that the backfill made."),
    "sync_seconds": ("", "Time spent in syncs."),
    "episodes_added": ("", "Episodes that syncs and pushes added."),
    "episodes_updated": ("", "Episodes that syncs and pushes changed."),
    "dispatched": ("", "Jobs that the dispatcher enqueued."),
}
# Without a 0 before it, Prometheus does not see a counter's first step.
ZEROS = dict.fromkeys(
    [
        *(f"syncs:{outcome}" for outcome in Outcome),
        *("late_checks:favorite", "late_checks:other"),
        *(name for name, (label, _) in COUNTERS.items() if not label),
    ],
    0.0,
)


@dataclass(frozen=True, slots=True)
class _Collected:
    families: Iterable[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


def render(services: Services) -> bytes:
    """With a service down, gives what the other one knows."""
    return generate_latest(_Collected(_collect(services)))


def queue_metrics(queues: Record) -> Iterator[Metric]:
    for key, text in [("length", "Jobs waiting in a queue."), ("age_seconds", "Age of its oldest job.")]:
        yield _gauges(f"queue_{key}", text, "queue", {name: queue[key] for name, queue in queues.items()})


def _collect(services: Services) -> Iterator[Metric]:
    broker = read_broker(services)
    try:
        status = quick_status(services, broker)
    except PyMongoError:
        status = {}
    yield _gauges("service_up", "1 if it answers.", "service", {"mongodb": bool(status), "redis": broker.up})
    if status:
        yield from _status_metrics(status)
    if broker.up:
        yield from queue_metrics(broker.queues)
        yield GaugeMetricFamily("podsync_offline", "1 while the workers reach no host.", broker.offline)
        yield from _counters(ZEROS | broker.counters)


def _status_metrics(status: Record) -> Iterator[Metric]:
    for name, (section, key, text) in GAUGES.items():
        if (value := status[section][key]) is not None:
            yield GaugeMetricFamily(f"podsync_{name}", text, value)
    counts, causes = status["counts"], {row["cause"]: row["count"] for row in status["failures"]["by_cause"]}
    yield _gauges("podcasts", "Podcasts by state.", "state", {state: counts[state] for state in STATES})
    yield _gauges("podcasts_by_status", "Podcasts by sync status.", "status", counts["by_status"])
    yield _gauges("failing_podcasts", "Scheduled podcasts by the cause of their failure.", "code", causes)


def _gauges(name: str, text: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"podsync_{name}", text, labels=[label])
    for key, value in values.items():
        family.add_metric([str(key)], value)
    return family


def _counters(totals: Mapping[str, float]) -> Iterable[Metric]:
    families: dict[str, CounterMetricFamily] = {}
    for key, total in sorted(totals.items()):
        name, _, value = key.partition(":")
        if name not in families:
            label, text = COUNTERS.get(name, ("kind", f"Total of {name.replace('_', ' ')}."))
            families[name] = CounterMetricFamily(f"podsync_{name}", text, labels=[label] if value else [])
        families[name].add_metric([value] if value else [], total)
    return families.values()
