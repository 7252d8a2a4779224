"""Counts the catalogue by its exceptions, so that the healthy bulk of it is never read."""

from datetime import datetime

from podsync.dispatch.due import ACTIVE, FALSE, interval_of
from podsync.services import Services
from podsync.store.documents import NOT_BLANK, Record

WORST_HOSTS = 10
KEYS_PER_DOCUMENT = 10  # a count that the index alone answers may go this much further
MOST_INTERVALS = 50_000
_EITHER = {"$in": [None, False, True]}
_WITH_URL = {"feed_url": NOT_BLANK, "is_favorite": _EITHER}
_PENDING = {"episode_sync_status": {"$in": [None, "pending"]}}
_IS_SCHEDULED = {"$and": [{"$gt": ["$feed_url", ""]}, {"$not": {"$or": ["$paused", "$gone", "$local"]}}]}


class Census:
    """No query reads more than `most` podcasts. `estimated` tells whether one had to stop there."""

    def __init__(self, services: Services, now: datetime, most: int) -> None:
        self._services = services
        self._now = now
        self._most = most
        self._estimated = False

    def take(self, total: int) -> Record:
        failures = self._failures()
        counts = self._flags() | failures.pop("counts")
        counts["by_status"] = self._statuses(total, failures.pop("by_status"))
        interval = self._mean_interval()
        return {
            "counts": {"total": total} | counts,
            "failures": failures,
            "mean_interval": interval,
            "estimated": self._estimated,
        }

    def _count(self, query: Record, index: str) -> int:
        most = KEYS_PER_DOCUMENT * self._most
        count = self._count_up_to(most, query, index)
        self._estimated |= count > most
        return count

    def _count_up_to(self, most: int, query: Record, index: str) -> int:
        """One more than `most` means that there are more."""
        return self._services.podcasts.count_documents(query, hint=index, limit=most + 1)

    def _flags(self) -> Record:
        local = self._count(_WITH_URL | {"paused": FALSE, "gone": FALSE, "local": True}, "due")
        return {
            "favorites": self._count(ACTIVE | {"is_favorite": True}, "due"),
            "gone": self._count(_WITH_URL | {"paused": _EITHER, "gone": True}, "due"),
            "paused": self._count(_WITH_URL | {"paused": True, "gone": FALSE}, "due"),
            "local": local + self._count({"feed_url": {"$in": [None, ""]}}, "feed_url"),
        }

    def _statuses(self, total: int, broken: dict[str, int]) -> dict[str, int]:
        """Of `pending` and `ok`, one is usually small, and the other is what is left over."""
        rest = total - sum(broken.values())
        pending = self._count_up_to(self._most, _PENDING, "status")
        if pending > self._most:
            ok = self._count_up_to(self._most, {"episode_sync_status": "ok"}, "status")
            pending = self._count(_PENDING, "status") if ok > self._most else rest - ok
        return {"pending": pending, "ok": max(0, rest - pending), "failing": 0, "unavailable": 0} | broken

    def _failures(self) -> Record:
        scheduled = {"$match": {"scheduled": True}}
        waits = {
            "$and": ["$consecutive_episode_sync_failures", {"$gt": ["$next_episode_sync_at", self._now]}]
        }
        fields = {"status": "$episode_sync_status", "cause": "$episode_sync_error", "host": "$feed_host"}
        facets = {
            "statuses": _tally("status"),
            "waits": [scheduled, *_tally("waits")],
            "causes": [scheduled, *_tally("cause")],
            "hosts": [scheduled, *_tally("host"), {"$limit": WORST_HOSTS}],
        }
        pipeline: list[Record] = [
            {"$match": {"episode_sync_status": {"$in": ["failing", "unavailable"]}}},
            {"$limit": self._most + 1},
            {"$project": fields | {"waits": waits, "scheduled": _IS_SCHEDULED}},
            {"$facet": facets},
        ]
        found = self._services.podcasts.aggregate(pipeline, hint="status").next()
        tallies = {name: {row["_id"]: row["count"] for row in rows} for name, rows in found.items()}
        self._estimated |= sum(tallies["statuses"].values()) > self._most
        waiting = tallies["waits"]
        return {
            "counts": {"failing": sum(waiting.values()), "in_failure_wait": waiting.get(True, 0)},
            "by_status": tallies["statuses"],
            "by_cause": [{"cause": cause, "count": count} for cause, count in tallies["causes"].items()],
            "by_host": [{"host": host, "count": count} for host, count in tallies["hosts"].items()],
        }

    def _mean_interval(self) -> float:
        """The ordinary podcasts' harmonic mean. Ids are random, so the first ones are a fair sample."""
        settings = self._services.settings
        if settings.cadence == "fixed":
            return settings.interval_seconds
        pipeline: list[Record] = [
            {"$limit": min(self._most, MOST_INTERVALS)},
            {"$match": ACTIVE | {"is_favorite": FALSE}},
            {"$project": {"_id": 0, "episode_sync_interval_seconds": 1}},
        ]
        podcasts = self._services.podcasts.aggregate(pipeline, hint="_id_", batchSize=self._most)
        rates = [1 / interval_of(podcast, settings) for podcast in podcasts]
        return len(rates) / sum(rates) if rates else settings.interval_seconds


def _tally(field: str) -> list[Record]:
    key = {"$ifNull": [f"${field}", "unknown"]}
    return [{"$group": {"_id": key, "count": {"$sum": 1}}}, {"$sort": {"count": -1, "_id": 1}}]
