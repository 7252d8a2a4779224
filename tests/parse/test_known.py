"""Skipping known items gives the result of a full parse."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.parse import outline, parse_feed
from tests.parse.documents import NAMESPACES, URL, item, parse, rss
from tests.parse.fuzz import fuzz
from tests.parse.generated import generated_feed

PLAIN = [item(f"<title>é{name}</title><itunes:episode>1</itunes:episode>", name) for name in "abc"]
PLAIN += ['<item><enclosure url="relative.mp3"/></item>', "<item><title>no media</title></item>"]
TRICKY = [
    item("<description><![CDATA[</item>]]></description>"),
    item(f"<description><![CDATA[</item>{PLAIN[0]}]]></description>"),
    item("<!-- </item><item> -->"),
    item("<?pi </item>?>"),
    item("<title>Q&A &eacute;\x01</title>"),
    item("<description>a<br>b</description>"),
    item(PLAIN[1]),
    item().replace("</item>", "</item >"),
    item().replace("<item>", '<item xmlns="urn:other">'),
    *("<item/>", "<item>", "</item>", "<!--", "-->", "<![CDATA[", "]]>", "<x>", "</x>"),
    *("<items>", "</items>", "</channel>", "\n", "text"),
    '<channel xml:base="/second/">',
    "<ttl>5</ttl>",
]
WRAPPERS = ["{}"] * 4 + [
    "<!--{}-->",
    "<copyright><![CDATA[{}]]></copyright>",
    '<items xml:base="/i/">{}</items>',
]
WRAPPERS += ['<podcast:liveItem status="live">{}</podcast:liveItem>']
CONTEXTS = [("", "")] * 4 + [
    ("<channel>", '<channel xml:base="https://base.example/">'),
    ("<channel>", '<!-- <channel> --><channel xmlns:itunes="urn:other">'),
    ("<rss ", '<rss xml:base="/<!--a-->/" '),
    ("<rss ", '<rss xml:base="/root/" '),
    (NAMESPACES, ""),
]
ENCODINGS = [("utf-8", "utf-8")] * 3 + [
    ("utf-16", "utf-16"),
    ("iso-8859-1", "cp1252"),
    ("windows-1251", "cp1252"),
    ("utf-8", "cp1252"),
    ("gbk", "gbk"),
]


@st.composite
def documents(draw):
    piece = st.sampled_from(PLAIN) | st.sampled_from(PLAIN + TRICKY)
    parts = draw(st.lists(st.tuples(st.sampled_from(WRAPPERS), st.lists(piece, max_size=3)), max_size=3))
    text = rss("".join(wrapper.format("".join(pieces)) for wrapper, pieces in parts))
    label, codec = draw(st.sampled_from(ENCODINGS))
    text = f'<?xml version="1.0" encoding="{label}"?>' + text.replace(*draw(st.sampled_from(CONTEXTS)), 1)
    return text.encode(codec)[: draw(st.sampled_from([None, None, None, -20, -40]))]


def in_order(feed, items):
    return feed.show, feed.partial, [items[fingerprint] for fingerprint in feed.fingerprints]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(documents(), max_size=2), documents())
def test_known_equals_a_full_parse_and_a_plain_tree_parse(history, body):
    earlier = {}
    for old in [rss("".join(PLAIN)), *history]:
        earlier |= parse(old).items
    full = parse(body)
    with patch.object(outline, "_from_pieces", return_value=None):
        plain = parse(body)
    for known in (earlier, earlier | full.items):
        quick = parse(body, known=known)
        assert quick.fingerprints == full.fingerprints
        assert not quick.items.keys() & known.keys()
        assert (
            in_order(quick, known | quick.items) == in_order(full, full.items) == in_order(plain, plain.items)
        )


@pytest.mark.parametrize(
    "document",
    [
        generated_feed(50).decode(),
        "<feed>" + "".join(f"<entry><id>{n}</id></entry>\n" for n in range(999)) + "</feed>",
    ],
    ids=["rss", "atom"],
)
def test_known_items_never_reach_the_xml_parser(document):
    known = set(parse(document).fingerprints[1:])
    with patch.object(outline, "parse_strictly", wraps=outline.parse_strictly) as strict:
        assert len(parse(document, known=known).items) == 1
    assert [len(call.args[0]) < len(document) / 20 for call in strict.call_args_list] == [True]


def test_fingerprints_ignore_the_channel_and_follow_the_url():
    body = rss("".join(PLAIN)).encode()
    before = parse(body).fingerprints
    assert (
        parse(rss("<lastBuildDate>now</lastBuildDate>" + item() + "\n".join(PLAIN))).fingerprints[1:]
        == before
    )
    assert not set(parse_feed(body, URL + "2").fingerprints) & set(before)


def test_threads_get_the_same_results():
    bodies = [generated_feed(20, seed=seed) + b"junk" * (seed % 2) for seed in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(parse, bodies)) == [parse(body) for body in bodies]


def test_a_short_fuzz_run():
    assert sum(map(fuzz, range(600))) > 400
