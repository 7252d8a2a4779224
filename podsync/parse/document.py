"""Untrusted XML into a tree. defusedxml judges the prolog; lxml gets only what follows it, so never a DTD."""

import re
from contextlib import suppress
from itertools import islice
from typing import cast

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser, ParseError
from lxml import etree

from podsync.parse.budget import not_a_feed
from podsync.parse.limits import MAX_NAMESPACE_TEXT, MAX_NAMESPACE_URI, MAX_NAMESPACES, MAX_SOURCE, MAX_URL
from podsync.parse.problems import Report

type Element = etree._Element

_LANDMARK = re.compile(
    rb"<!--.*?(?:-->|\Z)|(?P<html><html[\s>]|<!doctype\s+html)|(?P<doctype><!doctype\s)"
    rb"|<(?:[a-z][\w.-]{0,30}:)?(?P<root>rss|feed|rdf|channel|opml)[\s>/]",
    re.IGNORECASE | re.DOTALL,
)
_PROLOG_MARKUP = re.compile(rb"\xef\xbb\xbf|<\?[^<>]*>|<!--.*?(?:-->|\Z)|<!DOCTYPE.*", re.DOTALL)
# Its group is set if the declaration is short. A few short ones cannot reach the limits.
_DECLARATION = re.compile(rb"""xml(?:ns|:base)(?=([^"']{0,40}+(?:"[^"]{0,200}+"|'[^']{0,200}+'))?)""")
_FEW_DECLARATIONS = MAX_NAMESPACE_TEXT // 240
_MAX_PROLOG = 2**20


def find_root(data: bytes, report: Report) -> tuple[str, int]:
    """The root element's name in lower case, and where it starts."""
    doctype = None
    for match in _LANDMARK.finditer(data, 0, _MAX_PROLOG):
        if match["doctype"] and doctype is None:
            doctype = match.start()
            _refuse_entities(data[doctype:_MAX_PROLOG])
        elif match["html"]:
            raise not_a_feed("it is an HTML page")
        elif match["root"]:
            if _PROLOG_MARKUP.sub(b"", data[: match.start()]).strip():
                report.add("repaired", "text before the start of the XML was skipped")
            return match["root"].decode().lower(), match.start()
    raise not_a_feed("it has no <rss> or <feed> element" if data.strip() else "it is empty")


def parse_strictly(document: bytes | memoryview) -> Element | None:
    """None unless it is well-formed."""
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,  # one long text must not stop the feed; with no DTD, nothing can expand
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        root = etree.fromstring(cast("bytes", document), parser)  # it takes any buffer
    except etree.XMLSyntaxError:
        return None
    declarations = [match[1] for match in islice(_DECLARATION.finditer(document), _FEW_DECLARATIONS)]
    if len(declarations) == _FEW_DECLARATIONS or not all(declarations):
        _refuse_amplifiers(root)
    return root


def _refuse_amplifiers(root: Element) -> None:
    """A namespace or base URL is written once and copied for every element, as an entity would be."""
    totals = [0]
    for event, declaration in etree.iterwalk(root, ("start-ns", "end-ns")):
        if event == "end-ns":
            totals.pop()
            continue
        totals.append(totals[-1] + len(declaration[0] or "") + len(declaration[1]))
        if totals[-1] > MAX_NAMESPACE_TEXT:
            raise not_a_feed(f"its namespace declarations are over {MAX_NAMESPACE_TEXT:,} characters")
        if len(totals) - 1 > MAX_NAMESPACES:
            raise not_a_feed(f"it declares over {MAX_NAMESPACES} namespaces at one tag")
        if len(declaration[1]) > MAX_NAMESPACE_URI:
            raise not_a_feed(f"a namespace's URI is over {MAX_NAMESPACE_URI} characters")
    if root.xpath(f"boolean(//@xml:base[string-length() > {MAX_URL}])"):
        raise not_a_feed(f"an xml:base is over {MAX_URL:,} characters")


def text_of(element: Element) -> str:
    if len(element):
        return etree.tostring(element, method="text", encoding="unicode", with_tail=False)[
            :MAX_SOURCE
        ].strip()
    return (element.text or "")[:MAX_SOURCE].strip()


class _PrologEnded(Exception):
    pass


class _StopAtRoot:
    def start(self, tag: str, attributes: object) -> None:
        raise _PrologEnded


def _refuse_entities(from_doctype: bytes) -> None:
    try:
        # A DOCTYPE that is merely malformed is dropped unread, like any other.
        with suppress(_PrologEnded, ParseError):
            DefusedXMLParser(target=_StopAtRoot()).feed(from_doctype)
    except DefusedXmlException:
        raise not_a_feed("its DOCTYPE declares entities, which are refused as unsafe") from None
