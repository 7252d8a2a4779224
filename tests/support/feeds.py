"""Feeds of our own writing."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

SHARED = Path(__file__).parents[3] / "shared"
START = datetime(2024, 1, 1, 6, tzinfo=UTC)
NAMESPACES = (
    'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd" xmlns:atom="http://www.w3.org/2005/Atom" '
    'xmlns:podcast="https://podcastindex.org/namespace/1.0" xmlns:fh="http://purl.org/syndication/history/1.0"'
)


@dataclass(frozen=True)
class Item:
    guid: str | None
    title: str
    date: datetime | None
    url: str
    length: int = 0
    extra: str = ""

    def but(self, **changes):
        return replace(self, **changes)

    def xml(self):
        guid = f"<guid>{escape(self.guid)}</guid>" if self.guid else ""
        date = f"<pubDate>{format_datetime(self.date)}</pubDate>" if self.date else ""
        media = f'<enclosure url={quoteattr(self.url)} type="audio/mpeg" length="{self.length}"/>'
        return f"<item><title>{escape(self.title)}</title>{guid}{date}{media}{self.extra}</item>\n"


def item(number, **changes):
    """Episode `number` of a daily show."""
    date = START + timedelta(days=number)
    url = f"https://media.example/{number}.mp3"
    return Item(f"guid-{number}", f"Episode {number}", date, url, 1000 + number).but(**changes)


def items(*bounds):
    """As `range`, newest first."""
    return [item(number) for number in reversed(range(*bounds))]


def rss(listed, title="A show", channel=""):
    head = f'<?xml version="1.0" encoding="UTF-8"?>\n<rss version="2.0" {NAMESPACES}><channel>'
    body = "".join(entry.xml() for entry in listed)
    return f"{head}<title>{escape(title)}</title>{channel}\n{body}</channel></rss>".encode()
