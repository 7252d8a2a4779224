"""Which podcast a feed URL leads to. The first podcast to hold a URL keeps it, also after it moves on."""

from contextlib import suppress

from pymongo import ReturnDocument
from pymongo.errors import DuplicateKeyError

from podsync.fetch import Login
from podsync.fetch.credentials import Credentials
from podsync.services import Services
from podsync.store.documents import NOT_BLANK, Record
from podsync.urls import host_of, url_key

MOST_PREVIOUS_URLS = 20
_ADDRESS = dict.fromkeys(("feed_url", "feed_host", "url_keys", "same_as", "previous_feed_urls", "private"), 1)


def holder_of(services: Services, url: str, projection: Record | None = None) -> Record | None:
    by_key = services.podcasts.find_one({"url_keys": {"$eq": url_key(url), **NOT_BLANK}}, projection)
    # One that the app inserted has no keys until its first sync.
    return by_key or services.podcasts.find_one({"feed_url": url, "same_as": None}, projection)


def has_address(podcast: Record) -> bool:
    return bool(podcast.get("same_as")) or url_key(podcast["feed_url"]) in (podcast.get("url_keys") or ())


def set_address(
    services: Services, podcast: Record, url: str, guard: Record, also: Record | None = None
) -> bool:
    """Gives the podcast this URL if it still meets `guard`, and brings `podcast` up to date.

    If another holds the URL, this one reads the same feed but stays a podcast of its own. So both ids
    keep answering, and nothing that this one's old host served can reach the other.
    """
    fields: Record = {"feed_url": url, "feed_host": host_of(url), **(also or {})}
    if podcast.get("feed_url") not in (None, "", url):
        fields["previous_feed_urls"] = previous_urls(podcast, url)
    # The second round is for losing a race for the URL.
    for _ in range(2):
        holder = holder_of(services, url, {"private": 1})
        update: Record = {"$set": fields, "$addToSet": {"url_keys": url_key(url)}, "$unset": {"same_as": 1}}
        if holder and holder["_id"] != podcast["_id"]:
            private = {"private": True} if holder.get("private") else {}
            update = {"$set": fields | private | {"same_as": holder["_id"]}}
        with suppress(DuplicateKeyError):
            updated = services.podcasts.find_one_and_update(
                guard, update, _ADDRESS, return_document=ReturnDocument.AFTER
            )
            podcast.update({"same_as": None} | updated if updated else {})
            return bool(updated)
    return False


def previous_urls(podcast: Record, new_url: str) -> list[str]:
    """The first is always kept, because the credentials file may name it."""
    urls = [
        url for url in (*(podcast.get("previous_feed_urls") or ()), podcast["feed_url"]) if url != new_url
    ]
    return urls[:1] + urls[1:][-MOST_PREVIOUS_URLS:]


def login_of(credentials: Credentials, podcast: Record) -> Login | None:
    url, previous = podcast["feed_url"], podcast.get("previous_feed_urls") or []
    # Moving to another podcast's URL does not earn that podcast's login.
    return credentials.login_for(url, previous if podcast.get("same_as") and previous else [url, *previous])
