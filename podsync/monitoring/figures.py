"""The arithmetic of `status`. Pure."""

from math import ceil

from podsync.dispatch.budget import FAVORITE_SHARE
from podsync.monitoring.survey import Survey
from podsync.monitoring.thresholds import queue_age_limit
from podsync.settings import Settings
from podsync.store.documents import Record


def counts(survey: Survey) -> Record:
    counted: Record = survey.census.value["counts"]
    scheduled = max(0, survey.total - counted["gone"] - counted["paused"] - counted["local"])
    return counted | {
        "total": survey.total,
        "scheduled": scheduled,
        "active": max(0, scheduled - counted["in_failure_wait"]),
        "as_of": survey.census.at.isoformat(),
        "estimated": survey.census.value["estimated"],
    }


def coverage(active: int, lateness: Record) -> Record:
    """A new podcast is not covered until its first check, but is on time for one interval."""
    favorites, others = lateness["favorites"], lateness["others"]
    late = min(active, favorites["late"] + others["late"])
    new = min(active - late, favorites["new"] + others["new"])
    return {
        "share": (active - late - new) / active if active else None,
        "on_time_share": (active - late) / active if active else None,
        "active": active,
        "checked": active - late - new,
        "new": new,
        "late": late,
        "worst": others["worst"],
        "estimated": lateness["estimated"],
    }


def capacity(counts: Record, mean_interval: float, settings: Settings) -> Record:
    favorites = counts["favorites"] * 60 / settings.favorite_interval_seconds
    others = max(0, counts["scheduled"] - counts["favorites"]) * 60 / mean_interval
    needed = round(max(favorites + others, favorites / FAVORITE_SHARE if others else 0), 6)
    return {
        "limit_per_minute": settings.feeds_per_minute,
        "demand_per_minute": round(favorites + others, 3),
        "favorite_demand_per_minute": round(favorites, 3),
        "utilization": needed / settings.feeds_per_minute,
        "limit_needed": ceil(needed),
        "over_capacity": needed > settings.feeds_per_minute,
        "queue_age_limit_seconds": queue_age_limit(settings),
    }


def failures(counts: Record, breakdown: Record, recent_samples: list[Record]) -> Record:
    return breakdown | {
        "count": counts["failing"],
        "share": min(1, counts["failing"] / counts["scheduled"]) if counts["scheduled"] else 0,
        "recent_checks": sum(sample["checks"] for sample in recent_samples),
        "recent_failures": sum(sample["failures"] for sample in recent_samples),
    }
