"""A fetched body into a feed."""

from collections.abc import Container

from podsync.parse.budget import Budget, not_a_feed
from podsync.parse.document import find_root
from podsync.parse.encoding import as_utf8
from podsync.parse.episode import read_episode
from podsync.parse.limits import MAX_CHILDREN, MAX_CPU_SECONDS, MAX_ITEMS, MAX_NODES, MAX_URL
from podsync.parse.model import Feed
from podsync.parse.outline import Outline, outline_of
from podsync.parse.problems import Report
from podsync.parse.reader import Reader
from podsync.parse.repair import repair
from podsync.parse.show import read_show
from podsync.parse.size import within_node_limit, within_tag_limit

# Raise it whenever the same bytes would give another result, so that every feed is read afresh.
PARSER_VERSION = 2


def parse_feed(body: bytes, url: str, *, slim: bool = False, known: Container[int] = ()) -> Feed:
    """Reads `body`, fetched from `url`, or raises FeedError `not_a_feed`.

    Items whose fingerprints are in `known` are listed but not read, so their problems are not reported again.
    """
    report = Report(Budget(MAX_CPU_SECONDS))
    context = ascii((PARSER_VERSION, url, slim)).encode()
    outline = _outline(body, context, known, report)
    reader = Reader(url, report, outline.name_of)
    feed = Feed(read_show(outline.channel, reader, slim), [], {})
    _read_items(feed, outline, reader, slim, known)
    feed.problems, feed.partial = report.problems(), report.partial
    return feed


def _outline(body: bytes, context: bytes, known: Container[int], report: Report) -> Outline:
    data = as_utf8(body, report)
    root, start = find_root(data, report)
    if root == "opml":
        raise not_a_feed("it is an OPML list of feeds")
    data = within_tag_limit(data, report)
    if (outline := outline_of(data, start, context, known, report)) is None:
        first_line = data.count(b"\n", 0, start) + 1
        data = within_node_limit(data[start:], report)  # a step of its own, to free a large copy
        data = repair(data, report, first_line, max_nodes=MAX_NODES)
        if not data:
            raise not_a_feed("its first tag is damaged")
        outline = outline_of(data, 0, context, known, report, repaired=True)
    if outline is None:
        raise not_a_feed("its XML is damaged beyond repair")
    names = (outline.name_of(element.tag) for element in outline.channel)
    if root == "rdf" and not outline.items and "rss:title" not in names:
        raise not_a_feed("it is RDF without a channel")
    return outline


def _read_items(feed: Feed, outline: Outline, reader: Reader, slim: bool, known: Container[int]) -> None:
    if len(outline.items) > MAX_ITEMS:
        reader.report.add_loss("too_many_items", f"only the first {MAX_ITEMS:,} items were read")
    without_media = []
    for number, (fingerprint, item) in enumerate(outline.items[:MAX_ITEMS], 1):
        if item is not None and fingerprint not in known and fingerprint not in feed.items:
            reader.item_number, reader.lost_media = number, False
            episode = read_episode(item, reader, slim)
            if episode is None and (reader.lost_media or len(item) > MAX_CHILDREN):
                # It gets no fingerprint, so that it is never known and every parse says `partial`.
                _report_too_large(reader)
                continue
            feed.items[fingerprint] = episode
        feed.fingerprints.append(fingerprint)
        if feed.items.get(fingerprint, True) is None:
            without_media.append(number)
    _report_without_media(without_media, reader.report)


def _report_too_large(reader: Reader) -> None:
    why = (
        f"its media URL is over {MAX_URL:,} characters"
        if reader.lost_media
        else f"it has over {MAX_CHILDREN:,} tags"
    )
    reader.report.add_loss("item_too_large", f"the item was skipped: {why}", reader.place)


def _report_without_media(numbers: list[int], report: Report) -> None:
    if len(numbers) == 1:
        report.add("no_media", "1 item has no media and was skipped", f"item {numbers[0]}")
    elif numbers:
        place = f"items {', '.join(map(str, numbers[:10]))}{', …' if numbers[10:] else ''}"
        report.add("no_media", f"{len(numbers):,} items have no media and were skipped", place)
