"""Counts a document's markup before a tree is built from it."""

import re

from podsync.parse.limits import MAX_NODES, MAX_TAGS
from podsync.parse.problems import Report

_ATTRIBUTE = rb"""\s++[^\s<>=]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')"""
_NO_NODE = rb"[^<]++|</|<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+|<!--(?:[^-]++|-(?!->))*+|<\?(?:[^?]++|\?(?!>))*+"
_TOO_MANY_NODES = re.compile(rb"(?:%b|(?:%b)*+<[^\s<>/]*+){%d}+" % (_ATTRIBUTE, _NO_NODE, MAX_NODES + 1))
_SMALLEST_NODE = len("<a>")


def end_within_limits(data: bytes, start: int, report: Report) -> int:
    """How far the document that begins at `start` may be read."""
    if len(data) <= min(MAX_TAGS, MAX_NODES * _SMALLEST_NODE):
        return len(data)
    end, what = len(data), None
    if (tags := data.count(b"<")) > MAX_TAGS:
        end, what = _end_of_tags(data), f"{MAX_TAGS:,} tags"
    if tags + data.count(b"=") > MAX_NODES and (match := _TOO_MANY_NODES.match(data, start, end)):
        end, what = match.end(), f"{MAX_NODES:,} elements and attributes"
    if what:
        report.add_loss("too_many_tags", f"the document has over {what}; the rest was not read")
    return end


def _end_of_tags(data: bytes) -> int:
    end = tags = 0
    while (tags := tags + data.count(b"<", end, end + 4096)) <= MAX_TAGS:
        end += 4096
    return end
