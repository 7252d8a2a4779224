"""The ways to read one element, from which the namespace modules build their rules."""

import html
import re
from collections.abc import Callable
from sys import getsizeof
from typing import Any

from lxml import etree

from podsync.parse import values
from podsync.parse.dates import parse_date
from podsync.parse.document import Element, text_of
from podsync.parse.escapes import mend_punctuation, unescape_references
from podsync.parse.limits import MAX_ATTRIBUTES, MAX_NOTES, MAX_NOTES_DEPTH, MAX_SOURCE, MAX_TEXT, MAX_URL
from podsync.parse.notes import is_plain, sanitize_within_limits, shown
from podsync.parse.reader import Content, Convert, Read, Reader, children_of, local_name

RECORD_BYTES = 500  # about what a small dict and its values take
_MAX_INNER_HTML = 4_000_000  # far more than is kept, as each child repeats the namespace declarations
_NOTES_LIMITS = {
    "field_too_long": f"the notes were cut to {MAX_NOTES:,} characters",
    "too_deep": f"the notes nest over {MAX_NOTES_DEPTH} tags deep and were kept as plain text",
}
_XML_ONLY = re.compile(r"(?<=<)[\w.-]+:|(?<=</)[\w.-]+:")
_EMPTY_PAIR = re.compile(r"<(?!br\b)(\w++)([^<>]*)/>", re.IGNORECASE)


def as_text(text: str, element: Element, reader: Reader) -> str | None:
    """One line of plain text. Entities that were escaped twice, or put in CDATA, are read as apps do."""
    if "&" in text:
        text = unescape_references(text).strip()
    text = mend_punctuation(text)
    if "\n" in text or "\t" in text:
        text = " ".join(text.split())
    return text or None if len(text) <= MAX_TEXT else as_verbatim(text, element, reader)


def as_verbatim(text: str, element: Element, reader: Reader) -> str:
    if len(text) > MAX_TEXT:
        reader.problem("field_too_long", f"<{local_name(element)}> was cut to {MAX_TEXT:,} characters")
    return text[:MAX_TEXT]


def as_token(text: str, element: Element, reader: Reader) -> str:
    return (text if len(text) <= MAX_TEXT else as_verbatim(text, element, reader)).lower()


def as_url(text: str, element: Element, reader: Reader) -> str | None:
    if url := values.clean_url(text):
        return url
    if url := values.clean_url(text, reader.base_url(element)):
        reader.budget.spend(getsizeof(url))
    else:
        why = f"is over {MAX_URL:,} characters" if len(text) > MAX_URL else "is not an HTTP(S) URL"
        reader.problem("bad_url", f"the address in <{local_name(element)}> {why} and was left out")
    return url


def _checked(parse: Callable[[str], Any], code: str, *, zero_is_unknown: bool = False) -> Convert:
    def convert(text: str, element: Element, reader: Reader) -> Any:
        if (value := parse(text)) is None:
            reader.unreadable(code, element, text)
        return value or None if zero_is_unknown else value

    return convert


as_date = _checked(parse_date, "bad_date")
as_duration = _checked(values.parse_duration, "bad_duration", zero_is_unknown=True)
as_seconds = _checked(values.parse_seconds, "bad_duration")
as_length = _checked(values.parse_length, "bad_length", zero_is_unknown=True)
as_integer = _checked(values.parse_integer, "bad_value")
as_number = _checked(values.parse_number, "bad_value")
as_flag = _checked(values.parse_flag, "bad_value")


def attributes_of(element: Element) -> dict[str, str]:
    """Names in lower case, values trimmed."""
    attributes: Any = element.attrib
    if len(attributes) > MAX_ATTRIBUTES:
        attributes = {name: attributes[name] for name in attributes.keys()[:MAX_ATTRIBUTES]}
    return {name.lower(): value[:MAX_SOURCE].strip() for name, value in attributes.items()}


def children_named(element: Element, name: str) -> list[Element]:
    return [child for child in children_of(element) if local_name(child) == name]


def attribute(name: str, convert: Convert) -> Read:
    def read(element: Element, reader: Reader) -> Any:
        text = element.get(name, "")[:MAX_SOURCE].strip() or attributes_of(element).get(name)
        return convert(text, element, reader) if text else None

    return read


def child(name: str, read_child: Read) -> Read:
    """The first child of that name that gives a value."""

    def read(element: Element, reader: Reader) -> Any:
        for node in children_named(element, name):
            if (value := read_child(node, reader)) is not None:
                return value
        return None

    return read


def children(name: str, read_child: Read) -> Read:
    def read(element: Element, reader: Reader) -> list[Any] | None:
        found = [read_child(node, reader) for node in reader.limited(children_named(element, name), name)]
        return [value for value in found if value is not None] or None

    return read


def first(*reads: Read) -> Read:
    def read(element: Element, reader: Reader) -> Any:
        for candidate in reads:
            if (value := candidate(element, reader)) is not None:
                return value
        return None

    return read


def listed(read_one: Read) -> Read:
    """For a tag that may repeat."""
    return lambda element, reader: () if (value := read_one(element, reader)) is None else (value,)


def record(
    *, needs: str | None = None, defaults: dict[str, Any] | None = None, **parts: Read | tuple[str, Convert]
) -> Read:
    """A dict of the parts that have a value. A pair is an attribute's name in lower case and its type."""
    reads = [(key, part) for key, part in parts.items() if not isinstance(part, tuple)]
    typed = [(key, *part) for key, part in parts.items() if isinstance(part, tuple)]

    def read(element: Element, reader: Reader) -> dict[str, Any] | None:
        attributes = attributes_of(element) if typed else {}
        found = defaults.copy() if defaults else {}
        for key, name, convert in typed:
            if (text := attributes.get(name)) and (value := convert(text, element, reader)) is not None:
                found[key] = value
        for key, read_part in reads:
            if (value := read_part(element, reader)) is not None:
                found[key] = value
        reader.budget.spend(RECORD_BYTES)
        return found if (needs in found if needs else found) else None

    return read


text = Content(as_text)
token = Content(as_token)
url = Content(as_url)
date = Content(as_date)
flag = Content(as_flag)
integer = Content(as_integer)
number = Content(as_number)


def notes(element: Element, reader: Reader) -> str | None:
    """HTML, whether escaped, in CDATA or written as child elements."""
    markup = _inner_html(element, reader) if len(element) else element.text
    return _sanitized(markup, element, reader) if markup else None


def plain_notes(element: Element, reader: Reader) -> str | None:
    return _sanitized(html.escape(text_of(element), quote=False), element, reader)


def _sanitized(markup: str, element: Element, reader: Reader) -> str | None:
    if is_plain(markup):
        return shown(markup) or None
    result, exceeded = sanitize_within_limits(markup, reader.base_url(element))
    if exceeded:
        reader.problem(exceeded, _NOTES_LIMITS[exceeded])
    reader.budget.spend(getsizeof(result))
    return result or None


def _inner_html(element: Element, reader: Reader) -> str:
    parts = [element.text or ""]
    room = _MAX_INNER_HTML
    for node in element:
        if room <= 0:
            reader.problem("field_too_long", _NOTES_LIMITS["field_too_long"])
            break
        markup = etree.tostring(node, with_tail=False, encoding="utf-8")[:room].decode(errors="ignore")
        room -= len(markup)
        reader.budget.check_time()
        parts += [_EMPTY_PAIR.sub(r"<\1\2></\1>", _XML_ONLY.sub("", markup)), node.tail or ""]
    return "".join(parts)
