"""The time series of health samples."""

from collections.abc import Mapping
from datetime import datetime

from podsync import clock
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.monitoring import HealthSample
from podsync.units import HOUR

RETENTION_HOURS = 30 * 24
_COUNTERS = {
    "checks": ("syncs:changed", "syncs:unchanged", "syncs:failed"),
    "failures": ("syncs:failed",),
    "episodes_added": ("episodes_added",),
    "late_favorite_checks": ("late_checks:favorite",),
}
_WORST = {
    "coverage": "$min",
    "on_time": "$min",
    "late_favorites": "$max",
    "failing_share": "$max",
    "queue_length": "$max",
    "queue_age_seconds": "$max",
}
_FLOWS = ("checks", "failures", "episodes_added")


def make_sample(status: Record, counters: Mapping[str, float], previous: Record | None) -> Record:
    now, queue = datetime.fromisoformat(status["at"]), status["queues"]["feeds"]
    totals = {name: round(sum(counters.get(part, 0) for part in parts)) for name, parts in _COUNTERS.items()}
    return _growth(totals, previous["totals"] if previous else totals) | {
        "_id": now,
        "seconds": (now - previous["_id"]).total_seconds() if previous else 0,
        "totals": totals,
        "tick_seconds": status["dispatcher"]["tick_seconds"],
        "dispatch_enabled": status["dispatcher"]["enabled"],
        "active": status["coverage"]["active"],
        "coverage": status["coverage"]["share"],
        "on_time": status["coverage"]["on_time_share"],
        "late_favorites": status["late_favorites"]["count"],
        "failing_share": status["failures"]["share"],
        "queue_length": queue["length"],
        "queue_age_seconds": queue["age_seconds"],
        "queue_age_limit_seconds": status["capacity"]["queue_age_limit_seconds"],
    }


def _growth(totals: dict[str, int], before: dict[str, int]) -> Record:
    """A total that fell means that Redis was emptied, and all of them began again at 0."""
    if any(total < before[name] for name, total in totals.items()):
        return dict(totals)
    return {name: total - before[name] for name, total in totals.items()}


def store_sample(services: Services, sample: Record) -> None:
    samples = services.collection(HealthSample)
    samples.replace_one({"_id": sample["_id"]}, sample, upsert=True)
    samples.delete_many({"_id": {"$lt": clock.after(sample["_id"], -RETENTION_HOURS * HOUR)}})


def latest_sample(services: Services, until: datetime) -> Record | None:
    return services.collection(HealthSample).find_one({"_id": {"$lte": until}}, sort=[("_id", -1)])


def samples_after(services: Services, start: datetime) -> list[Record]:
    return services.collection(HealthSample).find({"_id": {"$gt": start}}, sort=[("_id", 1)]).to_list()


def read_samples(services: Services, *, hours: float, most: int) -> list[Record]:
    """At most `most` JSON-ready points, oldest first. Each has the worst values of its stretch of time.

    A point has `at`, `coverage` and `on_time` (0 to 1, or None with no active podcast), `late_favorites`,
    `failing_share`, `queue_length` and `queue_age_seconds` (of `feeds`), `checks_per_minute`,
    `failures_per_minute` and `episodes_added_per_minute`. A stretch without a sample has no point.
    """
    now, seconds = clock.now(), min(hours, RETENTION_HOURS) * HOUR
    stretch = {"$floor": {"$divide": [{"$subtract": [now, "$_id"]}, seconds * 1000 / most]}}
    worst = {name: {pick: f"${name}"} for name, pick in _WORST.items()}
    sums = {name: {"$sum": f"${name}"} for name in ("seconds", *_FLOWS)}
    pipeline: list[Record] = [
        {"$match": {"_id": {"$gt": clock.after(now, -seconds), "$lte": now}}},
        {"$group": {"_id": stretch, "at": {"$max": "$_id"}} | worst | sums},
        {"$sort": {"at": 1}},
    ]
    groups = services.collection(HealthSample).aggregate(pipeline, batchSize=most + 1).to_list()
    return [_point(group) for group in groups[-most:]]


def _point(group: Record) -> Record:
    minutes = group["seconds"] / 60
    rates = {f"{name}_per_minute": round(group[name] / minutes, 2) if minutes else 0 for name in _FLOWS}
    return {"at": group["at"].isoformat()} | {name: group[name] for name in _WORST} | rates
