"""RSS 2.0, and the versions before it."""

import hashlib

from podsync.parse import elements as read
from podsync.parse.document import Element
from podsync.parse.enclosures import other_file, playable_file
from podsync.parse.limits import MAX_TEXT
from podsync.parse.reader import Content, Reader, Rule

PREFIX = "rss"
URIS = [
    "http://purl.org/rss/1.0/",
    "http://backend.userland.com/rss2",
    "http://blogs.law.harvard.edu/tech/rss",
    "http://my.netscape.com/rdf/simple/0.9/",
    "http://purl.oclc.org/net/rss_2.0/enc#",
]


@Content
def guid(text: str, element: Element, reader: Reader) -> str:
    """Exactly as written. Cutting a long one could make two the same, so its digest stands in."""
    if len(text) <= MAX_TEXT:
        return text
    reader.problem("field_too_long", f"the GUID is over {MAX_TEXT:,} characters; its SHA-256 is used instead")
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


_BOTH = [
    Rule("title", "title", read.text),
    Rule("description", "description", read.notes, rank=1),
    Rule("link", "link", read.url),
    Rule("image", "image_url", read.child("url", read.url), rank=3),
    Rule("author", "author", read.text, rank=2),
    Rule("category", "categories", read.listed(read.text), rank=1, many=True),
]
CHANNEL = [
    *_BOTH,
    Rule("language", "language", read.token),
    Rule("copyright", "copyright", read.text),
    Rule("managingeditor", "author", read.text, rank=3),
    Rule("ttl", "ttl_minutes", read.number),
]
ITEM = [
    *_BOTH,
    Rule("guid", "guid", guid),
    Rule("pubdate", "publish_date", read.date),
    Rule("enclosure", "enclosure", playable_file),
    Rule("enclosure", "enclosure", other_file, rank=8),
]
