import dataclasses

import bson
import pytest

from podsync.errors import FeedError
from podsync.parse import limits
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
        " ".join(f'xmlns:a{number}="urn:{number}"' for number in range(1000)),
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
