"""Dublin Core, on which RSS 1.0 relies for dates and authors."""

from podsync.parse import elements as read
from podsync.parse.reader import Rule

PREFIX = "dc"
URIS = ["http://purl.org/dc/elements/1.1/", "http://purl.org/dc/terms/"]

_BOTH = [
    Rule("title", "title", read.text, rank=4),
    Rule("creator", "author", read.text, rank=1),
    Rule("description", "description", read.notes, rank=5),
]
CHANNEL = [
    *_BOTH,
    Rule("language", "language", read.token, rank=1),
    Rule("rights", "copyright", read.text, rank=2),
]
ITEM = [*_BOTH, Rule("date", "publish_date", read.date, rank=2)]
