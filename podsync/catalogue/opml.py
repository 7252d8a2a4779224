"""OPML subscription lists, in and out."""

import re
from collections.abc import Iterable, Iterator
from typing import cast
from xml.sax.saxutils import quoteattr

from podsync.errors import FeedError
from podsync.parse.document import Element, find_root, parse_strictly
from podsync.parse.elements import attributes_of
from podsync.parse.encoding import as_utf8
from podsync.parse.escapes import remove_illegal
from podsync.parse.problems import Report
from podsync.parse.reader import local_name
from podsync.parse.repair import repair

# Unescaped HTML in a title ends the tag early, and leaves its later attributes in the text.
_STRANDED_URL = re.compile(r'xmlUrl="([^"]*)"', re.IGNORECASE)


class OpmlError(ValueError):
    """The file, or the rest of it, cannot be read."""


def read_opml(data: bytes) -> Iterator[tuple[int, str, str | None]]:
    """The line, address and title of each feed, at any depth of folders."""
    report = Report()
    root, lines_before = _parse(data, report)
    for element in root.iter():
        line = lines_before + cast("int", element.sourceline)
        if local_name(element) == "outline" and (feed := _feed_of(element)):
            yield line, *feed
        for address in _STRANDED_URL.findall(f"{element.text} {element.tail}"):
            yield line, address, None
    if report.partial:
        raise OpmlError("the file is cut off, so some feeds may be missing")


def write_opml(podcasts: Iterable[tuple[str, str | None]]) -> Iterator[str]:
    """Takes feed URLs with their titles, and gives the document piece by piece, to be saved as UTF-8."""
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<opml version="2.0">\n'
    yield "  <head><title>podsync</title></head>\n  <body>\n"
    for url, title in podcasts:
        named = f" title={_quoted(title)}" if title else ""
        yield f'    <outline type="rss" text={_quoted(title or url)}{named} xmlUrl={_quoted(url)}/>\n'
    yield "  </body>\n</opml>\n"


def _quoted(text: str) -> str:
    return quoteattr(remove_illegal(text))


def _parse(data: bytes, report: Report) -> tuple[Element, int]:
    data = as_utf8(data, report)
    try:
        name, start = find_root(data, report)
        root = parse_strictly(data[start:])
        root = parse_strictly(repair(data[start:], report)) if root is None else root
    except FeedError:
        raise OpmlError("the file is not OPML, or it holds unsafe declarations such as entities") from None
    if name != "opml":
        raise OpmlError("the file is a feed, not a list of feeds; give the feed's URL instead")
    if root is None:
        raise OpmlError("the file's XML is damaged beyond repair")
    return root, data.count(b"\n", 0, start)


def _feed_of(outline: Element) -> tuple[str, str | None] | None:
    """None for a folder, a bookmark or an episode."""
    attributes = attributes_of(outline)
    address = attributes.get("xmlurl")
    if not address and attributes.get("type", "").lower() in ("rss", "atom", "podcast"):
        address = attributes.get("url", "")
    if not address and (address is None or len(outline)):
        return None
    text = attributes.get("text")
    return address, outline.get("title") or attributes.get("title") or (text != address and text) or None
