"""Media RSS. It fills in what the RSS and iTunes tags leave out."""

from podsync.parse import elements as read
from podsync.parse.enclosures import playable_file
from podsync.parse.reader import Rule

PREFIX = "media"
URIS = [
    "http://search.yahoo.com/mrss/",
    "http://video.search.yahoo.com/mrss/",
    "http://www.rssboard.org/media-rss",
]

_thumbnail = read.attribute("url", read.as_url)
_duration = read.attribute("duration", read.as_duration)

_BOTH = [
    Rule("title", "title", read.text, rank=3),
    Rule("description", "description", read.notes, rank=4),
    Rule("thumbnail", "image_url", _thumbnail, rank=4),
]
CHANNEL = [*_BOTH, Rule("copyright", "copyright", read.text, rank=3)]
ITEM = [
    *_BOTH,
    Rule("content", "enclosure", playable_file, rank=2),
    Rule("content", "duration_seconds", _duration, rank=1),
    Rule("content", "image_url", read.child("thumbnail", _thumbnail), rank=5),
    Rule("group", "title", read.child("title", read.text), rank=3),
    Rule("group", "enclosure", read.child("content", playable_file), rank=2),
    Rule("group", "duration_seconds", read.child("content", _duration), rank=1),
    Rule("group", "description", read.child("description", read.notes), rank=4),
    Rule("group", "image_url", read.child("thumbnail", _thumbnail), rank=5),
]
