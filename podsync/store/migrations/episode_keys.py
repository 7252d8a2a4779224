"""The steps that fill in `dedupe_key`."""

from collections import Counter
from collections.abc import Iterator
from itertools import batched, groupby
from operator import itemgetter
from typing import Any

from pymongo import UpdateMany, UpdateOne
from pymongo.collection import Collection
from pymongo.errors import BulkWriteError

from podsync.store.documents import NOT_BLANK, Record
from podsync.store.duplicates import raise_unless_duplicates
from podsync.store.migrations.key_rules import FIELDS, assign_keys
from podsync.store.migrations.step import Step

KEYLESS = {"dedupe_key": {"$in": [None, ""]}, "duplicate_of": None}
# The work that is left, so that a resumed or repeated run reads nothing else. Syncs add nothing to it.
KEYLESS_INDEX = {"name": "keyless", "key": {"podcast_id": -1}, "partialFilterExpression": KEYLESS}
PODCASTS_PER_QUERY = 20_000
WRITES_PER_BATCH = 1000


def release_repeated_keys(episodes: Collection[Record]) -> Iterator[Step]:
    """Keys that the app wrote twice would stop the unique index. All holders but one get theirs anew."""
    group = {"_id": {"podcast": "$podcast_id", "key": "$dedupe_key"}, "ids": {"$push": "$_id"}}
    pipeline: list[Record] = [
        {"$match": {"dedupe_key": NOT_BLANK}},
        {"$sort": {"_id": 1}},
        {"$group": group},
        {"$match": {"ids.1": {"$exists": True}}},
    ]
    writes = [
        UpdateMany(
            {"_id": {"$in": holders["ids"][1:]}, "dedupe_key": holders["_id"]["key"]},
            {"$unset": {"dedupe_key": 1}},
        )
        for holders in episodes.aggregate(pipeline, allowDiskUse=True)
    ]
    if writes:
        yield Step(
            f"Leave one holder for each repeated dedupe_key: {len(writes)}",
            lambda: episodes.bulk_write(writes),
        )


def fill_keys(episodes: Collection[Record]) -> Iterator[Step]:
    """Reads twice, once to count and once to write, so that memory follows the largest podcast."""
    counts = Counter(name for _, fields in _assignments(episodes) for name in fields)
    if counts:
        description = (
            f"Fill in dedupe_key (episodes: {counts['dedupe_key']}) "
            f"and mark surplus copies with duplicate_of (episodes: {counts['duplicate_of']})"
        )
        yield Step(description, lambda: _write_keys(episodes))


def _write_keys(episodes: Collection[Record]) -> None:
    for batch in batched(_assignments(episodes), WRITES_PER_BATCH, strict=False):
        writes = [UpdateOne({"_id": id, **KEYLESS}, {"$set": fields}) for id, fields in batch]
        try:
            episodes.bulk_write(writes, ordered=False)
        except BulkWriteError as error:
            raise_unless_duplicates(error)  # a running sync took the key first


def _assignments(episodes: Collection[Record]) -> Iterator[tuple[Any, Record]]:
    waiting = KEYLESS | {"podcast_id": {"$ne": None}}
    groups = episodes.aggregate([{"$match": waiting}, {"$group": {"_id": "$podcast_id"}}], allowDiskUse=True)
    podcast_ids = [group["_id"] for group in groups]
    for chunk in batched(podcast_ids, PODCASTS_PER_QUERY, strict=False):
        query = {"podcast_id": {"$in": chunk}, "duplicate_of": None}
        with episodes.find(
            query, FIELDS, sort=[("podcast_id", 1)], allow_disk_use=True, batch_size=5000
        ) as found:
            for _, of_podcast in groupby(found, itemgetter("podcast_id")):
                yield from assign_keys(list(of_podcast))
