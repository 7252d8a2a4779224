"""Where a walk over RFC 5005 pages goes next. Pure."""

import re
from collections.abc import Sequence
from itertools import batched

from xxhash import xxh3_64_digest

from podsync.episodes.keys import own_key
from podsync.errors import FeedError
from podsync.history.walk import Walk
from podsync.parse import Feed, Show
from podsync.store.documents import Record
from podsync.urls import origin_of, url_key

# One repeat is no proof: new episodes may have shifted the pages by exactly one.
MOST_BARREN_PAGES = 3
MOST_SPARE_LINKS = 20
DIGEST_BYTES = 8
LOOP = "the pages link in a loop, and each was read once"

_WORD = re.compile(r"[^\W\d_]+")
_PAGE_WORDS = {"page", "archive", "archives"}


def begin(podcast: Record, walk: Walk) -> Walk:
    """At the first page's links, or at a cursor that the app left."""
    first = podcast.get("first_page") or {}
    links = [] if first.get("complete") else [first.get("next_url"), first.get("prev_archive_url")]
    links = [walk.cursor] if walk.cursor else links
    if not any(links):
        return walk.but(cursor=None, pages_done=True)
    return _follow(walk.but(start=podcast.get("revision") or 0, seen=_address(podcast["feed_url"])), links)


def after_page(walk: Walk, page: Feed, answered_at: str, most_pages: int) -> Walk:
    """The page at the cursor is stored. `answered_at` is its URL after redirects."""
    assert walk.cursor
    seen, asked, answered = _seen(walk), _address(walk.cursor), _address(answered_at)
    content = _digest("\n".join(sorted(own_key(item.guid, item.enclosure_url) for item in page.episodes)))
    walk = walk.but(
        pages=walk.pages + (answered not in seen),
        seen=walk.seen + b"".join(sorted({asked, answered, content} - seen)),
        barren=walk.barren + 1 if content in seen or not page.episodes else 0,
    )
    if asked != answered == walk.seen[:DIGEST_BYTES]:
        walk = walk.but(gap=walk.gap or "an older page redirects to the feed itself")
    if page.partial:
        walk = walk.but(gap=walk.gap or f"page {walk.pages + 1} is damaged or too long, and was read in part")
    if page.show.history_complete:
        return _stop(walk)
    walk = _follow(walk, [page.show.next_url, page.show.prev_archive_url])
    if walk.cursor and walk.barren >= MOST_BARREN_PAGES:
        return _stop(walk, f"the paging is endless: {walk.barren} pages in a row were empty or repeats")
    if walk.cursor and walk.pages >= most_pages:
        return _stop(walk, f"the paging goes on past PODSYNC_BACKFILL_MAX_PAGES ({most_pages:,})")
    return walk


def without_page(walk: Walk, cause: str) -> Walk:
    """The page at the cursor will never be read."""
    assert walk.cursor
    return _follow(walk.but(gap=walk.gap or cause, seen=walk.seen + _address(walk.cursor)), [])


def is_for_good(error: FeedError, url: str, feed_url: str) -> bool:
    """Whether to give the page up. A login may yet be put right, but goes to the feed's origin alone."""
    if error.status == 401:
        return origin_of(url) != origin_of(feed_url)
    return error.code in ("not_found", "unauthorized", "blocked_url", "too_large", "other_show")


def is_same_show(podcast: Record, page: Show) -> bool | None:
    """None if only a shared episode could show that it is."""
    if page.guid and page.guid in (podcast.get("guid"), podcast.get("current_guid")):
        return True
    if page.guid and podcast.get("current_guid"):
        return False
    return titles_agree(podcast.get("title"), page.title) or None


def titles_agree(one: str | None, other: str | None) -> bool:
    """As "Night Talk" does with "Night Talk: page 2", and with "Archive 2019"."""
    ours, theirs = (set(_WORD.findall((title or "").casefold())) - _PAGE_WORDS for title in (one, other))
    return ours <= theirs or theirs <= ours


def _follow(walk: Walk, links: Sequence[str | None]) -> Walk:
    seen = _seen(walk)
    unread = [url for url in dict.fromkeys([*links, *walk.spare_links]) if url and _address(url) not in seen]
    if not unread:
        return _stop(walk.but(notes=(LOOP,)) if any(links) else walk)
    if len(unread) > 1 + MOST_SPARE_LINKS:
        walk = walk.but(gap=walk.gap or "the pages branch into more links than are followed")
    return walk.but(lane="pages", cursor=unread[0], spare_links=tuple(unread[1 : 1 + MOST_SPARE_LINKS]))


def _stop(walk: Walk, gap: str | None = None) -> Walk:
    return Walk(pages=walk.pages, pages_done=True, gap=walk.gap or gap, notes=walk.notes)


def _seen(walk: Walk) -> set[bytes]:
    return set(map(bytes, batched(walk.seen, DIGEST_BYTES, strict=True)))


def _address(url: str) -> bytes:
    return _digest(url_key(url))


def _digest(text: str) -> bytes:
    return xxh3_64_digest(text.encode())
