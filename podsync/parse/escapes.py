"""Makes text and attribute values legal XML without changing what they say."""

import html
import re
from html.entities import html5

_ILLEGAL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NUMBER = r"#[0-9]{1,8};|#[xX][0-9a-fA-F]{1,8};"
_NAME = r"[A-Za-z][A-Za-z0-9]{0,31};"
_REFERENCE = re.compile(rf"&(?:{_NUMBER}|{_NAME})")
# A `>` at the start or after `]` could complete a `]]>` with the text before it.
_SUSPECT = re.compile(rf"(?:&(?:{_NUMBER}))++|&(?!(?:amp|lt|gt|quot|apos);)(?:{_NAME})?|<|(?<![^\]])>")


def remove_illegal(text: str) -> str:
    """Drops the characters that XML cannot hold. Those that part words become spaces."""
    return _ILLEGAL.sub(lambda match: " " if match[0] in "\x0b\x0c" else "", text)


def escape_strays(text: str) -> str:
    """Escapes a bare `&` or `<`, and spells HTML's entities so that XML knows them."""
    return _SUSPECT.sub(_legal_spelling, text)


def unescape_references(text: str) -> str:
    """Unlike `html.unescape`, needs the semicolon, so that `?a=1&copy=2` stays as it is."""
    return _REFERENCE.sub(_character, text)


def _character(match: re.Match[str]) -> str:
    is_known = match[0][1] == "#" or match[0][1:] in html5
    return html.unescape(match[0]) if is_known else match[0]


def _legal_spelling(match: re.Match[str]) -> str:
    found = match[0]
    if found.startswith("&#"):
        return _legal_numbers(found)
    if found[1:] in html5:
        return _as_numbers(html5[found[1:]])
    return html.escape(found)


def _legal_numbers(references: str) -> str:
    numbers = references[2:-1].lower().split(";&#")
    codes = [int(number[1:], 16) if number[0] == "x" else int(number) for number in numbers]
    text = "".join(chr(code) for code in codes if code <= 0x10FFFF)
    if "X" not in references and len(text) == len(codes) and not _ILLEGAL.search(text):
        return references
    # Some generators write an emoji as its two UTF-16 halves.
    return _as_numbers(remove_illegal(text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")))


def _as_numbers(text: str) -> str:
    return "".join(f"&#{ord(character)};" for character in text)
