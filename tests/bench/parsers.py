"""podsync's parser beside the fastest peers, in CPU ms per feed: `python -m tests.bench.parsers`."""

import argparse
import random
import time
import zlib
from functools import partial
from pathlib import Path

import fastfeedparser
import feedparser_rs

from podsync.parse import parse_feed
from tests.parse.generated import generated_feed

URL = "https://feeds.example/show.xml"
REAL_FEEDS = Path(__file__).parents[3] / "shared" / "feeds"


def inputs(held_out: bool) -> dict[str, list[bytes]]:
    """Some real feeds, picked by a hash of the name, are never profiled or tuned on."""
    real = [path for path in sorted(REAL_FEEDS.glob("*.xml")) if path.stat().st_size >= 80_000]
    apart = [path for path in real if zlib.crc32(path.name.encode()) % 3 == 0]
    groups = {"real": [path.read_bytes() for path in real if path not in apart]}
    if held_out:
        groups["real, held out"] = [path.read_bytes() for path in apart]
    groups |= {f"generated, {items:,} items": [generated_feed(items)] for items in (10, 100, 1000, 10_000)}
    return {name: bodies for name, bodies in groups.items() if bodies}


def contenders(body: bytes) -> dict[str, partial]:
    known = set(parse_feed(body, URL).fingerprints[1:])
    assert len(parse_feed(body, URL, known=known).items) == 1
    return {
        "one new": partial(parse_feed, body, URL, known=known),
        "fastfeedparser": partial(fastfeedparser.parse, body),
        "full": partial(parse_feed, body, URL),
        "feedparser-rs": partial(feedparser_rs.parse, body),
    }


def measure(bodies: list[bytes], rounds: int) -> dict[str, float]:
    """The mean of each feed's best round. The contenders take turns, so that load hits them alike.

    Their order varies, since the allocator tidies up after one call during the next.
    """
    chance = random.Random(0)
    totals: dict[str, float] = {}
    for body in bodies:
        calls = contenders(body)
        orders = [chance.sample(list(calls), len(calls)) for _ in range(rounds)]
        times = [{name: cpu_ms(calls[name]) for name in order} for order in orders]
        for name in calls:
            totals[name] = totals.get(name, 0) + min(each[name] for each in times) / len(bodies)
    return totals


def cpu_ms(call: partial) -> float:
    start = time.process_time()
    call()
    return (time.process_time() - start) * 1000


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rounds", type=int, default=5)
    options.add_argument("--tuning", action="store_true", help="leave out the held-out feeds")
    arguments = options.parse_args()
    print(
        "| CPU ms | Feeds | KB | One new item | fastfeedparser | Speed | Full parse | feedparser-rs | Speed |"
    )
    print("|---" * 9 + "|")
    for name, bodies in inputs(held_out=not arguments.tuning).items():
        new, fast, full, rust = measure(bodies, arguments.rounds).values()
        size = sum(map(len, bodies)) / len(bodies) / 1000
        print(
            f"| {name} | {len(bodies)} | {size:,.0f} | {new:.2f} | {fast:.2f} | {fast / new:.2f}x "
            f"| {full:.2f} | {rust:.2f} | {rust / full:.2f}x |"
        )


if __name__ == "__main__":
    main()
