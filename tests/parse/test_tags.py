from datetime import UTC, datetime
from pathlib import Path

import pytest

from podsync.parse import EPISODE_DETAIL_FIELDS, SHOW_DETAIL_FIELDS, Episode, ScheduleHints, Show
from tests.parse.documents import codes, episode, guids, item, parse, rss

EVERY_TAG = (Path(__file__).parent / "every_tag.xml").read_text(encoding="utf-8")
SITE = "https://tides.example/"


def utc(*parts):
    return datetime(*parts, tzinfo=UTC)


def test_every_channel_tag():
    feed = parse(EVERY_TAG)
    start, end, monday = utc(2024, 3, 1, 19), utc(2024, 3, 1, 20), utc(2024, 1, 1, 8)
    assert (feed.problems, feed.partial) == ([], False)
    assert feed.show == Show(
        title="Café Tides",
        guid="0b7c2a52-6f1e-5d0a-9a63-1c2d3e4f5a6b",
        new_feed_url="https://new.example/feed",
        self_url=SITE + "feed",
        hubs=["https://hub.example/"],
        next_url="https://feeds.example/shows/one.xml?page=2",
        prev_archive_url="https://feeds.example/shows/2023.xml",
        history_complete=True,
        live_items=[
            {"status": "pending", "start": start, "end": end, "content_url": SITE + "live",
             "guid": "live-1", "title": "Spring tide", "enclosure_url": SITE + "stream"}
        ],
        schedule=ScheduleHints("FREQ=WEEKLY;BYDAY=MO", monday, True, 1800, 1800, True, [start, end]),
        details={
            "description": "Sea &amp; shore", "link": SITE, "image_url": SITE + "cover.jpg",
            "author": "Mara Quay", "categories": ["Science", "Nature"], "language": "en-gb",
            "copyright": "© Tides", "subtitle": "Twice a day", "explicit": False, "keywords": ["sea", "moon"],
            "owner": {"name": "Mara", "email": "mara@tides.example"}, "show_type": "serial", "complete": True,
            "persons": [{"name": "Mara Quay", "role": "host", "group": "cast",
                         "image_url": SITE + "mara.jpg"}],
            "locations": [{"name": "Cornwall", "rel": "subject", "geo": "geo:50.1,-5.5", "osm": "R1",
                           "country": "GB"}],
            "funding": [{"url": SITE + "give", "label": "Give"}],
            "value": [{"type": "lightning", "method": "keysend", "suggested": 5e-8, "recipients": [
                {"name": "Mara", "type": "node", "address": "02ab", "split": 99, "custom_key": "7",
                 "custom_value": "Xy", "fee": True}]}],
            "txt": [{"text": "Code42", "purpose": "verify"}],
            "images": [{"url": SITE + "wide.jpg", "alt": "Waves", "aspect_ratio": "16/9", "width": 1600,
                        "height": 900, "type": "image/jpeg", "purpose": "banner"}],
            "license": {"name": "cc-by-4.0"}, "medium": "podcastL", "locked": True,
            "locked_owner": "mara@tides.example", "blocks": [{"blocked": True, "platform": "elsewhere"}],
            "trailers": [{"url": SITE + "t.mp3", "title": "Soon", "publish_date": monday, "length": 12,
                          "type": "audio/mpeg", "season_number": 2}],
            "podroll": [{"feed_guid": "abc", "feed_url": "https://other.example/feed", "title": "Other"}],
            "update_frequency": {"label": "Mondays", "rrule": "FREQ=WEEKLY;BYDAY=MO", "dtstart": monday},
        },
    )  # fmt: skip
    assert set(feed.show.details) == set(SHOW_DETAIL_FIELDS)


