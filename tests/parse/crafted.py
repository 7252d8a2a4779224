"""The costliest bodies known: `python -m tests.parse.crafted [NAME...]` gives their time and memory."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from podsync.errors import FeedError
from tests.parse.documents import NAMESPACES, codes, item, parse, rss
from tests.parse.generated import generated_feed

SIZE = 30 * 2**20 - 20_000
WIDE = "😀"


def fill(unit, size=SIZE):
    return unit * (size // len(unit.encode()))


def notes(markup):
    return item(f"<description><![CDATA[{markup}]]></description>")


def distinct(one, count):
    return "".join(one.replace("<guid>", f"<guid>{number}") for number in range(count))


def items(one, namespaces=NAMESPACES):
    return rss(distinct(one, SIZE // (len(one.encode()) + 5)), namespaces)


def attributes(count, value='""'):
    return "".join(f" a{number:x}={value}" for number in range(count))


def plausible():
    return generated_feed(10_000, paragraphs=12).decode()


SHAPES = {
    "plausible": plausible,
    "plausible-repair": lambda: plausible().replace("Generated show", f"Q&A {WIDE}"),
    "plausible-emoji": lambda: plausible().replace("]]>", f"{WIDE}]]>"),
    "channel-tags": lambda: rss(fill("<a>x</a>y")),
    "item-tags": lambda: items(item(("<a>" + "x" * 25 + "</a>" + "y" * 25) * 900)),
    "empty-items": lambda: rss(fill("<item/>")),
    "end-tags": lambda: rss(fill("&</a>")),
    "unclosed-tags": lambda: rss(fill("<x>" + "<a>" * 900 + "</x>")),
    "attributes": lambda: rss(fill(f"<a{attributes(90)}/>")),
    "attributes-of-one": lambda: rss(f"<a{attributes(2_500_000)}/>"),
    "attributes-of-root": lambda: items(notes("<b>" + "x" * 900), attributes(200_000))[: SIZE - 10**6],
    "unquoted-attributes": lambda: rss(fill(f"<a{attributes(90, '1')}/>")),
    "ampersands": lambda: rss(fill("&")),
    "ampersands-apart": lambda: rss(fill("<a/>" + "&" * 999)),
    "references": lambda: rss("&" + fill("&#1;")),
    "entities-in-title": lambda: items(item(f"<title>{fill('&amp;lt;', 190_000)}</title>")),
    "controls": lambda: rss(WIDE + fill("a\x01")),
    "stray-bytes": lambda: rss(fill("a")).encode().replace(b"aa", b"a\x80"),
    "long-title": lambda: rss(item(f"<title>{WIDE}{fill('ab\n')}</title>")),
    "long-notes": lambda: rss(notes(WIDE + fill("data:a;base64,A "))),
    "long-attribute": lambda: rss(item(f'<atom:link rel="{WIDE}{fill("ab ")}"/>')),
    "inline-notes": lambda: rss(item(f"<description>{WIDE}{fill('<b/>' + 'x' * 70)}</description>")),
    "deep-notes": lambda: items(notes("<div>" * 399 + "x")),
    "lookalikes-in-notes": lambda: items(item(f"<description>{'&lt;x &amp;y ' * 9000}</description>")),
    "open-quotes-in-notes": lambda: items(notes("<a b='c>d" * 9000 + '<a b="c>' + "e" * 90_000)),
    "cut-off-notes": lambda: items(notes("><style>a" * 9000 + "<script " + "a " * 50_000)),
    "escaped-notes": lambda: items(item(f"<description>{'&lt;b>' * 99}{'&lt;p>x' * 300}</description>")),
    "repeating-notes": lambda: items(notes(f'<p><a title="{"x" * 900}">{WIDE}{"<p>x" * 100}')),
    "attributes-in-notes": lambda: items(notes(f"<a{attributes(28_000, '1').replace('=1', '')}>")),
    "keywords": lambda: items(item(f"<itunes:keywords>{'ab,' * 1300}</itunes:keywords>")),
    "persons": lambda: items(item(f"<podcast:person>{'x' * 15}</podcast:person>{'y' * 15}" * 900)),
    "long-base": lambda: items(
        item(f'<podcast:images srcset="{"a 1w," * 80}"/>'), f'{NAMESPACES} xml:base="/{"x" * 8000}/"'
    ),
    "namespaces": lambda: rss(fill(" <item/>", 400_000), " ".join(f'xmlns:a{n}="u:{n}"' for n in range(99))),
    "namespaces-of-one": lambda: rss(f"<a{attributes(440_000, '"u:a"').replace(' a', ' xmlns:a')}/>"),
    "prefixes": lambda: rss("".join(f"<a{number}:b/>" for number in range(440_000))),
    "nested-items": lambda: rss(fill("<item>" * 2000 + "<a/>" + "</item>" * 2000, 5_000_000)),
    "open-quotes": lambda: rss(fill("<a b=\"' c='")),
    "sections": lambda: rss(fill("<![CDATA[</channel>")),
    "nested-sections": lambda: rss(
        fill("<a><![CDATA[<![CDATA[x]]></a>", 5_000_000) + fill("<![CDATA[]]>", 20_000_000)
    ),
    "srcset": lambda: rss(item(fill(f'<podcast:images srcset="{"a" * 3999}"/>'))),
    "loose-dates": lambda: items(item(f"<pubDate>1 Jan 2020 1:00 {'é ' * 15}</pubDate>" * 900)),
    "long-names": lambda: rss(
        "".join(item("".join(f"<a:b{n}_{m}/>" for m in range(5000))) for n in range(99)),
        f'xmlns:a="urn:{"x" * 490}"',
    ),
}


def measure(path):
    body = Path(path).read_bytes()
    start = time.process_time()
    try:
        feed = parse(body)
        result = f"{len(feed.episodes):,} episodes {sorted(set(codes(feed)))}"
    except FeedError as error:
        result = str(error)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 10**6
    print(f"{len(body) / 2**20:4.0f} MiB {time.process_time() - start:5.1f} s {peak:5.0f} MB  {result}")


def write(name, path):
    body = SHAPES[name]()
    Path(path).write_bytes(body.encode() if isinstance(body, str) else body)


def main(names):
    """Each step has a process of its own, so that the peak is that of the parse."""
    for name in names or SHAPES:
        with tempfile.NamedTemporaryFile() as file:
            print(f"{name:20}", end="", flush=True)
            for call in (f"write({name!r}, {file.name!r})", f"measure({file.name!r})"):
                subprocess.run([sys.executable, "-c", f"from {__spec__.name} import *; {call}"], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
