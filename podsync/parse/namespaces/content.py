"""The RSS content module, which holds the full show notes."""

from podsync.parse import elements as read
from podsync.parse.reader import Rule

PREFIX = "content"
URIS = ["http://purl.org/rss/1.0/modules/content/"]

CHANNEL = [Rule("encoded", "description", read.notes, rank=4)]
ITEM = [Rule("encoded", "description", read.notes)]
