"""Adding podcasts, in batches. Nothing is fetched: a new podcast is simply due."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from pymongo.errors import BulkWriteError

from podsync import clock
from podsync.catalogue.terms import search_terms
from podsync.fetch.credentials import Credentials
from podsync.ids import Id, new_id
from podsync.services import Services
from podsync.store.documents import NOT_BLANK, Record
from podsync.store.duplicates import raise_unless_duplicates
from podsync.urls import host_of, url_key

BATCH = 1000


@dataclass(frozen=True, slots=True)
class Added:
    id: Id
    feed_url: str
    created: bool


def add_podcasts(
    services: Services, feeds: Iterable[tuple[str, str | None]], *, private: bool = False
) -> Iterator[list[Added]]:
    """Takes clean URLs with their titles, if known, and answers in their order, a batch at a time.

    `private` applies to the podcasts that are created; one that is found is left as it is.
    """
    credentials = Credentials(services.settings.credentials_file)
    for batch in batched(feeds, BATCH, strict=False):
        keys = [url_key(url) for url, _ in batch]
        found = _find(services, keys, [url for url, _ in batch])
        logins = credentials.load()
        new: dict[str, Record] = {}
        for key, (url, title) in zip(keys, batch, strict=True):
            if key not in found and key not in new:
                new[key] = _new_podcast(url, key, title, private=private or key in logins)
        if lost := _insert(services, list(new.values())):
            found |= _find(services, lost, [])
        yield [_answer(key, found, new) for key in keys]


def _answer(key: str, found: dict[str, Record], new: dict[str, Record]) -> Added:
    created = key not in found
    podcast = found.setdefault(key, new.get(key, {}))
    return Added(podcast["_id"], podcast["feed_url"], created)


def _find(services: Services, keys: Sequence[str], urls: Sequence[str]) -> dict[str, Record]:
    # One that the app inserted has no keys until its first sync.
    query = {"$or": [{"url_keys": {"$in": keys, **NOT_BLANK}}, {"feed_url": {"$in": urls}, "same_as": None}]}
    podcasts = services.podcasts.find(query, {"feed_url": 1, "url_keys": 1}, batch_size=2 * BATCH).to_list()
    by_url = {url_key(podcast["feed_url"]): podcast for podcast in podcasts}
    return by_url | {key: podcast for podcast in podcasts for key in podcast.get("url_keys") or ()}


def _insert(services: Services, podcasts: list[Record]) -> list[str]:
    """Returns the keys that someone else added first."""
    try:
        if podcasts:
            services.podcasts.insert_many(podcasts, ordered=False)
    except BulkWriteError as error:
        return [podcasts[index]["url_keys"][0] for index in raise_unless_duplicates(error)]
    return []


def _new_podcast(url: str, key: str, title: str | None, *, private: bool) -> Record:
    now = clock.now()
    return {
        "_id": new_id(),
        "feed_url": url,
        "feed_host": host_of(url),
        "url_keys": [key],
        "title": title,
        "search_terms": search_terms(title, None),
        "created_at": now,
        "is_favorite": False,
        "gone": False,
        "local": False,
        "paused": False,
        "private": private,
        "next_episode_sync_at": now,
        "episode_sync_status": "pending",
        "consecutive_episode_sync_failures": 0,
        "history_backfill_status": "pending",
    }
