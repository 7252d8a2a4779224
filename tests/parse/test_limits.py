import dataclasses

import bson
import pytest

from podsync.errors import FeedError
from podsync.parse import feed as feed_module
from podsync.parse import limits
from tests.parse.crafted import attributes, distinct, notes
from tests.parse.documents import codes, guids, item, parse, rss

WIDE = "😀"


def beside_a_good_item(inside):
    feed = parse(rss(item(inside, "big") + item(name="good")))
    assert (len(feed.episodes), feed.episodes[1].guid, feed.partial) == (2, "good", False)
    assert len(bson.encode(dataclasses.asdict(feed.episodes[0]))) < 1_000_000
    return feed.episodes[0], codes(feed)


def test_notes_over_the_xml_parsers_usual_limit_are_cut():
    found, problems = beside_a_good_item(f"<description>{'word ' * 2_200_000}</description>")
    assert 0.9 * limits.MAX_NOTES < len(found.details["description"]) <= limits.MAX_NOTES
    assert problems == ["field_too_long"]


def test_an_embedded_image_does_not_push_out_the_notes():
    image = f'<img src="data:image/png;base64,{"A" * 500_000}">'
    found, problems = beside_a_good_item(f"<description><![CDATA[{image}text]]></description>")
    assert (found.details["description"], problems) == ("<img>text", [])


def test_a_long_transcript_keeps_its_markup():
    notes = "<p><b>Ann:</b> a few words, as people say them.</p>" * 1500
    found, problems = beside_a_good_item(f"<description><![CDATA[{notes}]]></description>")
    assert (found.details["description"], problems) == (notes, [])


def test_a_link_that_every_paragraph_would_repeat_stays_within_the_limit():
    notes = f'<p><a href="https://a.example/{"x" * 50_000}">{"<p>x" * 30_000}'
    found, problems = beside_a_good_item(f"<description><![CDATA[{notes}]]></description>")
    assert len(found.details["description"]) <= limits.MAX_NOTES
    assert problems == ["field_too_long"]


def test_every_single_field_at_its_limit_fits():
    text, url = WIDE * 5000, "https://a.example/" + WIDE * 8100
    found, _ = beside_a_good_item(
        "".join(f"<{tag}>{text}</{tag}>" for tag in ("title", "author", "itunes:subtitle", "itunes:keywords"))
        + f'<description>{WIDE * 100_000}</description><link>{url}</link><itunes:image href="{url}"/>'
        f'<podcast:chapters url="{url}" type="{text}"/><enclosure url="{url}" type="audio{text}"/>'
        f'<podcast:license url="{url}">{text}</podcast:license><podcast:season name="{text}"/>'
        f'<podcast:episode display="{text}"/>'
    )
    assert len(found.title) == limits.MAX_TEXT


def test_a_field_that_would_overfill_the_document_is_left_out():
    found, problems = beside_a_good_item(
        f"<podcast:txt>{WIDE * 3000}</podcast:txt>" * 99 + "<author>A</author>"
    )
    assert (found.details, problems) == ({"author": "A"}, ["field_too_long"])


def test_long_lists_are_cut():
    found, problems = beside_a_good_item("<podcast:person>A</podcast:person>" * 1500)
    assert (len(found.details["persons"]), problems) == (limits.MAX_LIST, ["list_too_long"])


def test_long_guids_stay_distinct():
    feed = parse(rss("".join(item(f"<guid>{'g' * 5000}{end}</guid>") for end in "ab")))
    assert len(set(guids(feed))) == 2
    assert max(map(len, guids(feed))) < 100


@pytest.mark.parametrize("wrapper", ["{}", "<![CDATA[{}]]>"])
@pytest.mark.parametrize("depth", [300, 5000])
def test_deep_notes_become_text(wrapper, depth):
    notes = wrapper.format("<div>" * depth + "deep" + "</div>" * depth)
    found, problems = beside_a_good_item(f"<description>{notes}</description>")
    assert found.details["description"] == "deep"
    assert "too_deep" in problems


def test_an_item_dropped_for_its_size_makes_every_parse_partial():
    document = rss(item(name="x" * 9000) + item(name="good"))
    feed = parse(document)
    assert (guids(feed), feed.partial) == (["good"], True)
    assert "item_too_large" in codes(feed)
    assert parse(document, known=set(feed.fingerprints)).partial


@pytest.mark.parametrize("extra", [0, 1])
def test_the_item_limit(extra):
    feed = parse(rss(item() * (limits.MAX_ITEMS + extra)), slim=True)
    assert (len(feed.fingerprints), feed.partial) == (limits.MAX_ITEMS, bool(extra))
    assert codes(feed) == ["too_many_items"] * extra


def test_the_tag_limit():
    feed = parse(rss(item(name="a") + item(f"<x><![CDATA[{'<' * limits.MAX_TAGS}]]></x>", "b")))
    assert (guids(feed), feed.partial, codes(feed)[0]) == (["a"], True, "too_many_tags")


