"""A feed's bytes as UTF-8, whatever it declares."""

import codecs
import re
from collections.abc import Iterator

from w3lib.encoding import html_encoding, read_bom, to_unicode

from podsync.parse.budget import check_growth
from podsync.parse.problems import Report
from podsync.text import decode

_CHUNK = 2**16
_STRAY_BYTES = re.compile("[\udc80-\udcff]")
# From the stand-ins that `surrogateescape` gives.
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}


def as_utf8(body: bytes, report: Report) -> bytes:
    """A body that claims to be UTF-8 is passed on unchecked; the strict parse checks it."""
    if read_bom(body)[0] not in (None, "utf-8"):
        return decode(body).encode()
    # The declaration counts even behind a server's warnings.
    declared = body[max(body.find(b"<?xml ", 0, 65536), 0) :]
    if body.startswith(codecs.BOM_UTF8) or (encoding := html_encoding(None, declared)) == "utf-8":
        return body
    if _is_mostly_utf8(body):
        report.add("wrong_encoding", "the text is UTF-8 but does not say so; it was read as UTF-8")
        return body
    data = to_unicode(body, encoding).encode()
    check_growth(len(body), len(data))
    return data


def mend_utf8(document: bytes, report: Report) -> bytes:
    """For UTF-8 into which Windows-1252 text was pasted."""
    if not any(map(_STRAY_BYTES.search, _decoded(document, "surrogateescape"))):
        return document
    report.add("wrong_encoding", "bytes that are not UTF-8 were read as Windows-1252")
    mended = b"".join(
        (text.translate(_WINDOWS_1252) if _STRAY_BYTES.search(text) else text).encode()
        for text in _decoded(document, "surrogateescape")
    )
    check_growth(len(document), len(mended))
    return mended


def _is_mostly_utf8(body: bytes) -> bool:
    texts = (text for text in _decoded(body, "replace") if not text.isascii())
    return (
        sum(len(text) - len(text.encode("ascii", "ignore")) - 2 * text.count("\ufffd") for text in texts) > 0
    )


def _decoded(data: bytes, errors: str) -> Iterator[str]:
    """In parts, since one emoji makes a whole text take four bytes a character."""
    chunks = (data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK))
    return codecs.iterdecode(chunks, "utf-8", errors)
