"""Loads the stored episodes that some items could be, in one query that follows the number of items."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import UTC, datetime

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
_FIRST, _LAST = datetime.min.replace(tzinfo=UTC) + DAY, datetime.max.replace(tzinfo=UTC) - DAY


def load_candidates(
    services: Services,
    podcast_id: Id,
    items: Sequence[Episode],
    *,
    ids: Sequence[Id] = (),
    listed: bool = False,
    nearby: bool = False,
) -> list[Stored]:
    """Also loads `ids`, all `listed` episodes, and those `nearby`: within a day of the items' span."""
    query = candidate_query(podcast_id, items, ids=ids, listed=listed, nearby=nearby)
    if query is None:
        return []
    return [_stored(record) for record in services.episodes.find(query, FIELDS, batch_size=50_000)]


def candidate_query(
    podcast_id: Id, items: Sequence[Episode], *, ids: Sequence[Id], listed: bool, nearby: bool
) -> Record | None:
    own = {"podcast_id": podcast_id}
    if listed or len(items) > MOST_ITEMS:
        return own | {"duplicate_of": None}
    branches: list[Record] = [{"_id": {"$in": list(ids)}}] if ids else []
    if guids := [item.guid for item in items if item.guid]:
        branches.append(own | {"guid": {"$in": guids, **NOT_BLANK}})
    if items:
        keys = [own_key(item.guid, item.enclosure_url) for item in items]
        dates = {item.publish_date for item in items}
        branches.append(own | {"dedupe_key": {"$in": keys, **NOT_BLANK}})
        branches.append(own | {"publish_date": {"$in": list(dates)}})
        if nearby and (known := [date for date in dates if date and _FIRST < date < _LAST]):
            branches.append(own | {"publish_date": {"$gt": min(known) - DAY, "$lt": max(known) + DAY}})
    return {"$or": branches, "duplicate_of": None} if branches else None


def _stored(record: Record) -> Stored:
    stored = Stored(record.pop("_id"), **record)
    # An episode that the app stored itself may hold anything.
    if stored.fence is None:
        stored.guid = (str(stored.guid).strip() or None) if stored.guid is not None else None
        if not isinstance(stored.publish_date, datetime):
            stored.publish_date = None
        if stored.source not in ("push", "history", "podcast_index"):
            stored.source = None
    return stored
