"""Makes text and attribute values legal XML without changing what they say."""

import html
import re
from html.entities import html5

from podsync.parse.budget import check_growth, not_a_feed
from podsync.parse.limits import MAX_STRAYS

_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\v\f\r")
_BREAKS_AS_SPACES = bytes.maketrans(b"\v\f", b"  ")
_NUMBER = r"#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};"
_NAME = r"[A-Za-z][A-Za-z0-9]{0,31};"
_REFERENCE = re.compile(rf"&(?:{_NUMBER}|{_NAME})")
_HALVES = re.compile(r"&#(?ai:(?:5[56]\d{3}|xd[89ab][\da-f]{2});&#(?:5[67]\d{3}|xd[c-f][\da-f]{2}));")
_UPPER_CONTROLS = {code: html.unescape(f"&#{code};") for code in range(0x80, 0xA0)}
_OTHER_BYTES = bytes(code for code in range(256) if code not in _UPPER_CONTROLS)
# A `>` at the start or after `]` could complete a `]]>` with the text before it.
_SUSPECT = re.compile(
    rf"(?:&(?:{_NUMBER})){{1,10000}}+|&(?!(?:amp|lt|gt|quot|apos);)(?:{_NAME})?|<|(?<![^\]])>".encode()
)


def remove_illegal(text: str) -> str:
    return without_illegal(text.encode(errors="ignore")).decode()


def without_illegal(utf8: bytes) -> bytes:
    """Drops the characters that XML cannot hold. Those that part words become spaces."""
    return (
        utf8.translate(_BREAKS_AS_SPACES, _CONTROLS)
        .replace(b"\xef\xbf\xbe", b"")
        .replace(b"\xef\xbf\xbf", b"")
    )


def escape_strays(utf8: bytes) -> bytes:
    """Escapes a bare `&` or `<`, and spells HTML's entities so that XML knows them."""
    escaped, count = _SUSPECT.subn(
        lambda match: _legal_spelling(match[0].decode()).encode(), utf8, MAX_STRAYS
    )
    if count == MAX_STRAYS:
        raise not_a_feed(f"one text in it needs {MAX_STRAYS:,} repairs or more")
    return escaped


def escape_all(utf8: bytes) -> bytes:
    check_growth(0, len("quot;") * sum(map(utf8.count, b"&<>\"'")))
    return html.escape(utf8.decode("latin-1")).encode("latin-1")


def unescape_references(text: str) -> str:
    """Unlike `html.unescape`, needs the semicolon, so that `?a=1&copy=2` stays as it is."""
    return _REFERENCE.sub(_character, join_halves(text))


def join_halves(text: str) -> str:
    """HTML reads an emoji that is written as two references as two unknown characters."""
    return _HALVES.sub(lambda match: _legal_numbers(match[0]), text)


def mend_punctuation(text: str) -> str:
    """XML reads `&#146;` as a control character, where HTML and its writer mean an apostrophe."""
    if text.isascii():
        return text
    found = text.encode("latin-1", "ignore").translate(None, _OTHER_BYTES)  # quicker than a search
    return text.translate(_UPPER_CONTROLS) if found else text


def _character(match: re.Match[str]) -> str:
    is_known = match[0][1] == "#" or match[0][1:] in html5
    return html.unescape(match[0]) if is_known else match[0]


def _legal_spelling(found: str) -> str:
    if found.startswith("&#"):
        return _legal_numbers(found)
    if found[1:] in html5:
        return _as_numbers(html5[found[1:]])
    return html.escape(found)


def _legal_numbers(references: str) -> str:
    numbers = references[2:-1].lower().split(";&#")
    codes = [int(number[1:], 16) if number[0] == "x" else int(number) for number in numbers]
    text = "".join(chr(code) for code in codes if code <= 0x10FFFF)
    if "X" not in references and len(text) == len(codes) and remove_illegal(text) == text:
        return references
    # Some generators write an emoji as its two UTF-16 halves.
    return _as_numbers(remove_illegal(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")))


def _as_numbers(text: str) -> str:
    return "".join(f"&#{ord(character)};" for character in text)
