"""The Podcast Index's API. Only ids and guids are sent to it."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from urllib.parse import urlencode

from podsync.errors import FeedError
from podsync.fetch import Fetcher, Manners, Request
from podsync.history.index_items import count, read_item, text
from podsync.parse import Episode
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.turns import memory_for

MOST_EPISODES = 1000
WRONG_KEYS = "wrong_keys"
_ADVICE = "check PODSYNC_PODCAST_INDEX_KEY, PODSYNC_PODCAST_INDEX_SECRET and this machine's clock"


@dataclass(frozen=True, slots=True)
class IndexFeed:
    id: int
    total: int  # the episodes that the Index knows
    title: str | None
    urls: list[str] = field(repr=False)


def auth_headers(key: str, secret: str, now: float) -> dict[str, str]:
    if not ((key + secret).isascii() and (key + secret).isprintable()):
        raise FeedError(WRONG_KEYS, f"the keys hold a character that no key has; {_ADVICE}")
    date = str(int(now))
    signature = hashlib.sha1(f"{key}{secret}{date}".encode()).hexdigest()
    return {"X-Auth-Key": key, "X-Auth-Date": date, "Authorization": signature}


class IndexClient:
    """Each method makes one request, and raises FeedError unless the Index itself answered it."""

    def __init__(self, settings: Settings, fetcher: Fetcher, manners: Manners) -> None:
        self._settings, self._fetcher, self._manners = settings, fetcher, manners

    def find(self, *, id: int | None, guid: str | None) -> IndexFeed | None:
        call, query = ("byfeedid", {"id": id}) if id else ("byguid", {"guid": guid})
        try:
            feed = self._get(f"podcasts/{call}?{urlencode(query)}").get("feed")
        except FeedError as error:
            if error.status == 400:  # one of its two ways to say "not found"; the other is an empty list
                return None
            raise
        if not (isinstance(feed, dict) and (found_id := count(feed.get("id")))):
            return None
        urls = [url for name in ("url", "originalUrl") if (url := text(feed.get(name)))]
        return IndexFeed(found_id, count(feed.get("episodeCount")) or 0, text(feed.get("title")), urls)

    def episodes(self, feed_id: int) -> list[Episode]:
        slim = self._settings.slim
        reply = self._get(f"episodes/byfeedid?id={feed_id}&max={MOST_EPISODES}{'' if slim else '&fulltext'}")
        if not isinstance(reply.get("items"), list):
            raise FeedError("bad_reply", "the reply holds no list of episodes")
        return [episode for item in reply["items"][:MOST_EPISODES] if (episode := read_item(item, slim=slim))]

    def _get(self, call: str) -> Record:
        settings = self._settings
        headers = auth_headers(
            settings.podcast_index_key or "", settings.podcast_index_secret or "", time.time()
        )
        url = f"{settings.podcast_index_url.rstrip('/')}/{call}"
        request = Request(url, headers | {"Accept": "application/json"}, attempts=1, follow_redirects=False)
        try:
            return _envelope(self._fetcher.fetch(request, self._manners).body)
        except FeedError as error:
            if error.code == "unauthorized":
                raise FeedError(
                    WRONG_KEYS, f"the keys were refused (HTTP {error.status}); {_ADVICE}"
                ) from None
            raise


def _envelope(body: bytes) -> Record:
    try:
        with memory_for(body):
            reply = json.loads(body)
    except ValueError, RecursionError:
        reply = None
    if not (isinstance(reply, dict) and "status" in reply):
        raise FeedError("bad_reply", "the reply is not the API's JSON; check PODSYNC_PODCAST_INDEX_URL")
    if reply["status"] not in ("true", True):
        raise FeedError("bad_reply", "the reply says that the call failed")
    return reply
