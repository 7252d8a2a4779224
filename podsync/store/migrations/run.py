"""Compares the database with what it should be, and closes the gap. So it needs no lock and no cursor."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from bson import ObjectId
from pymongo.errors import OperationFailure

from podsync.errors import PodsyncError
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.migrations.episode_keys import fill_keys, release_repeated_keys
from podsync.store.migrations.indexes import index_steps
from podsync.store.migrations.record import FORMAT_VERSION, record_step, record_version, stored_version
from podsync.store.migrations.step import Step

ATTEMPTS = 5
# Another run changed an index under ours (not found, conflicting options or keys, build aborted): plan again.
OUTRUN = {27, 85, 86, 276}


def migrate(
    services: Services, *, dry_run: bool = False, announce: Callable[[Step], object] = lambda step: None
) -> list[Step]:
    """Returns the steps taken, or those that a dry run would take. `announce` gets each as it begins."""
    steps = []
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            for step in _steps(services):
                announce(step)
                if not dry_run:
                    step.apply()
                    record_step(services, step.description)
                steps.append(step)
            break
        except OperationFailure as error:
            if not attempts_left or error.code not in OUTRUN:
                raise
    return steps


def migrate_patiently(settings: Settings, **options: Any) -> list[Step]:
    """On connections with no time limit, since a large index takes longer than any query should."""
    url = str(settings.mongo_url)
    if "sockettimeoutms" not in url.lower():
        url += f"{'&' if '?' in url else '?'}socketTimeoutMS=0"
    with closing(Services(settings.model_copy(update={"mongo_url": url}))) as services:
        return migrate(services, **options)


def _steps(services: Services) -> Iterator[Step]:
    """Lazy, so that each step is planned on what the earlier ones left."""
    version = stored_version(services)
    if not version:
        _refuse_ids_as_text(services)
    indexes = index_steps(services)
    yield from indexes.early_drops  # first, since a TTL index is deleting episodes right now
    if indexes.builds_unique_key:
        yield from release_repeated_keys(services.episodes)
    yield from indexes.builds
    yield from indexes.late_drops
    yield from fill_keys(services.episodes)
    if version < FORMAT_VERSION:
        yield Step(f"Record format {FORMAT_VERSION}", partial(record_version, services))


def _refuse_ids_as_text(services: Services) -> None:
    """A sync would not find such episodes, and would store them all again."""
    episode = services.episodes.find_one({"podcast_id": {"$regex": "^[0-9a-f]{24}$"}}, {"podcast_id": 1})
    if episode and services.podcasts.find_one({"_id": ObjectId(episode["podcast_id"])}, {"_id": 1}):
        raise PodsyncError(
            f"Episode {episode['_id']} has its podcast's ObjectId as text in podcast_id. "
            "Convert them all first: db.episodes.updateMany({podcast_id: /^[0-9a-f]{24}$/}, "
            '[{$set: {podcast_id: {$toObjectId: "$podcast_id"}}}])'
        )
