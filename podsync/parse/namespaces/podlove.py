"""Podlove Simple Chapters."""

from podsync.parse import elements as read
from podsync.parse.reader import Rule

PREFIX = "psc"
URIS = ["http://podlove.org/simple-chapters"]

_chapter = read.record(
    needs="start_seconds",
    start_seconds=("start", read.as_seconds),
    title=("title", read.as_text),
    url=("href", read.as_url),
    image_url=("image", read.as_url),
)

CHANNEL: list[Rule] = []
ITEM = [Rule("chapters", "chapters", read.children("chapter", _chapter))]
