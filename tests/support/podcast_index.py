"""A loopback stand-in for the Podcast Index, with the real API's authentication and reply shapes."""

import hashlib
import json
import time
from dataclasses import dataclass, field
from urllib.parse import parse_qs, urlsplit

from tests.support.hosts import Reply

KEY, SECRET = "TESTKEY0123456789ABC", "test$secret^0123456789"
BASE = "/api/1.0"
WINDOW_SECONDS = 180


@dataclass
class IndexedShow:
    id: int
    items: list = field(default_factory=list)  # feeds.Item, or a dict that is served as it is
    guid: str = ""
    title: str = "A show"
    url: str = "https://elsewhere.example/feed"
    total: int | None = None


class PodcastIndex:
    """While `outage` is a Reply, it answers every authenticated call."""

    def __init__(self, host):
        self.host, self.shows, self.outage = host, {}, None
        self.unknown_guid_is_400 = False
        self.settings = {
            "podcast_index_url": host.url(BASE),
            "podcast_index_key": KEY,
            "podcast_index_secret": SECRET,
            "podcast_index_calls_per_minute": 600_000,
        }
        calls = {"podcasts/byfeedid": self._by_id, "podcasts/byguid": self._by_guid}
        for path, answer in (calls | {"episodes/byfeedid": self._episodes}).items():
            host.route(f"{BASE}/{path}", lambda seen, answer=answer: self._serve(seen, answer))

    def add(self, id, items=(), **details):
        self.shows[id] = IndexedShow(id, list(items), **details)

    @property
    def calls(self):
        return [seen.path.removeprefix(f"{BASE}/") for seen in self.host.seen]

    def _serve(self, seen, answer):
        if refusal := _refusal(seen.headers):
            return Reply(401, refusal.encode(), {"Content-Type": "text/html"})
        query = parse_qs(urlsplit(seen.path).query, keep_blank_values=True)
        return self.outage or answer({name: values[0] for name, values in query.items()})

    def _by_id(self, query):
        if not query.get("id", "").isdigit():
            return _bad_request("This call requires a valid feed id.")
        return _feed_reply(self.shows.get(int(query["id"])), query, "No feeds match this id.")

    def _by_guid(self, query):
        show = next((show for show in self.shows.values() if show.guid == query.get("guid")), None)
        if not show and self.unknown_guid_is_400:
            return _bad_request("Feed not found.")
        return _feed_reply(show, query, "No feeds match this guid.")

    def _episodes(self, query):
        if not query.get("id", "").isdigit():
            return _bad_request("This call requires a valid feed id.")
        show = self.shows.get(int(query["id"])) or IndexedShow(0)
        entries = [_entry(show, item, number, "fulltext" in query) for number, item in enumerate(show.items)]
        entries = entries[: min(int(query.get("max", 40)), 1000)]
        found = {"items": entries, "liveItems": [], "count": len(entries), "query": query["id"]}
        return _json({"status": "true", **found, "description": "Found matching items."})


def _refusal(headers):
    date, agent = headers["X-Auth-Date"] or "", headers["User-Agent"] or ""
    if not agent or agent.lower().startswith(("python", "superpodcastplayer")):
        return "You must set a proper User-Agent string that identifies your application."
    if not date.isdigit() or abs(int(date) - time.time()) > WINDOW_SECONDS:
        return "The X-Auth-Date header is not within the allowed window."
    signature = hashlib.sha1(f"{KEY}{SECRET}{date}".encode()).hexdigest()
    if headers["X-Auth-Key"] != KEY or headers["Authorization"] != signature:
        return "The Authorization header is not right."
    return None


def _feed_reply(show, query, not_found):
    if not show:
        return _json({"status": "true", "query": query, "feed": [], "description": not_found})
    feed = {
        "id": show.id,
        "podcastGuid": show.guid,
        "title": show.title,
        "url": show.url,
        "originalUrl": show.url,
        "episodeCount": len(show.items) if show.total is None else show.total,
        "itunesId": None,
        "explicit": False,
        "dead": 0,
        "locked": 0,
        "medium": "podcast",
    }
    return _json({"status": "true", "query": query, "feed": feed, "description": "Found matching feed"})


def _entry(show, item, number, fulltext):
    if isinstance(item, dict):
        return item
    words = ["<p>Notes", *["word"] * 120, "end</p>"]
    return {
        "id": 9000 + number,
        "feedId": show.id,
        "guid": item.guid or "",
        "title": item.title,
        "link": "",
        "description": " ".join(words if fulltext else words[:100]),
        "datePublished": int(item.date.timestamp()) if item.date else 0,
        "enclosureUrl": item.url,
        "enclosureType": "audio/mpeg",
        "enclosureLength": item.length,
        "duration": 1800,
        "explicit": 0,
        "image": "",
        **dict.fromkeys(("episode", "season", "episodeType", "chaptersUrl", "transcriptUrl")),
    }


def _bad_request(description):
    return _json({"status": "false", "description": description}, 400)


def _json(value, status=200):
    return Reply(status, json.dumps(value).encode(), {"Content-Type": "application/json"})
