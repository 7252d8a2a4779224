"""Which of an item's files is its episode."""

import re

from podsync.parse.document import Element
from podsync.parse.elements import as_length, as_token, as_url, attributes_of
from podsync.parse.limits import MAX_SOURCE, MAX_URL
from podsync.parse.reader import Reader

type Enclosure = tuple[str, str | None, int | None]  # URL, type, length

_PLAYABLE_TYPES = ("audio", "video", "application/ogg", "application/x-mpegurl", "application/vnd.apple.mpeg")
_PLAYABLE_FILE = re.compile(
    r"[^?#]*\.(?:mp[234]|m4[abv]|aac|og[agv]|opus|flac|wav|aiff?|wm[av]|mov|mkv|webm|avi|mpe?g|m3u8)(?:[?#]|$)",
    re.IGNORECASE,
)
_IMAGE_FILE = re.compile(r"[^?#]*\.(?:jpe?g|png|gif|webp|avif|svg)(?:[?#]|$)", re.IGNORECASE)


def playable_file(element: Element, reader: Reader) -> Enclosure | None:
    """Audio or video, by its type or its file name."""
    address, attributes = _file_of(element)
    kind = attributes.get("type") or attributes.get("medium", "")
    if kind.lower().startswith(_PLAYABLE_TYPES) or _PLAYABLE_FILE.match(address):
        return enclosure(address, attributes, element, reader)
    return None


def other_file(element: Element, reader: Reader) -> Enclosure | None:
    """Anything but an image: hosts mislabel audio, and some shows publish a PDF."""
    address, attributes = _file_of(element)
    if attributes.get("type", "").lower().startswith("image") or _IMAGE_FILE.match(address):
        return None
    return enclosure(address, attributes, element, reader)


def enclosure(address: str, attributes: dict[str, str], element: Element, reader: Reader) -> Enclosure | None:
    if not address or not (url := as_url(address, element, reader)):
        reader.lost_media |= len(address) > MAX_URL
        return None
    kind, length = attributes.get("type"), attributes.get("length") or attributes.get("filesize")
    return (
        url,
        as_token(kind, element, reader) if kind else None,
        as_length(length, element, reader) if length else None,
    )


def _file_of(element: Element) -> tuple[str, dict[str, str]]:
    attributes = attributes_of(element)
    if address := attributes.get("url") or attributes.get("href"):
        return address, attributes
    # RSS 1.0 puts the attributes in namespaces, and some hand-written feeds give the URL as text.
    attributes = {name.rpartition("}")[2]: value for name, value in attributes.items()}
    text = (element.text or "")[:MAX_SOURCE].strip()
    address = attributes.get("resource") or attributes.get("url") or (text if text.startswith("http") else "")
    return address, attributes
