"""Feeds of any size, shaped like those of the large hosts."""

import random
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

_WORDS = "river signal garden winter archive lantern café orbit harbour thread Straße meadow echo".split()  # noqa: SIM905
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"
 xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:podcast="https://podcastindex.org/namespace/1.0">
<channel>
<title>Generated show</title><link>https://show.example/</link><language>en</language>
<description>A show that a program wrote.</description><itunes:author>Nobody</itunes:author>
<itunes:image href="https://show.example/cover.jpg"/><itunes:category text="Science"/>
"""


def generated_feed(items: int, *, paragraphs: int = 5, seed: int = 0) -> bytes:
    """Newest first. Twelve paragraphs make an item of about 3 KB."""
    body = "".join(_item(number, paragraphs, seed) for number in range(items, 0, -1))
    return f"{_HEAD}{body}</channel></rss>".encode()


def _item(number: int, paragraphs: int, seed: int) -> str:
    chance = random.Random(f"{seed} {number}")

    def words(count):
        return " ".join(chance.choices(_WORDS, k=count))

    notes = "".join(
        f'<p>{words(17)} <a href="https://links.example/{number}/{index}">{words(2)}</a></p>'
        for index in range(paragraphs)
    )
    published = datetime(2000, 1, 1, tzinfo=UTC) + timedelta(hours=20 * number)
    return f"""<item>
 <title>{number}: {words(5)}</title><guid isPermaLink="false">generated-{seed}-{number}</guid>
 <pubDate>{format_datetime(published)}</pubDate><link>https://show.example/{number}</link>
 <description>{words(20)}</description><content:encoded><![CDATA[{notes}]]></content:encoded>
 <enclosure url="https://media.example/{number}.mp3?a=1&amp;b=2" length="{number * 999}" type="audio/mpeg"/>
 <itunes:duration>0:{number % 60:02}:30</itunes:duration><itunes:episode>{number}</itunes:episode>
 <itunes:explicit>false</itunes:explicit><itunes:episodeType>full</itunes:episodeType>
 <podcast:transcript url="https://show.example/{number}.vtt" type="text/vtt"/>
</item>
"""
