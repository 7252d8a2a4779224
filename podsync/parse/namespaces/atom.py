"""Atom, as a feed of its own and as links inside RSS (paging, hubs)."""

from itertools import chain

from podsync.parse import elements as read
from podsync.parse.document import Element, text_of
from podsync.parse.enclosures import other_file, playable_file
from podsync.parse.limits import MAX_TEXT
from podsync.parse.namespaces.rss import guid
from podsync.parse.notes import strip_tags
from podsync.parse.reader import Read, Reader, Rule, local_name

PREFIX = "atom"
URIS = ["http://www.w3.org/2005/Atom", "http://purl.org/atom/ns#"]

_href = read.attribute("href", read.as_url)
_category = read.first(read.attribute("label", read.as_text), read.attribute("term", read.as_text))


def _link(relation: str, read_link: Read = _href) -> Read:
    def read_if_related(element: Element, reader: Reader) -> object:
        found = element.get("rel") or read.attributes_of(element).get("rel") or "alternate"
        return read_link(element, reader) if relation in found[:MAX_TEXT].lower().split() else None

    return read_if_related


def _type(element: Element) -> str:
    return element.get("type", "")[:MAX_TEXT].lower()


def _line(element: Element, reader: Reader) -> str | None:
    text = text_of(element)
    if "html" in _type(element) and not len(element):
        text = strip_tags(text).strip()
    return read.as_text(text, element, reader)


def _notes(element: Element, reader: Reader) -> str | None:
    is_plain = _type(element) in ("text", "text/plain")
    return (read.plain_notes if is_plain else read.notes)(element, reader)


def _updated(element: Element, reader: Reader) -> object:
    """Stands in for a missing date, but not for an unreadable one."""
    for sibling in chain(element.itersiblings(), element.itersiblings(preceding=True)):
        if local_name(sibling) in ("published", "issued", "pubdate", "date", "updated"):
            return None
    return read.date(element, reader)


_BOTH = [
    Rule("title", "title", _line, rank=1),
    Rule("link", "link", _link("alternate"), rank=1),
    Rule("author", "author", read.child("name", read.text), rank=2),
    Rule("category", "categories", read.listed(_category), rank=1, many=True),
]
CHANNEL = [
    *_BOTH,
    Rule("subtitle", "description", _notes, rank=2),
    Rule("logo", "image_url", read.url, rank=4),
    Rule("icon", "image_url", read.url, rank=5),
    Rule("rights", "copyright", _line, rank=1),
    Rule("link", "self_url", _link("self")),
    Rule("link", "hubs", read.listed(_link("hub")), many=True),
    Rule("link", "next_url", _link("next")),
    Rule("link", "prev_archive_url", _link("prev-archive")),
]
ITEM = [
    *_BOTH,
    Rule("id", "guid", guid, rank=1),
    Rule("content", "description", _notes),
    Rule("summary", "description", _notes, rank=2),
    Rule("published", "publish_date", read.date, rank=1),
    Rule("issued", "publish_date", read.date, rank=1),
    Rule("updated", "publish_date", _updated, rank=3),
    Rule("link", "enclosure", _link("enclosure", playable_file), rank=1),
    Rule("link", "enclosure", _link("enclosure", other_file), rank=9),
]
