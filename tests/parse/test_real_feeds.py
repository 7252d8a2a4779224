"""Real feeds, where they are present beside the repository."""

import calendar
import csv
import io
from pathlib import Path

import feedparser
import podcastparser
import pytest

from tests.parse.documents import URL, parse

FEEDS = Path(__file__).parents[3] / "shared" / "feeds"
LISTING = FEEDS / "EXPECTED.tsv"
EXPECTED = list(csv.DictReader(LISTING.read_text().splitlines(), delimiter="\t")) if LISTING.exists() else []
# The peers are slow.
SMALL = [row["file"] for row in EXPECTED if (FEEDS / row["file"]).stat().st_size < 250_000]


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_counts_and_a_second_parse(row):
    body = (FEEDS / row["file"]).read_bytes()
    feed = parse(body)
    assert len({(each.guid, each.enclosure_url) for each in feed.episodes}) == int(row["episodes"])
    assert (len(feed.fingerprints), feed.partial) == (int(row["items"]), False)
    again = parse(body, known=feed.items)
    assert (again.show, again.fingerprints, again.items) == (feed.show, feed.fingerprints, {})


@pytest.mark.parametrize("name", SMALL)
def test_titles_dates_and_media_agree_with_feedparser(name):
    body = (FEEDS / name).read_bytes()
    feed = parse(body)
    entries = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False).entries
    for fingerprint, entry in zip(feed.fingerprints, entries, strict=True):
        ours = feed.items[fingerprint]
        assert (ours.title, ours.enclosure_url) == (entry.title, entry.enclosures[0].href)
        assert (ours.publish_date and ours.publish_date.timestamp() // 1) == (
            entry.get("published_parsed") and calendar.timegm(entry.published_parsed)
        )


@pytest.mark.parametrize(
    "name", [row["file"] for row in EXPECTED if row["file"] in SMALL and row["well_formed"] == "yes"]
)
def test_durations_agree_with_podcastparser(name):
    body = (FEEDS / name).read_bytes()
    ours = {(each.enclosure_url, each.details.get("duration_seconds", 0)) for each in parse(body).episodes}
    for theirs in podcastparser.parse(URL, io.BytesIO(body))["episodes"]:
        assert ours & {(file["url"], theirs["total_time"]) for file in theirs["enclosures"]}
