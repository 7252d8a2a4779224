"""Bytes into text, for every file that people hand us."""

from w3lib.encoding import html_to_unicode


def decode(data: bytes) -> str:
    """Honours a byte order mark or an XML declaration; otherwise UTF-8."""
    return html_to_unicode(None, data)[1]
