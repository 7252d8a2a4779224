"""Loads the stored episodes that some items could be, in one query that follows the number of items."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime

from bson import MinKey

from podsync.episodes.changes import BACKFILLED
from podsync.episodes.keys import own_key
from podsync.episodes.model import Stored
from podsync.episodes.renames import DAY
from podsync.ids import Id
from podsync.parse.model import Episode
from podsync.services import Services
from podsync.store.documents import NOT_BLANK, Record

FIELDS = dict.fromkeys([field.name for field in fields(Stored)][1:], 1)
# Beyond this many items the query would be larger than its answer, so all of the podcast is read.
MOST_ITEMS = 2000


def load_candidates(
    services: Services,
    podcast_id: Id,
    items: Sequence[Episode],
    ids: Sequence[Id] = (),
    *,
    nearby: bool = False,
) -> list[Stored]:
    """Those with an item's key, GUID or publish time, those in `ids`, and those `nearby`: within a day."""
    if len(items) > MOST_ITEMS:
        return load_all(services, podcast_id)
    return _load(services, _candidate_query(podcast_id, items, ids, nearby)) if items or ids else []


def load_all(services: Services, podcast_id: Id) -> list[Stored]:
    return _load(services, {"podcast_id": podcast_id})


def _candidate_query(podcast_id: Id, items: Sequence[Episode], ids: Sequence[Id], nearby: bool) -> Record:
    own = {"podcast_id": podcast_id}
    # Were `podcast_id` in every branch, MongoDB would factor it out and then read all of the podcast.
    branches: list[Record] = [{"_id": {"$in": list(ids) or [MinKey()]}}]
    if guids := [item.guid for item in items if item.guid]:
        branches.append(own | {"guid": {"$in": guids, **NOT_BLANK}})
    if items:
        keys = [own_key(item.guid, item.enclosure_url) for item in items]
        branches.append(own | {"dedupe_key": {"$in": keys, **NOT_BLANK}})
        branches.append(own | {"publish_date": {"$in": list({item.publish_date for item in items})}})
    if nearby and (dates := [item.publish_date for item in items if item.publish_date]):
        branches.append(own | {"publish_date": {"$gt": min(dates) - DAY, "$lt": max(dates) + DAY}})
    return {"$or": branches}


def _load(services: Services, query: Record) -> list[Stored]:
    records = services.episodes.find(query, FIELDS | {"duplicate_of": 1}, batch_size=50_000)
    return [_stored(record) for record in records if record.pop("duplicate_of", None) is None]


def _stored(record: Record) -> Stored:
    stored = Stored(record.pop("_id"), **record)
    # An episode that the app stored itself may hold anything.
    if stored.details_digest is None:
        stored.guid = (str(stored.guid).strip() or None) if stored.guid is not None else None
        if not isinstance(stored.publish_date, datetime):
            stored.publish_date = None
    if stored.source != "push" and stored.source not in BACKFILLED:
        stored.source = None
    return stored