@pytest.mark.parametrize(
    "declarations",
    [
        f'xmlns:a="urn:{"x" * 9000}"',
        f'xml:base="/{"x" * 9000}/"',
        " ".join(f'xmlns:a{number}="urn:{"x" * 190}"' for number in range(50)),
    ],
    ids=["namespace", "base", "many"],
)
def test_declarations_that_every_element_would_repeat_are_refused(declarations):
    with pytest.raises(FeedError, match="over 8,192 characters"):
        parse(rss(item(), declarations))


def test_a_declaration_on_every_item_is_fine():
    assert len(parse(rss("".join(item('<a xmlns="urn:a"/>', name) for name in range(2000)))).episodes) == 2000


def test_ended_streams_do_not_crowd_out_a_live_one():
    show = parse(rss('<podcast:liveItem status="ended"/>' * 150 + '<podcast:liveItem status="live"/>')).show
    assert (len(show.live_items), show.live_items[0]) == (limits.MAX_LIVE_ITEMS, {"status": "live"})


@pytest.mark.parametrize("filler", ["<a/>" * 100, f"<a{attributes(99)}/>"], ids=["elements", "attributes"])
def test_the_node_limit_keeps_the_items_before_it(filler):
    document = rss(item(name="a") + item(filler * (limits.MAX_NODES // 100), "b"))
    feed = parse(document)
    assert (guids(feed), feed.partial, codes(feed)[0]) == (["a"], True, "too_many_tags")
    assert parse(document, known=set(feed.fingerprints)).partial


@pytest.mark.parametrize("wrapper", ["<![CDATA[]{}]]>", "<!-- - {} -->", "<?pi ? {} ?>"])
def test_markup_that_builds_no_tree_is_not_counted(wrapper):
    assert beside_a_good_item(f"<x>{wrapper.format('<a b="">' * limits.MAX_NODES)}</x>")[1] == []


def test_escaped_attributes_are_not_counted():
    assert beside_a_good_item(f"<x>{'&lt;a b="" c="">' * limits.MAX_NODES}</x>")[1] == []


def test_media_past_the_limit_on_children_makes_the_feed_partial():
    feed = parse(rss(item("<a/>" * limits.MAX_CHILDREN) + item(name="good")))
    assert (guids(feed), feed.partial) == (["good"], True)
    assert codes(feed) == ["list_too_long", "item_too_large"]


def test_items_past_the_channels_limit_on_children_are_read():
    feed = parse(rss("<a/>" * limits.MAX_CHILDREN + item()))
    assert (guids(feed), feed.partial, codes(feed)) == (["1"], False, ["list_too_long"])


def test_notes_written_as_very_many_elements_are_cut():
    found, problems = beside_a_good_item(f"<description>start{'<b/>' * 20_000}</description>")
    assert found.details["description"].startswith("start")
    assert problems == ["field_too_long"]


REFUSED = {
    "500,000 repairs": lambda: rss("&" * limits.MAX_STRAYS),
    "adds over 16 MiB": lambda: rss(f"<a><![CDATA[{'&' * 5_000_000}</a><![CDATA[]]>"),
    "take over 140 MB": lambda: rss(distinct(item(f"<itunes:keywords>{',' * 3999}</itunes:keywords>"), 450)),
    "over 100 namespaces": lambda: rss("", " ".join(f'xmlns:a{number}="u:a"' for number in range(101))),
    "100 namespace prefixes": lambda: rss("".join(f"<a{number}:b/>" for number in range(101))),
    "URI is over 500": lambda: rss("", f'xmlns:a="urn:{"x" * 500}"'),
}


@pytest.mark.parametrize("why", REFUSED)
def test_a_costly_document_is_refused_with_its_cause(why):
    with pytest.raises(FeedError, match=why):
        parse(REFUSED[why]())


@pytest.mark.parametrize(
    ("limit", "value", "inside", "why"),
    [
        ("MAX_NODES", 100, f"<a{attributes(100, '1')}/>", "too many elements"),
        ("MAX_CPU_SECONDS", 0, notes("<p>a"), "seconds of CPU"),
    ],
    ids=["nodes found by a repair", "time"],
)
def test_a_lowered_limit_refuses_what_was_read(monkeypatch, limit, value, inside, why):
    assert parse(rss(inside)).show.title == "Show"
    monkeypatch.setattr(feed_module, limit, value)
    with pytest.raises(FeedError, match=why):
        parse(rss(inside))


def test_a_repair_reads_characters_that_straddle_its_chunks():
    title = f"é{WIDE}€" * 400
    body = rss(distinct(item(f"<title>{title}</title>"), 100) + "&").encode()
    feed = parse(body)
    assert ({each.title for each in feed.episodes}, codes(feed)) == ({title}, ["repaired"])
