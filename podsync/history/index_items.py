"""The Podcast Index's episodes as ours. Pure. A value of the wrong kind is left out."""

import re
from datetime import UTC, datetime
from typing import Any

from podsync.parse import EPISODE_DETAIL_FIELDS, Episode, clean_url, sanitize_html
from podsync.parse.limits import MAX_TEXT
from podsync.store.documents import Record

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_YEAR_3000 = 32_503_680_000


def read_item(item: Any, *, slim: bool) -> Episode | None:
    """None for one without media."""
    if not (isinstance(item, dict) and (url := _url(item.get("enclosureUrl")))):
        return None
    seconds = count(item.get("datePublished"))
    return Episode(
        guid=text(item.get("guid")),
        title=text(item.get("title")),
        publish_date=datetime.fromtimestamp(seconds, UTC) if seconds and seconds < _YEAR_3000 else None,
        enclosure_url=url,
        enclosure_type=text(item.get("enclosureType")),
        enclosure_length=count(item.get("enclosureLength")),
        is_trailer=item.get("episodeType") == "trailer",
        details={} if slim else _details(item),
    )


def text(value: Any) -> str | None:
    return (_NOT_IN_XML.sub("", value).strip()[:MAX_TEXT] or None) if isinstance(value, str) else None


def count(value: Any) -> int | None:
    """The Index writes 0 for what it does not know."""
    return value if type(value) is int and 0 < value < 2**63 else None


def _url(value: Any) -> str | None:
    return clean_url(value) if isinstance(value, str) else None


def _details(item: Record) -> Record:
    notes, kind, transcript = (
        item.get("description"),
        item.get("episodeType"),
        _url(item.get("transcriptUrl")),
    )
    details = {
        "description": sanitize_html(notes, "") if isinstance(notes, str) else None,
        "link": _url(item.get("link")),
        "image_url": _url(item.get("image")),
        "explicit": item.get("explicit") == 1,
        "duration_seconds": count(item.get("duration")),
        "episode_number": count(item.get("episode")),
        "season_number": count(item.get("season")),
        "episode_type": kind if kind in ("full", "trailer", "bonus") else None,
        "transcripts": transcript and [{"url": transcript}],
        "chapters_url": _url(item.get("chaptersUrl")),
    }
    return {name: details[name] for name in EPISODE_DETAIL_FIELDS if details.get(name)}
