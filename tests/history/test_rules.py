"""The pure rules: verdicts, waits, paging and the Index's items."""

import bson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from podsync import clock
from podsync.errors import FeedError
from podsync.history import outages, paging
from podsync.history.index_items import read_item
from podsync.history.verdict import Tally, judge
from podsync.history.walk import DUE_AT, STATUS, Walk
from podsync.parse import Episode, Feed, Show
from podsync.settings import Settings


@pytest.mark.parametrize(
    ("walk", "first_page", "tally", "status", "missing"),
    [
        (Walk(), {"items": 99}, Tally(99), "complete", None),
        (Walk(), {"items": 0}, Tally(), "complete", None),
        (Walk(), {"items": 100}, Tally(100), "source_limited", None),
        (Walk(), {"items": 300, "complete": True}, Tally(300), "complete", None),
        (Walk(pages=1), {"items": 500}, Tally(500), "complete", None),
        (Walk(), {"items": 100}, Tally(100, 100, 1), "complete", None),
        (Walk(), {"items": 100}, Tally(100, 100, 1, 4), "source_limited", None),
        (Walk(index_total=100), {"items": 100}, Tally(100), "source_limited", None),
        (Walk(index_total=130), {"items": 100}, Tally(130), "complete", None),
        (Walk(index_total=30), {"items": 20}, Tally(25), "source_limited", 5),
        (Walk(index_total=10), {"items": 20}, Tally(20), "complete", None),
        (Walk(), {"items": 20}, Tally(20, 20, 81), "source_limited", 80),
        (Walk(), {"items": 20}, Tally(20, 20, 3), "complete", None),
        (Walk(), {"items": 90}, Tally(90, 10, 81), "complete", None),
        (Walk(), {"items": 20}, Tally(20, 20, 101, 1), "complete", None),
        (Walk(), {"items": 20}, Tally(20, 20, 20240101), "complete", None),
        (Walk(), {"items": 20}, Tally(20, 20, float("nan")), "complete", None),
        (Walk(gap="a page is gone"), {"items": 20}, Tally(20, 20, 1), "source_limited", None),
    ],
)
def test_verdicts(walk, first_page, tally, status, missing):
    verdict = judge(walk, first_page, tally)
    assert (verdict.status, verdict.missing) == (status, missing)
    assert bool(verdict.reason) == (status == "source_limited")


@pytest.mark.parametrize("scale", [1, 0.01])
def test_an_outage_waits_longer_each_time_and_fails_after_a_week(scale):
    settings, walk, waits = Settings(interval_seconds=3600 * scale), Walk(lane="index"), []
    began = now = clock.now()
    error = FeedError("server_error", "HTTP 503")
    while (fields := outages.after_failure(walk, error, "", now, settings, 0.5)["$set"])[STATUS] == "running":
        waits.append((fields[DUE_AT] - now).total_seconds())
        walk, now = Walk.of(fields), fields[DUE_AT]
    assert waits[:7] == [1, 2, *(hours * 3600 * scale for hours in (0.25, 1, 4, 24, 24))]
    assert fields[STATUS] == "failed" and (now - began).total_seconds() == 7 * 86400 * scale


@pytest.mark.parametrize(
    ("other", "agree"),
    [
        ("NIGHT TALK - Page 2", True),
        ("Archive 2019", True),
        (None, True),
        ("Day Talk", False),
        ("夜話", False),
    ],
)
def test_titles(other, agree):
    assert paging.titles_agree("Night Talk", other) is agree


def url(number):
    return None if number is None else f"https://feeds.example/{number}"


@given(st.lists(st.tuples(*[st.none() | st.integers(0, 11)] * 2), min_size=12, max_size=12))
def test_any_web_of_links_is_read_whole_and_each_page_once(links):
    reachable = {0}
    for _ in links:
        reachable |= {target for page in reachable for target in links[page] if target is not None}
    first_page = {"next_url": url(links[0][0]), "prev_archive_url": url(links[0][1])}
    walk, read = paging.begin({"feed_url": url(0), "first_page": first_page}, Walk()), [0]
    while walk.cursor:
        read.append(number := int(walk.cursor.rpartition("/")[2]))
        show = Show(next_url=url(links[number][0]), prev_archive_url=url(links[number][1]))
        page = Feed(show, [1], {1: Episode(str(number), None, None, walk.cursor)})
        stored = bson.decode(bson.encode(paging.after_page(walk, page, walk.cursor, 1000).as_fields()))
        walk = Walk.of(stored)
    assert sorted(read) == sorted(reachable)
    assert walk.pages_done and not walk.gap and walk.pages == len(read) - 1


NAMES = ["guid", "title", "datePublished", "enclosureType", "enclosureLength", "description", "link", "image"]
NAMES += ["duration", "episode", "season", "episodeType", "explicit", "transcriptUrl", "chaptersUrl"]
VALUES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()) | st.just([{}])


@given(st.dictionaries(st.sampled_from(NAMES), VALUES))
def test_any_index_item_with_media_can_be_stored(item):
    episode = read_item(item | {"enclosureUrl": "https://media.example/1.mp3"}, slim=False)
    core = [
        episode.guid,
        episode.title,
        episode.publish_date,
        episode.enclosure_type,
        episode.enclosure_length,
    ]
    assert bson.encode({"core": core, **episode.details})
    assert episode.guid != "" and all(episode.details.values())
