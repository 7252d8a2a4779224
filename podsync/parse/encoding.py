"""A feed's bytes as UTF-8, whatever it declares."""

import codecs

from w3lib.encoding import html_encoding, read_bom, to_unicode

from podsync.parse.problems import Report
from podsync.text import decode

_STRAY_BYTES = "podsync-windows-1252"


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
    return to_unicode(body, encoding).encode()


def decode_mixed(document: bytes) -> str:
    """UTF-8 into which Windows-1252 text was pasted."""
    return document.decode("utf-8", _STRAY_BYTES)


def _is_mostly_utf8(body: bytes) -> bool:
    text = body.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)
