"""The record of a database's format and of what was done to it."""

from bson import json_util
from pymongo.collection import Collection

from podsync.clock import now
from podsync.errors import PodsyncError
from podsync.services import Services
from podsync.store.documents import Record

FORMAT_VERSION = 1
KEPT_STEPS = 500
_RECORD = {"_id": "format"}


def stored_version(services: Services) -> int:
    """0 for a database that was never fully migrated. One of a newer format is refused."""
    version: int = (_records(services).find_one(_RECORD, {"version": 1}) or {}).get("version", 0)
    if version > FORMAT_VERSION:
        raise PodsyncError(
            f"The database has format {version}, but this release knows {FORMAT_VERSION}. Upgrade podsync."
        )
    return version


def require_migrated(services: Services) -> None:
    if stored_version(services) < FORMAT_VERSION:
        raise PodsyncError(f"The database {services.db.name} is not migrated. Run `podsync migrate`.")


def record_version(services: Services) -> None:
    _records(services).update_one(_RECORD, {"$max": {"version": FORMAT_VERSION}}, upsert=True)


def record_step(services: Services, description: str) -> None:
    entries = [{"at": now(), "step": description}]
    update = {"$push": {"history": {"$each": entries, "$slice": -KEPT_STEPS}}}
    _records(services).update_one(_RECORD, update, upsert=True)


def owed_indexes(services: Services) -> dict[str, list[Record]]:
    """The app's indexes, by collection, that were dropped to make way and are yet to be built again."""
    owed = (_records(services).find_one(_RECORD, {"owed": 1}) or {}).get("owed", {})
    return {collection: json_util.loads(indexes) for collection, indexes in owed.items()}


def record_owed_indexes(services: Services, collection: str, indexes: list[Record]) -> None:
    update = {"$set": {f"owed.{collection}": json_util.dumps(indexes)}}
    _records(services).update_one(_RECORD, update, upsert=True)


def _records(services: Services) -> Collection[Record]:
    return services.db["podsync_migrations"]
