"""Mutates feeds and checks the parser's promises. A long run: `python -m tests.parse.fuzz SECONDS [SEED]`."""

import dataclasses
import math
import random
import sys
import time
from datetime import UTC, datetime
from pathlib import Path

import bson

from podsync.errors import FeedError
from podsync.parse import EPISODE_DETAIL_FIELDS, SHOW_DETAIL_FIELDS
from tests.parse.documents import item, parse, rss
from tests.parse.generated import generated_feed

SEEDS = [
    (Path(__file__).parent / "every_tag.xml").read_bytes(),
    generated_feed(3, paragraphs=1),
    rss("".join(item("<description><p>a<b>b</b></p></description>", name) for name in "abc")).encode(),
    b'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/a/"><title type="html">A</title>'
    + b'<entry><id>1</id><updated>2020-01-02T03:04:05.678+01:00</updated><link rel="enclosure" href="1.mp3"/>'
    b'<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">x<br/></div></content></entry>'
    * 2
    + b"</feed>",
]
_WORDS = (
    "< > & \" ' = / : <item> </item> <item/> </channel> <channel> </rss> <![CDATA[ ]]> <!-- --> <? ?> <br> "
    "<p> </p> <x:y> <xml:a> <xmlns:a/> &#0; &#xD800; &#55357;&#56832; &#99999999; &#X41; &nbsp; &x; &#146; "
    "\0 \x0b \ufffe \x85 \xa0 \u2028 é ٣ ² İ ſ 😀 NaN inf 1e999 -1 0 99999999999999999999 +9999 0000 9999 "
    "javascript: // http://[ http://u:p@h/ ../ # % <entry> </entry> <title> </title> <items> </description>"
)
SPLINTERS = [
    *_WORDS.encode().split(b" "),
    b" ", b"\n", b"\r", b"\x92", b"\xff\xfe", b"\xed\xa0\x80", b"\xef\xbb\xbf",
    b' xmlns=""', b' xmlns="a b"', b' xmlns:itunes=""', b' xmlns:a="u" xmlns:b="u" a:x="1" b:x="2"',
    b' xml:base="http://["', b' xml:base="../z/"', b' xml:id="1"', b" a=b", b" checked", b' xmlns:q="}{"',
    b' xmlns:p="http://www.w3.org/XML/1998/namespace"',
    b'<!DOCTYPE rss [<!ENTITY e "x">]>', b"<!DOCTYPE rss>", b'<?xml version="1.0" encoding="shift_jis"?>',
]  # fmt: skip


def mutate(body: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start = chance.randrange(len(body) + 1)
        if chance.random() < 0.6:  # at the edge of a tag or value, where a change often stays well-formed
            start = body.find(chance.choice([b">", b"<", b'"']), start) + chance.randrange(2)
        end = start + chance.choice([0, 0, 0, 1, 3, 40, 400])
        source = chance.randrange(len(body) + 1)
        new = chance.choices(
            [
                chance.choice(SPLINTERS),
                b"",
                chance.randbytes(2),
                body[source : source + chance.randrange(300)],
            ],
            weights=[6, 1, 1, 2],
        )[0]
        body = body[:start] + new + (body[end:] if chance.random() < 0.97 else b"")
    return body


def check(body: bytes, known: set[int], earlier: dict) -> bool:
    """Whether it was a feed. `earlier` holds the result of each fingerprint in `known`."""
    try:
        feed = parse(body)
    except FeedError as error:
        assert error.code == "not_a_feed"
        assert "beyond repair" not in str(error)
        return False
    assert set(feed.items) == set(feed.fingerprints)
    assert set(feed.show.details) <= set(SHOW_DETAIL_FIELDS)
    assert all(set(each.details) <= set(EPISODE_DETAIL_FIELDS) for each in feed.episodes)
    for result in (feed.show, *feed.episodes, *feed.problems):
        _check_storable(document := dataclasses.asdict(result))
        assert len(bson.encode(document)) < 1_000_000
    assert not any("s3cret" in problem.message for problem in feed.problems)
    quick = parse(body, known=known)
    assert (quick.fingerprints, quick.show, quick.partial) == (feed.fingerprints, feed.show, feed.partial)
    assert {key: (earlier | quick.items)[key] for key in feed.fingerprints} == feed.items
    return True


def _check_storable(value) -> None:
    match value:
        case dict() | list():
            for inner in value.values() if isinstance(value, dict) else value:
                _check_storable(inner)
        case str():
            assert "\0" not in value
        case float():
            assert math.isfinite(value)
        case datetime():
            assert value.tzinfo is UTC and value.microsecond % 1000 == 0


def fuzz(seed: int) -> bool:
    """A second mutation is read with the first one's items known."""
    chance = random.Random(seed)
    body = chance.choice(SEEDS)
    if chance.random() < 0.5:
        body = mutate(body, chance)
    try:
        earlier = parse(body).items
    except FeedError:
        earlier = {}
    return check(mutate(body, chance), set(earlier), earlier)


def main(seconds: str, first_seed: str = "0") -> int:
    deadline, seed, failures = time.monotonic() + float(seconds), int(first_seed), 0
    while time.monotonic() < deadline and failures < 20:
        try:
            fuzz(seed)
        except Exception as error:
            failures += 1
            print(f"seed {seed}: {error!r}", flush=True)
        seed += 1
    print(f"{seed - int(first_seed):,} documents, {failures} failures")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