def test_every_item_tag():
    (found,) = parse(EVERY_TAG).episodes
    assert found == Episode(
        "tides-2", "Neap – it’s low", utc(2024, 2, 5, 8, 30), "https://media.example/2.mp3?a=1&b=2",
        "audio/mpeg", 5000, True,
        {
            "description": '<p>Long <a href="https://feeds.example/more" rel="noopener noreferrer">'
                           "notes</a></p>",
            "link": SITE + "2", "image_url": "https://feeds.example/shows/2.jpg", "author": "Mara Quay",
            "categories": ["Moon"], "subtitle": "Low water", "explicit": True, "keywords": ["neap"],
            "blocked": True, "duration_seconds": 6192, "episode_number": 2.5, "episode_display": "2½",
            "season_number": 1, "season_name": "Winter", "episode_type": "trailer",
            "chapters": [{"start_seconds": 0, "title": "Start"},
                         {"start_seconds": 62.5, "title": "Sand", "url": "https://sand.example/",
                          "image_url": "https://sand.example/s.png"}],
            "chapters_url": SITE + "2.json", "chapters_type": "application/json+chapters",
            "persons": [{"name": "Ivo", "role": "guest", "group": "cast", "url": "https://ivo.example/"}],
            "locations": [{"name": "Studio", "rel": "creator"}],
            "funding": [{"url": "https://ivo.example/give"}],
            "value": [{"type": "lightning", "method": "keysend", "time_splits": [
                {"start_seconds": 60, "duration_seconds": 30, "remote_percentage": 95,
                 "remote_item": {"feed_guid": "abc", "item_guid": "Song"}}]}],
            "txt": [{"text": "free"}], "license": {"name": "Ours", "url": SITE + "terms"},
            "images": [{"url": SITE + "a,b.jpg", "width": 1500}, {"url": SITE + "c.jpg", "width": 600}],
            "transcripts": [{"url": SITE + "2.vtt", "type": "text/vtt", "language": "en", "rel": "captions"}],
            "soundbites": [{"start_seconds": 73.5, "duration_seconds": 60, "title": "Best bit"}],
            "alternate_enclosures": [
                {"type": "audio/opus", "length": 900, "bitrate": 32000.5, "title": "Small", "default": False,
                 "sources": [{"url": "https://media.example/2.opus"}],
                 "integrity": {"type": "sri", "value": "sha384-Ab"}}],
        },
    )  # fmt: skip
    assert set(found.details) == set(EPISODE_DETAIL_FIELDS)


def test_slim_mode_reads_all_but_the_details():
    full, slim = parse(EVERY_TAG), parse(EVERY_TAG, slim=True)
    full.show.details = full.episodes[0].details = {}
    assert (slim.show, slim.episodes) == (full.show, full.episodes)
    assert slim.fingerprints != full.fingerprints


def test_the_manual_names_every_field():
    manual = (Path(__file__).parents[2] / "docs" / "feeds.md").read_text(encoding="utf-8")
    assert [name for name in EPISODE_DETAIL_FIELDS + SHOW_DETAIL_FIELDS if f"`{name}`" not in manual] == []


def test_key_order_does_not_follow_tag_order():
    tags = ["<category>a</category>", "<link>https://a.example/</link>", "<itunes:episode>1</itunes:episode>"]
    assert list(episode("".join(tags)).details) == list(episode("".join(reversed(tags))).details)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("dtds/podcast-1.0.dtd", "DTDs/Podcast-1.0.dtd"),
        ("http://www.itunes.com", "https://itunes.com"),
        ("2005/Atom", "2005/Atom/"),
        (
            "podcastindex.org/namespace/1.0",
            "github.com/podcastindex-org/podcast-namespace/blob/main/docs/1.0.md",
        ),
        ("psc", "chapter"),
        ("pubDate", "pubdate"),
        ("item>", "ITEM>"),
        ("channel>", "Channel>"),
        ("<enclosure url=", "<Enclosure URL="),
        ("image href=", "Image HREF="),
        ('<rss version="2.0"', '<rss xmlns="http://backend.userland.com/rss2"'),
        ("\n", "\r\n"),
    ],
)
def test_spellings_of_tags_and_namespaces(old, new):
    clean, varied = parse(EVERY_TAG), parse(EVERY_TAG.replace(old, new))
    assert old in EVERY_TAG
    assert (varied.show, varied.episodes, varied.problems) == (clean.show, clean.episodes, [])


def test_a_known_prefix_with_another_namespace_is_not_read():
    assert episode('<itunes:duration xmlns:itunes="urn:other">60</itunes:duration>').details == {}


def test_atom():
    feed = parse("""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://atom.example/a/">
      <title type="html">&lt;b>Bold&lt;/b> &amp;amp; true</title><logo>logo.png</logo><link href="/"/>
      <entry><id>urn:1</id><title>One</title><author><name>Ann</name></author><category term="t"/>
        <updated>2021-01-01T00:00:00Z</updated><published>2020-01-02T03:04:05.678901-08:00</published>
        <link rel="enclosure" href="1.jpg" type="image/jpeg"/><link rel="enclosure" href="1.m4a" length="7"/>
        <content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">a<br/><b/>1 &lt; 2</div></content>
      </entry>
      <entry xml:base="b/"><id>urn:2</id><updated>2021-01-01T00:00:00Z</updated>
        <link rel="enclosure" href="2.mp3"/><summary type="text">&lt;b> is bold</summary></entry>
    </feed>""")
    assert feed.show.title == "Bold & true"
    assert feed.show.details == {
        "link": "https://atom.example/",
        "image_url": "https://atom.example/a/logo.png",
    }
    details = {"description": "<div>a<br><b></b>1 &lt; 2</div>", "author": "Ann", "categories": ["t"]}
    assert feed.episodes == [
        Episode("urn:1", "One", utc(2020, 1, 2, 11, 4, 5, 678000), "https://atom.example/a/1.m4a", None, 7,
                details=details),
        Episode("urn:2", None, utc(2021, 1, 1), "https://atom.example/a/b/2.mp3",
                details={"description": "&lt;b&gt; is bold"}),
    ]  # fmt: skip


