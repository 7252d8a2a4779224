"""Finds a document's channel and items, and gives each item a fingerprint.

The quick way hashes raw bytes, so that known items are never parsed. It cuts at every `</item>` without
looking for CDATA or comments, and lets the parser prove the cuts right: each piece is wrapped in a marker
element, or replaced by one if it is known. Only if every marker turns up as a child of the channel, around
exactly one item, are the pieces whole items. A known piece passed that test earlier, under the same start
tags of root and channel. Otherwise the document is parsed as it is, and its items are hashed from the tree.
"""

import re
import secrets
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from itertools import islice

from lxml import etree
from xxhash import xxh3_64_intdigest

from podsync.parse.document import Element, parse_strictly
from podsync.parse.limits import MAX_CHILDREN, MAX_ITEMS
from podsync.parse.namespaces import tag_namer
from podsync.parse.problems import Report
from podsync.parse.size import CDATA_TEXT, has_too_many_nodes

_MARKER = f"m{secrets.token_hex(8)}"  # random, so that no feed can hold one
_OPEN, _CLOSE = f"<{_MARKER}>".encode(), f"</{_MARKER}>".encode()
_REST_OF_TAG = rb"""(?:\s(?:[^<>"']|"[^"]*+"|'[^']*+')*+)?(?<!/)>"""
_OPENING = re.compile(
    rb"(<feed%b)|(<rss%b)(?:\s|<!--.*?-->)*+(<channel%b)" % ((_REST_OF_TAG,) * 3), re.DOTALL
)
_BOUNDS = {
    name: (re.compile(rb"<%b[\s>]" % name).search, re.compile(rb"</%b\s*>" % name).search)
    for name in (b"item", b"entry")
}
_CDATA = re.compile(rb"<!\[CDATA\[(%b)" % CDATA_TEXT)
_ITEMS = ("rss:item", "atom:entry")
_GROUPS = ("rss:channel", "rss:items")


@dataclass(slots=True)
class Outline:
    name_of: Callable[[str], str]
    channel: list[Element]  # its children, without the items
    items: list[tuple[int, Element | None]]  # fingerprints; a known item may have no element


def outline_of(
    data: bytes, start: int, context: bytes, known: Container[int], report: Report, *, repaired: bool = False
) -> Outline | None:
    """None if it needs repair from `start` on, or its tree is too large.

    `context` is all else that an item's result depends on.
    """
    if outline := _from_pieces(data, start, context, known):
        return outline
    return _from_tree(data, start, context, report) if repaired or not _may_hide_items(data) else None


def _may_hide_items(data: bytes) -> bool:
    """A CDATA section left open ends with the next item's, and the XML is well-formed by accident."""
    return any(
        data.find(b"<![CDATA[", *section.span(1)) >= 0
        and any(find_end(data, *section.span(1)) for _, find_end in _BOUNDS.values())
        for section in _CDATA.finditer(data)
    )


def _from_tree(data: bytes, start: int, context: bytes, report: Report) -> Outline | None:
    report.budget.check_time()
    if has_too_many_nodes(data, start) or (root := parse_strictly(memoryview(data)[start:])) is None:
        return None
    name_of = tag_namer(root.tag)
    channel, items = _sort_children(root, name_of)
    if name_of(root.tag) != "atom:feed":
        items += _detach_misplaced(root, set(items))
    seed = xxh3_64_intdigest(b"tree" + context + root.tag.encode())
    return Outline(
        name_of, channel, [(_tree_hash(item, seed, report), item) for item in items[: MAX_ITEMS + 1]]
    )


def _detach_misplaced(root: Element, placed: set[Element]) -> list[Element]:
    """Items inside another item or an unknown tag, where a missing or stray end tag put them."""
    found = list(
        islice((item for item in root.iter("item") if len(item) and item not in placed), MAX_ITEMS + 1)
    )
    for item in reversed(found):
        if (parent := item.getparent()) is not None:
            parent.remove(item)
    return found


def _tree_hash(item: Element, seed: int, report: Report) -> int:
    report.budget.check_time()
    # The serialised item repeats the namespace declarations in scope, but not xml:base.
    return xxh3_64_intdigest(etree.tostring(item, with_tail=False) + (item.base or "").encode(), seed)


def _sort_children(root: Element, name_of: Callable[[str], str]) -> tuple[list[Element], list[Element]]:
    """The channel's own tags, and the items with any markers. RSS 1.0 puts items beside the channel."""
    channel: list[Element] = []
    items: list[Element] = []
    groups = [iter(root)]
    while groups:
        for element in groups[-1]:
            name = name_of(element.tag)
            if name.endswith(_MARKER) or name in _ITEMS:
                if len(items) <= MAX_ITEMS + 1:
                    items.append(element)
            elif name in _GROUPS:
                groups.append(iter(element))
                break
            elif len(channel) <= MAX_CHILDREN:
                channel.append(element)
        else:
            groups.pop()
    return channel, items


def _from_pieces(document: bytes, start: int, context: bytes, known: Container[int]) -> Outline | None:
    if not (opening := _OPENING.match(document, start)):
        return None
    is_atom = document.startswith(b"<feed", start)
    seed = xxh3_64_intdigest(b"raw" + context + b"".join(opening.groups(b"")))
    pieces = _cut(document, opening.end(), b"entry" if is_atom else b"item")
    marked, slots = _mark(document, start, pieces, seed, known)
    if not slots or has_too_many_nodes(marked) or (root := parse_strictly(marked)) is None:
        return None
    name_of = tag_namer(root.tag)
    channel, markers = _sort_children(root, name_of)
    items = _match_up(markers, slots, root if is_atom else root[0], name_of)
    return None if items is None else Outline(name_of, channel, items)


def _cut(document: bytes, position: int, name: bytes) -> Iterator[tuple[int, int]]:
    find_start, find_end = _BOUNDS[name]
    for _ in range(MAX_ITEMS + 1):
        if not ((start := find_start(document, position)) and (end := find_end(document, start.end()))):
            return
        position = end.end()
        yield start.start(), position


def _mark(
    document: bytes, position: int, pieces: Iterator[tuple[int, int]], seed: int, known: Container[int]
) -> tuple[bytes, list[int | list[int]]]:
    """The marked document, and for each marker its piece's fingerprint, or those of the run it replaces."""
    view = memoryview(document)
    parts: list[bytes | memoryview] = []
    slots: list[int | list[int]] = []
    run: list[int] = []
    for start, end in pieces:
        gap, piece, position = document[position:start], view[start:end], end
        if (fingerprint := xxh3_64_intdigest(piece, seed)) not in known:
            parts += (gap, _OPEN, piece, _CLOSE)
            slots.append(fingerprint)
            run = []
        elif run and not gap.strip(b" \t\r\n"):
            run.append(fingerprint)
        else:
            parts += (gap, _OPEN, _CLOSE)
            slots.append(run := [fingerprint])
    return b"".join([*parts, view[position:]]), slots


def _match_up(
    markers: list[Element], slots: list[int | list[int]], channel: Element, name_of: Callable[[str], str]
) -> list[tuple[int, Element | None]] | None:
    if len(markers) != len(slots):
        return None
    items: list[tuple[int, Element | None]] = []
    for marker, slot in zip(markers, slots, strict=True):
        if marker.getparent() is not channel or not marker.tag.endswith(_MARKER):
            return None
        if isinstance(slot, list):
            items += [(fingerprint, None) for fingerprint in slot]
        elif len(marker) == 1 and name_of((item := marker[0]).tag) in _ITEMS:
            items.append((slot, item))
        else:
            return None
    return items
