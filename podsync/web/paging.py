"""Pages of episodes and podcasts. A cursor is a place in an index, so every page costs the same."""

import base64
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

import bson
from bson import MinKey, ObjectId
from bson.errors import BSONError

from podsync.catalogue.finding import NEWEST_EPISODE_FIRST, episodes_of, index_new_podcasts, matching
from podsync.dispatch.due import FALSE
from podsync.errors import UsageError
from podsync.ids import Id
from podsync.services import Services
from podsync.store.documents import Record
from podsync.web.views import EPISODE_FIELDS, PODCAST_FIELDS

type Page = tuple[list[Record], str | None]

MOST_INDEXED_AT_ONCE = 500
_EPISODE_KEY, _PODCAST_KEY = ("publish_date", "_id"), ("_id",)
_PLAIN_VALUE = ObjectId | str | datetime | int | float | None


def episode_page(
    services: Services, podcast_id: Id, cursor: str | None, limit: int, *, include_gone: bool
) -> Page:
    """Newest first, and undated ones last."""
    query = episodes_of(podcast_id) | ({} if include_gone else {"gone": {"$ne": True}})
    options: Record = {"sort": NEWEST_EPISODE_FIRST, "hint": "newest", **_one_more(limit)}
    if cursor:
        date, last_id = decode_cursor(cursor, _EPISODE_KEY)
        query["_id"] = {"$ne": last_id}
        # Unlike `$lt`, index bounds carry on across types: dates, null, and the app's own kinds of id.
        options["min"] = {"podcast_id": podcast_id, "publish_date": date, "_id": last_id}
        options["max"] = {"podcast_id": podcast_id, "publish_date": MinKey(), "_id": MinKey()}
    return _page(services.episodes.find(query, EPISODE_FIELDS, **options), limit, _EPISODE_KEY)


def podcast_page(services: Services, search: str, cursor: str | None, limit: int) -> Page:
    """The public podcasts that match. Without a search, all that have a title."""
    query: Record = {"private": FALSE, "same_as": None}
    if search:
        index_new_podcasts(services, most=MOST_INDEXED_AT_ONCE)
        query |= matching(search)
    else:
        query["title"] = {"$ne": None}  # until its feed is read, nobody knows if it is private
    if cursor:
        [last_id] = decode_cursor(cursor, _PODCAST_KEY)
        # Numbers and strings sort before ObjectIds, and `$gt` would stop at the last of its type.
        query["_id"] = {"$gt": last_id} if isinstance(last_id, ObjectId) else {"$not": {"$lte": last_id}}
    options = {"sort": [("_id", 1)], "hint": "search" if search else "_id_", **_one_more(limit)}
    return _page(services.podcasts.find(query, PODCAST_FIELDS, **options), limit, _PODCAST_KEY)


def encode_cursor(row: Record, key: Sequence[str]) -> str:
    packed = bson.encode({str(number): row.get(name) for number, name in enumerate(key)})
    return base64.urlsafe_b64encode(packed).decode().rstrip("=")


def decode_cursor(cursor: str, key: Sequence[str]) -> list[Any]:
    try:
        values = list(bson.decode(base64.urlsafe_b64decode(cursor + "==")).values())
    except ValueError, BSONError:
        values = []
    if len(values) != len(key) or not all(isinstance(value, _PLAIN_VALUE) for value in values):
        raise UsageError("cursor: not one that this list gave out")
    return values


def _one_more(limit: int) -> Record:
    """The extra row shows whether there is a next page. The batch is larger still, to save a round trip."""
    return {"limit": limit + 1, "batch_size": limit + 2}


def _page(found: Iterable[Record], limit: int, key: Sequence[str]) -> Page:
    rows = list(found)
    return rows[:limit], encode_cursor(rows[limit - 1], key) if len(rows) > limit else None
