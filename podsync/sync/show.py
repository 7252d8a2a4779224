"""What a feed's channel means for its podcast's fields. Pure."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from urllib.parse import urljoin

from requests.utils import parse_header_links

from podsync.catalogue.terms import search_terms
from podsync.episodes.changes import digest
from podsync.events.model import podcast_event
from podsync.parse import SHOW_DETAIL_FIELDS
from podsync.parse.model import Show
from podsync.store.documents import Record

LIVE_PING_COVERS = timedelta(hours=1)


def details(podcast: Record, show: Show, *, slim: bool, whole: bool) -> tuple[Record, list[str]]:
    """The fields to set and to clear; none if the show is as it was. Only a `whole` feed clears any."""
    fields = {"title": show.title} if show.title else {}
    if slim:
        if not fields or show.title == podcast.get("title"):
            return {}, []
        return fields | {"search_terms": search_terms(show.title, None), "show_digest": None}, []
    fields |= show.details
    if (show_digest := digest(fields)) == podcast.get("show_digest"):
        return {}, []
    cleared = [name for name in podcast.get("show_fields") or () if name not in fields and whole]
    written = {*podcast.get("show_fields", ()), *show.details}.difference(cleared)
    bookkeeping: Record = {
        "show_digest": show_digest,
        "show_fields": [name for name in SHOW_DETAIL_FIELDS if name in written],
    }
    if show.title:
        bookkeeping["search_terms"] = search_terms(show.title, show.details.get("author"))
    return fields | bookkeeping, cleared


def privacy(podcast: Record, show: Show) -> Record:
    if show.blocked and not podcast.get("private"):
        return {"private": True, "private_while_blocked": True}
    if not show.blocked and podcast.get("private_while_blocked"):
        return {"private": False, "private_while_blocked": False}
    return {}


def live_events(podcast: Record, show: Show, now: datetime) -> list[Record]:
    """One for each stream that went live, unless this is a first import or a ping has announced it."""
    announced = podcast.get("live_announced_at")
    if not podcast.get("last_episode_sync_success_at") or (announced and now - announced < LIVE_PING_COVERS):
        return []
    known = {_stream(item) for item in podcast.get("live_items") or () if item["status"] == "live"}
    return [
        podcast_event("podcast.live", podcast["_id"], title=item.get("title"), start=item.get("start"))
        for item in show.live_items
        if item["status"] == "live" and _stream(item) not in known
    ]


def websub_offer(show: Show, url: str, headers: Mapping[str, str]) -> Record | None:
    """Link headers come before the feed's own links, and a hub with TLS before one without."""
    hubs, topic = show.hubs, show.self_url
    if header_hubs := _links(headers, "hub", url):
        hubs, topic = header_hubs, next(iter(_links(headers, "self", url)), topic)
    if not hubs:
        return None
    return {"hub": min(hubs, key=lambda hub: not hub.startswith("https:")), "topic": topic or url}


def _links(headers: Mapping[str, str], relation: str, base: str) -> list[str]:
    links = parse_header_links(headers.get("Link", ""))
    try:
        found = [
            urljoin(base, link["url"]) for link in links if relation in link.get("rel", "").lower().split()
        ]
    except ValueError:
        return []
    return [url for url in found if url.startswith(("http://", "https://"))]


def _stream(item: Record) -> object:
    return item.get("guid") or item.get("start") or item.get("title")
