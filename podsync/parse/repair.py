"""Rewrites malformed XML as well-formed XML that says the same.

libxml2's own recovery is not used: after one fault it drops every later `&amp;`, which changes GUIDs.
The work is done on bytes, since one emoji makes a whole text take four bytes a character.
"""

import re
from collections import Counter
from dataclasses import dataclass
from math import inf
from urllib.parse import quote

from podsync.parse.budget import check_growth, not_a_feed
from podsync.parse.encoding import mend_utf8
from podsync.parse.escapes import escape_all, escape_strays, without_illegal
from podsync.parse.limits import MAX_NAMESPACES, MAX_SOURCE, MAX_XML_DEPTH
from podsync.parse.lookalikes import EMPTY_TAGS, KNOWN_TAGS
from podsync.parse.namespaces import USUAL_URIS
from podsync.parse.problems import Report

_NAME = r"[A-Za-z_][A-Za-z0-9_.-]{0,200}+(?::[A-Za-z_][A-Za-z0-9_.-]{0,200}+)?"
# Unicode's spaces in UTF-8.
_SPACE = r"(?:\s|\xc2[\x85\xa0]|\xe1\x9a\x80|\xe2\x80[\x80-\x8a\xa8\xa9\xaf]|\xe2\x81\x9f|\xe3\x80\x80)"
_MARKUP = re.compile(
    rf"""<(?P<end>/?)(?!xmlns:)(?P<name>{_NAME})
    (?:(?P<attributes>|(?:{_SPACE}*+{_NAME}{_SPACE}*+={_SPACE}*+(?:"[^"]*+"|'[^']*+')){{0,200}}+{_SPACE}*+/?)
    |(?P<sloppy>{_SPACE}[^<>]*+))>
    |(?P<section><!\[CDATA\[|<!--)|<\?[^<>]*+>|<!(?i:doctype)[^<>]*+>""".encode(),
    re.VERBOSE,
)
_ATTRIBUTE = re.compile(rf"""({_NAME})\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# A quote ends a value only where another attribute or the tag's end follows.
_SLOPPY_ATTRIBUTE = re.compile(
    rf"""(?<![\w:.-])({_NAME})\s*+=\s*+(?:["'“”](.*?)(?:["'“”](?=\s*+(?:{_NAME}\s*+=|$)|\s++\w++(?:\s*+$|\s++\w++=))|$)|(\S+))""",
    re.DOTALL,
)
_SECTION_ENDS = {b"<![CDATA[": b"]]>", b"<!--": b"-->"}
_ROOT_END = re.compile(rf"</(?:rss|feed|rdf:rdf|opml){_SPACE}*+>".encode(), re.IGNORECASE)
_ITEM_START = re.compile(rf"<(?:item|entry)(?:>|{_SPACE})".encode(), re.IGNORECASE)
_BLANK = re.compile(rf"{_SPACE}*+".encode())
_ITEMS = {"item", "entry", "atom:entry"}
_CONTAINERS = {"channel", "podcast:liveitem", *_ITEMS}
_PLAIN_TEXT = {"title", "guid", "itunes:title", "itunes:author", "itunes:subtitle", "author"}
_NOTES = {"description", "content", "content:encoded", "itunes:summary", "media:description"}
_HTML = KNOWN_TAGS - {"body", "head"}  # OPML has these too


def repair(document: bytes, report: Report, first_line: int = 1, max_nodes: float = inf) -> bytes:
    """`document` starts at its root element; the result is empty if that tag itself cannot be read.

    Each kind of fault is reported once, where it first occurs.
    """
    return bytes(_Rewriter(_legal_text(document, report), report, first_line, max_nodes).run())


def _legal_text(document: bytes, report: Report) -> bytes:
    document = mend_utf8(document, report)
    if (legal := without_illegal(document)) == document:
        return document
    report.add("repaired", "control characters were removed")
    return legal


@dataclass(slots=True)
class _Open:
    name: str
    key: str  # the name in lower case
    source: bytes
    start: int  # of its start tag in the output
    end: int
    first_child: int | None = None

    @property
    def end_tag(self) -> bytes:
        return f"</{self.name}>".encode()

    def is_text_in(self, parent: str) -> bool:
        """For a start tag without an end. The text of notes is read as HTML, as it would be in CDATA."""
        if parent in _PLAIN_TEXT or parent in _NOTES:
            return True
        return parent in _HTML and self.key not in KNOWN_TAGS and b"=" not in self.source


class _Rewriter:
    def __init__(self, text: bytes, report: Report, first_line: int, max_nodes: float) -> None:
        self.text = text
        self.report = report
        self.first_line = first_line
        self.nodes_left = max_nodes  # a repair finds markup that no earlier count could
        self.position = 0
        self.output = bytearray()
        self.root_tag = ""
        self.stack: list[_Open] = []
        self.open_keys: Counter[str] = Counter()
        self.prefixes: set[str] = set()
        self.reported: set[str] = set()
        self.section_ends = dict.fromkeys(_SECTION_ENDS, -1)
        self.last_root_end = max((match.start() for match in _ROOT_END.finditer(text)), default=-1)

    def run(self) -> bytearray:
        if not ((first := _MARKUP.match(self.text)) and first["name"]):
            return self.output
        while (self.stack or not self.output) and (match := _MARKUP.search(self.text, self.position)):
            if self.stack and match.start() > self.position:
                self.output += self._escaped(self.text[self.position : match.start()])
            self.position = match.end()
            if match["section"]:
                self._section(match["section"])
            elif match["end"]:
                self._end_tag(match["name"].decode())
            elif match["name"]:
                self._start_tag(match)
            self._check_limits()
        self._finish()
        return self.output

    def _check_limits(self) -> None:
        self.report.budget.check_time()
        check_growth(self.position, len(self.output))
        if self.nodes_left < 0:
            raise not_a_feed("once repaired, it has too many elements and attributes")

    def _note(self, message: str, code: str = "repaired", *, loss: bool = False) -> None:
        if message not in self.reported:
            self.reported.add(message)
            line = self.first_line + self.text.count(b"\n", 0, self.position)
            (self.report.add_loss if loss else self.report.add)(code, message, f"line {line}")

    def _escaped(self, text: bytes) -> bytes:
        if (escaped := escape_strays(text)) != text:
            self._note("a bare & or <, or an entity that XML lacks, was read as text")
        return escaped

    def _section(self, start: bytes) -> None:
        end = self._section_end(start)
        if meant_end := self._end_of_runaway(start, end):
            self._note("a comment or CDATA section is never closed")
            if start != b"<!--":
                self.output += escape_all(self.text[self.position : meant_end])
                self.position = meant_end
        elif end < len(self.text):
            inside = self.text[self.position : end]
            self.output += start
            self.output += inside if start != b"<!--" else b"\n" * inside.count(b"\n")
            self.output += _SECTION_ENDS[start]
            self.position = end + 3
        elif self.position <= self.last_root_end:
            self._note("a comment or CDATA section is never closed")
        else:
            self.position = len(self.text)

    def _section_end(self, start: bytes) -> int:
        """Remembered, so that many unclosed sections do not each search the rest of the text."""
        if self.section_ends[start] < self.position:
            found = self.text.find(_SECTION_ENDS[start], self.position)
            self.section_ends[start] = found if found >= 0 else len(self.text)
        return self.section_ends[start]

    def _end_of_runaway(self, start: bytes, end: int) -> int | None:
        """Where a section should have ended, if it runs past its element and into the next section."""
        if (next_start := self.text.find(start, self.position, end)) < 0:
            return None
        element = self.stack[-1]
        if (found := self.text.find(element.end_tag, self.position, next_start)) < 0:
            return None
        is_quoted = self.text.find(f"<{element.name}>".encode(), self.position, found) >= 0
        return None if is_quoted else found

    def _start_tag(self, match: re.Match[bytes]) -> None:
        name = match["name"].decode()
        key = name.lower()
        if len(self.stack) >= MAX_XML_DEPTH:
            self._note(f"tags nested over {MAX_XML_DEPTH:,} deep were ignored", "too_deep")
            return
        if key in _ITEMS and len(self.stack) > 1 and self.stack[-1].key == key:
            self._close_unended(self._pop(), key)
        if self.stack and self.stack[-1].first_child is None:
            self.stack[-1].first_child = len(self.output)
        self._use_prefix(name)
        is_empty = match[0].endswith(b"/>") or key in EMPTY_TAGS
        attributes = self._attributes(match) if match["attributes"] or match["sloppy"] else ""
        line_breaks = "\n" * (match[0].count(b"\n") - attributes.count("\n"))  # keeps the line numbers
        tag, start = f"<{name}{attributes}{line_breaks}{'/' if is_empty else ''}>", len(self.output)
        self.root_tag = self.root_tag or tag
        self.nodes_left -= 1
        self.output += tag.encode()
        if not is_empty:
            self.stack.append(_Open(name, key, match[0], start, len(self.output)))
            self.open_keys[key] += 1

    def _attributes(self, match: re.Match[bytes]) -> str:
        source = (match["sloppy"] or match["attributes"])[:MAX_SOURCE].decode(errors="ignore")
        if match["sloppy"]:
            self._note("an attribute is not quoted properly")
        if match["sloppy"] or match.end() - match.start() > MAX_SOURCE:  # the cut leaves a quote open
            found = _SLOPPY_ATTRIBUTE.findall(source.removesuffix("/"))
        else:
            found = _ATTRIBUTE.findall(source)
        self.nodes_left -= len(found)
        unique: dict[str, str] = {}
        for name, one_way, other_way in found:
            value = self._escaped((one_way or other_way).encode()).decode().replace('"', "&quot;")
            if name.partition(":")[0] != "xmlns":
                self._use_prefix(name)
                # Two prefixes may name one namespace.
                key = name if name.startswith("xml:") else name[max(name.find(":"), 0) :]
                unique.setdefault(key, f' {name}="{value}"')
            elif name not in ("xmlns:xml", "xmlns:xmlns") and (value.strip() or name == "xmlns"):
                unique.setdefault(name, f' {name}="{_namespace_uri(value)}"')
        return "".join(unique.values())

    def _use_prefix(self, name: str) -> None:
        if ":" in name:
            self.prefixes.add(name.partition(":")[0])
            if len(self.prefixes) > MAX_NAMESPACES:
                raise not_a_feed(f"it needs repair and uses over {MAX_NAMESPACES} namespace prefixes")

    def _end_tag(self, name: str) -> None:
        if not self.open_keys[key := name.lower()]:
            self._note("an end tag has no start tag")
            return
        while (element := self._pop()).key != key:
            self._close_unended(element, key)
        if element.name != name:
            self._note("an end tag differs from its start tag in letter case")
        self.output += element.end_tag

    def _pop(self) -> _Open:
        element = self.stack.pop()
        self.open_keys[element.key] -= 1
        return element

    def _close_unended(self, element: _Open, closed_by: str) -> None:
        """Containers and HTML keep their children. Any other element ends before its first child."""
        self.report.budget.check_time()
        if element.key in _ITEMS:
            self._note("an item has no end tag", "damaged", loss=True)
        else:
            self._note("a tag is never closed")
        if element.is_text_in(closed_by):
            self.output[element.start : element.end] = escape_strays(element.source)
        elif element.key in _CONTAINERS or element.first_child is None or {closed_by, element.key} <= _HTML:
            self.output += element.end_tag
        else:
            self.output[element.first_child : element.first_child] = element.end_tag

    def _finish(self) -> None:
        if self.stack:
            self._close_cut_off()
        elif _ITEM_START.search(self.text, self.position):
            self._note("items after the end of the document were not read", "damaged", loss=True)
        elif not _BLANK.fullmatch(self.text, self.position):
            self._note("text after the end of the XML was skipped")
        self._declare_prefixes()

    def _close_cut_off(self) -> None:
        self.position = len(self.text)
        if len(self.stack) == 1 and self.output[-10:].lower() == b"</channel>":
            self._note("the last end tag is missing")
        else:
            self._note("the document is cut off; only what is whole was read", "cut_off", loss=True)
        whole = 1
        while whole < len(self.stack) and self.stack[whole].key in ("channel", "body", "outline"):
            whole += 1
        if whole < len(self.stack):
            del self.output[self.stack[whole].start :]
        self.output += b"".join(element.end_tag for element in reversed(self.stack[:whole]))

    def _declare_prefixes(self) -> None:
        """On the root, where a declaration further in still overrides it."""
        root = self.root_tag
        on_root = {name for name, *_ in _ATTRIBUTE.findall(root)}
        missing = sorted(name for name in self.prefixes - {"xml"} if f"xmlns:{name}" not in on_root)
        declared = (match[1].decode() for match in re.finditer(rb"xmlns:([\w.-]{1,201})", self.text))
        if missing and set(missing).difference(declared):
            self.report.add("repaired", "a namespace prefix is not declared; it got its usual meaning")
        added = "".join(f' xmlns:{name}="{USUAL_URIS.get(name.lower(), f"urn:{name}")}"' for name in missing)
        end = len(root.encode()) - (2 if root.endswith("/>") else 1)
        self.output[end:end] = added.encode()


def _namespace_uri(value: str) -> str:
    """libxml2 refuses a namespace that is not a valid URI."""
    scheme, rest = re.findall(r"(?s)(https?://|)(.*)", value.strip().lower())[0]
    return str(scheme + quote(rest, safe="/"))
