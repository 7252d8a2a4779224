"""Files of feeds to add: OPML exports and lists of URLs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from podsync.catalogue.opml import OpmlError, read_opml
from podsync.catalogue.url_lists import read_url_list
from podsync.errors import UsageError
from podsync.text import decode
from podsync.urls import clean_feed_url

_XML = re.compile(r"\s*<(?:[?!]|(?:opml|rss|feed|html)[\s>])", re.IGNORECASE)
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x1f\x8b", b"{\\rtf")


@dataclass(frozen=True, slots=True)
class Entry:
    """One feed of a source, or why a part of the source cannot be used. No error quotes a URL."""

    place: str
    url: str | None = None
    title: str | None = None
    error: str | None = None


def read_source(data: bytes, name: str) -> Iterator[Entry]:
    """Judges the content; `name` only labels the entries. Never raises."""
    if data.startswith(_OTHER_FORMATS):
        yield Entry(name, error="the file is not plain text; save it as OPML, CSV or a list of URLs")
        return
    if not (text := decode(data)).strip():
        yield Entry(name, error="the file is empty")
        return
    line = 0
    try:
        for line, address, title in read_opml(data) if _XML.match(text) else read_url_list(text):
            yield _entry(f"{name}, line {line}", address, title)
    except OpmlError as error:
        yield Entry(name, error=str(error))
    else:
        # The export of an empty catalogue is no mistake.
        if not line and "<outline" in text.lower():
            yield Entry(name, error="the file lists no feed")


def _entry(place: str, address: str | UsageError, title: str | None) -> Entry:
    if isinstance(address, UsageError):
        return Entry(place, error=str(address))
    try:
        return Entry(place, clean_feed_url(address), title)
    except UsageError as error:
        return Entry(place, error=str(error))
