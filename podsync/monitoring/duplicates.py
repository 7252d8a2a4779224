"""Finds episodes that are stored twice. It reads every episode, a few podcasts at a time."""

from collections.abc import Iterator
from itertools import batched

from podsync.services import Services
from podsync.store.documents import Record

PODCASTS_AT_ONCE = 200


def _text(field: str) -> Record:
    return {
        "$trim": {"input": {"$convert": {"input": f"${field}", "to": "string", "onError": "", "onNull": ""}}}
    }


# The identity that `migrate` goes by: GUID and file, or with no file, GUID and date.
_COPIES: list[Record] = [
    {"$project": {"podcast_id": 1, "publish_date": 1, "guid": _text("guid"), "file": _text("enclosure_url")}},
    {"$match": {"$or": [{"guid": {"$ne": ""}}, {"file": {"$ne": ""}}]}},
    {
        "$group": {
            "_id": ["$podcast_id", "$guid", {"$cond": [{"$eq": ["$file", ""]}, "$publish_date", "$file"]}],
            "ids": {"$push": "$_id"},
        }
    },
    {"$match": {"ids.1": {"$exists": True}}},
]


def find_duplicates(services: Services) -> Iterator[Record]:
    """Yields `{podcast_id, episode_ids}` for each set of copies."""
    podcasts = services.podcasts.find({}, {"_id": 1}, hint="_id_", batch_size=10 * PODCASTS_AT_ONCE)
    for batch in batched(podcasts, PODCASTS_AT_ONCE, strict=False):
        listed = {"podcast_id": {"$in": [podcast["_id"] for podcast in batch]}, "duplicate_of": None}
        for copies in services.episodes.aggregate([{"$match": listed}, *_COPIES], allowDiskUse=True):
            yield {"podcast_id": str(copies["_id"][0]), "episode_ids": sorted(map(str, copies["ids"]))}
