"""Counts a document's markup before a tree is built from it."""

import re

from podsync.parse.limits import MAX_NODES, MAX_TAGS
from podsync.parse.problems import Report

_ATTRIBUTE = rb"""\s++[^\s<>=]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+')"""
CDATA_TEXT = rb"(?:[^\]]++|\](?!\]>))*+"
_NO_NODE = rb"[^<]++|</|<!\[CDATA\[%b|<!--(?:[^-]++|-(?!->))*+|<\?(?:[^?]++|\?(?!>))*+" % CDATA_TEXT
_NODE = rb"%b|(?:%b)*+<[^\s<>/]*+" % (_ATTRIBUTE, _NO_NODE)
_TOO_MANY_NODES = re.compile(rb"(?:%b){%d}+" % (_NODE, MAX_NODES + 1))
_KEPT_NODES = re.compile(rb"(?:%b){%d}+" % (_NODE, MAX_NODES - 1000))  # a repair may add a few
_SMALLEST_NODE = len("<a>")


def has_too_many_nodes(data: bytes, start: int = 0) -> bool:
    """The quick tests come first; they can only overestimate."""
    return (
        len(data) > MAX_NODES * _SMALLEST_NODE
        and data.count(b"<") + data.count(b"=") > MAX_NODES
        and _TOO_MANY_NODES.match(data, start) is not None
    )


def within_node_limit(document: bytes, report: Report) -> bytes:
    if has_too_many_nodes(document) and (kept := _KEPT_NODES.match(document)):
        _report_cut(f"{MAX_NODES:,} elements and attributes", report)
        return kept[0]
    return document


def within_tag_limit(data: bytes, report: Report) -> bytes:
    if len(data) <= MAX_TAGS or data.count(b"<") <= MAX_TAGS:
        return data
    _report_cut(f"{MAX_TAGS:,} tags", report)
    end = tags = 0
    while (tags := tags + data.count(b"<", end, end + 4096)) <= MAX_TAGS:
        end += 4096
    return data[:end]


def _report_cut(limit: str, report: Report) -> None:
    report.add_loss("too_many_tags", f"the document has over {limit}; the rest was not read")