def test_rss_1():
    feed = parse("""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
      xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
      xmlns:enc="http://purl.oclc.org/net/rss_2.0/enc#">
      <channel><title>Old</title><items><rdf:Seq><rdf:li resource="x"/></rdf:Seq></items></channel>
      <item><title>One</title><dc:date>2005-06-07</dc:date>
        <enc:enclosure rdf:resource="http://old.example/1.mp3" enc:type="audio/mpeg" enc:length="9"/></item>
    </rdf:RDF>""")
    assert feed.show.title == "Old"
    assert feed.episodes == [
        Episode(None, "One", utc(2005, 6, 7), "http://old.example/1.mp3", "audio/mpeg", 9)
    ]


@pytest.mark.parametrize(
    ("tags", "chosen"),
    [
        ('<enclosure url="/a.jpg" type="image/jpeg"/><enclosure url="/b" type="video/mp4"/>', "b"),
        ('<enclosure url=" " type="audio/mpeg"/><enclosure url="/b.mp3"/>', "b.mp3"),
        ('<enclosure url="/a.pdf" type="application/pdf"/><media:content url="/b" medium="audio"/>', "b"),
        ('<media:content url="/a.mp3"/><enclosure url="/b.mp3"/>', "b.mp3"),
        ('<media:group><media:content url="/a.png"/><media:content url="/b.ogg"/></media:group>', "b.ogg"),
        ('<enclosure url="/a.mp3?x" type="image/jpeg"/>', "a.mp3?x"),
        ('<enclosure url="/a" type="application/octet-stream"/>', "a"),
        ('<podcast:alternateEnclosure><podcast:source uri="/a"/></podcast:alternateEnclosure>', "a"),
        ('<enclosure url="/a.jpg" type="image/jpeg"/><media:content url="/b" type="text/html"/>', None),
        ('<enclosure url="javascript:alert(1)" type="audio/mpeg"/>', None),
    ],
)
def test_choice_of_media(tags, chosen):
    urls = [each.enclosure_url for each in parse(rss(f"<item>{tags}</item>")).episodes]
    assert urls == ([f"https://feeds.example/{chosen}"] if chosen else [])


def test_the_newest_items_without_media_are_skipped_counted_and_reported():
    feed = parse(rss("<item><title>a</title></item><item><title>b</title></item>" + item()))
    assert (guids(feed), len(feed.fingerprints), feed.partial) == (["1"], 3, False)
    assert [(each.code, each.message, each.place) for each in feed.problems] == [
        ("no_media", "2 items have no media and were skipped", "items 1, 2")
    ]


def test_an_impossible_date_is_null_and_reported():
    bad = "<pubDate>Wed, 10 Jun 2020 31:15:00 -0400</pubDate><atom:updated>2021-01-01</atom:updated>"
    feed = parse(rss(item() + item(bad, 2)))
    assert [each.publish_date for each in feed.episodes] == [None, None]
    assert [(each.code, each.place) for each in feed.problems] == [("bad_date", "item 2")]
    assert "31:15:00" in feed.problems[0].message


def test_problems_quote_no_url_and_are_bounded():
    bad = "<itunes:duration>https://a.example/s3cret</itunes:duration><link>ftp://a.example/s3cret</link>"
    feed = parse(rss("".join(item(bad, number) for number in range(100))))
    assert sorted(codes(feed)) == ["bad_duration"] * 11 + ["bad_url"] * 11
    assert "90 more" in feed.problems[-1].message
    assert "s3cret" not in repr(feed.problems)


@pytest.mark.parametrize(
    ("tags", "blocked"),
    [
        ("<itunes:block>Yes</itunes:block>", True),
        ("<itunes:block>no</itunes:block>", False),
        ("<podcast:block>yes</podcast:block>", True),
        ('<podcast:block id="other">yes</podcast:block>', False),
        ('<podcast:block id="podsync">yes</podcast:block>', True),
        ('<podcast:block>yes</podcast:block><podcast:block id="podsync">no</podcast:block>', False),
    ],
)
@pytest.mark.parametrize("slim", [False, True])
def test_blocks(tags, blocked, slim):
    assert parse(rss(tags), slim=slim).show.blocked is blocked


def test_a_show_guid_must_be_a_uuid():
    feed = parse(rss("<podcast:guid>my-show</podcast:guid>"))
    assert (feed.show.guid, codes(feed)) == (None, ["bad_value"])


def test_titles_lose_double_escaping_but_guids_do_not():
    found = episode("<title><![CDATA[Q&amp;A &copy=1\n <live>]]></title><guid>a&amp;amp;b</guid>")
    assert (found.title, found.guid) == ("Q&A &copy=1 <live>", "a&amp;b")
