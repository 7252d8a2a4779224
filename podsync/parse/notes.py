"""Show notes: HTML that is safe to put in a page."""

import html
import re

from podsync.parse.broken_tags import close_quotes
from podsync.parse.escapes import join_halves, mend_punctuation
from podsync.parse.limits import MAX_NOTES, MAX_NOTES_DEPTH, MAX_NOTES_SOURCE
from podsync.parse.lookalikes import escape_lookalikes
from podsync.parse.sanitizer import Sanitize, sanitizer

_NESTING_TAG = re.compile(r"<(?!/?(?ai:br|hr|img|p|li|td|th|tr|wbr)(?![^\s/<>]))(/?[a-zA-Z][^\s/<>]*)")
_TAG = re.compile(r"<[/a-zA-Z][^<>]*>")
_BLOCK_START = re.compile(r"<(?:p|h[1-6]|ul|ol)[\s>]", re.IGNORECASE)
_EMBEDDED_FILE = re.compile(r"data:[\w/+.-]{1,50};base64,[A-Za-z0-9+/=]+")
# What editors save for nothing, and images that lost their address.
_BLANK = re.compile(r"(?:<(?!img[^>]* src=)[^>]*+>|&nbsp;|[\s\xad\u200b-\u200f\u2060\ufeff\ufffc])*+")
_SURROGATE = re.compile("[\ud800-\udfff]")
_FEW_TAGS = 400  # too few to be slow, however they nest
_MAX_WORK = 64_000_000  # characters times tags; escaping an ampersand also scans the text, but faster


def sanitize_html(text: str, base_url: str) -> str:
    """Without scripts, styles and handlers, with links resolved, and within the limits on notes."""
    text = _SURROGATE.sub("\ufffd", text).replace("\0", "")
    return shown(text) if is_plain(text) else sanitize_within_limits(text, base_url)[0]


def is_plain(text: str) -> bool:
    """Whether it is safe as it is, and within the limits."""
    return not ("<" in text or "&" in text or ">" in text or len(text) > MAX_NOTES)


def shown(safe: str) -> str:
    """Empty if it shows nothing."""
    return "" if _BLANK.fullmatch(safe) else mend_punctuation(safe).strip()


def sanitize_within_limits(text: str, base_url: str) -> tuple[str, str | None]:
    """The notes, and the code of the limit that they went over, if any."""
    exceeded = None
    if len(text) > MAX_NOTES and len(text := _EMBEDDED_FILE.sub("data:", text)) > MAX_NOTES_SOURCE:
        text, exceeded = text[:MAX_NOTES_SOURCE], "field_too_long"
    text = escape_lookalikes(close_quotes(join_halves(text)))
    if len(text) > 3 * _FEW_TAGS and text.count("<") > _FEW_TAGS and _too_deep(text):
        text, exceeded = _TAG.sub(" ", text).replace("<", "&lt;"), "too_deep"
    sanitize = sanitizer(base_url)
    text, keep = _clean(text, sanitize), MAX_NOTES
    while len(text) > MAX_NOTES:
        keep = keep * 9 // 10 if keep < MAX_NOTES else keep - 2000  # room to close the tags left open
        text, exceeded = _clean(text[:keep], sanitize), "field_too_long"
    return shown(text), exceeded


def _clean(text: str, sanitize: Sanitize) -> str:
    """HTML repeats an unclosed tag in each later paragraph, so the work is bounded by cleaning in parts."""
    if len(text) ** 2 <= _MAX_WORK or len(text) * (text.count("<") + text.count("&") // 20) <= _MAX_WORK:
        return sanitize(text)
    third = len(text) // 3
    boundary = _BLOCK_START.search(text, third, 2 * third) or _TAG.search(text, third, 2 * third)
    middle = boundary.start() if boundary else len(text) // 2
    head = _clean(text[:middle], sanitize)
    return head if len(head) > MAX_NOTES else head + _clean(text[middle:], sanitize)


def strip_tags(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup))


def _too_deep(text: str) -> bool:
    open_tags: dict[str, int] = {}
    depth = 0
    for name in _NESTING_TAG.findall(text):
        name = name.lower()
        if name[0] != "/":
            open_tags[name] = open_tags.get(name, 0) + 1
            if (depth := depth + 1) > MAX_NOTES_DEPTH:
                return True
        elif open_tags.get(name := name[1:]):
            open_tags[name] -= 1
            depth -= 1
    return False
