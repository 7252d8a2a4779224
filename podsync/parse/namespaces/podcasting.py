"""The Podcasting 2.0 namespace. `podcast:liveItem` holds an item, so `show.py` reads it."""

import re
from typing import Any

from podsync.parse import elements as read
from podsync.parse.document import Element
from podsync.parse.elements import (
    as_date,
    as_flag,
    as_integer,
    as_length,
    as_number,
    as_seconds,
    as_text,
    as_token,
    as_url,
    as_verbatim,
    record,
)
from podsync.parse.enclosures import Enclosure, enclosure
from podsync.parse.reader import Content, Read, Reader, Rule

PREFIX = "podcast"
URIS = [
    "https://podcastindex.org/namespace/1.0",
    "https://github.com/Podcastindex-org/podcast-namespace/blob/main/docs/1.0.md",
    "https://github.com/Podcastindex-org/podcast-namespace/blob/master/docs/1.0.md",
    "https://github.com/Podcastindex-org/podcast-namespace",
]

_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SRCSET_ENTRY = re.compile(r"([^\s,]\S*+)(?:\s++([0-9]{1,6})w)?")  # always matches, so never scans twice


def _as_uuid(text: str, element: Element, reader: Reader) -> str | None:
    if _UUID.fullmatch(guid := text.lower().removeprefix("urn:uuid:").strip("{}")):
        return guid
    reader.unreadable("bad_value", element, text)
    return None


def _as_web_url(text: str, element: Element, reader: Reader) -> str | None:
    """IPFS and torrent sources are valid here, so they are left out without a report."""
    is_other = text.lower().startswith(("ipfs:", "ipns:", "magnet:"))
    return None if is_other else as_url(text, element, reader)


def _srcset(element: Element, reader: Reader) -> list[dict[str, Any]]:
    srcset = as_verbatim(read.attributes_of(element).get("srcset", ""), element, reader)
    entries = [(address, width) for address, width in _SRCSET_ENTRY.findall(srcset) if width]
    reader.budget.spend(len(entries) * read.RECORD_BYTES)
    return [
        {"url": url, "width": int(width)}
        for address, width in entries
        if (url := as_url(address, element, reader))
    ]


_first_source = read.child("source", read.attribute("uri", _as_web_url))


def _alternate_as_enclosure(element: Element, reader: Reader) -> Enclosure | None:
    return enclosure(_first_source(element, reader) or "", read.attributes_of(element), element, reader)


def _each(tag: str, field: str, read_one: Read) -> Rule:
    return Rule(tag, field, read.listed(read_one), many=True)


_URL = ("url", as_url)
_TYPE = ("type", as_token)

_person = record(
    needs="name",
    defaults={"role": "host", "group": "cast"},
    name=read.text,
    role=("role", as_token),
    group=("group", as_token),
    image_url=("img", as_url),
    url=("href", as_url),
)
_location = record(
    needs="name",
    defaults={"rel": "subject"},
    name=read.text,
    rel=("rel", as_token),
    geo=("geo", as_verbatim),
    osm=("osm", as_verbatim),
    country=("country", as_verbatim),
)
_recipient = record(
    needs="address",
    name=("name", as_text),
    type=_TYPE,
    address=("address", as_verbatim),
    split=("split", as_number),
    custom_key=("customkey", as_verbatim),
    custom_value=("customvalue", as_verbatim),
    fee=("fee", as_flag),
)
_remote_item = record(
    feed_guid=("feedguid", as_token),
    feed_url=("feedurl", as_url),
    item_guid=("itemguid", as_verbatim),
    medium=("medium", as_verbatim),
    title=("title", as_text),
)
_time_split = record(
    needs="start_seconds",
    start_seconds=("starttime", as_seconds),
    duration_seconds=("duration", as_seconds),
    remote_start_seconds=("remotestarttime", as_seconds),
    remote_percentage=("remotepercentage", as_number),
    remote_item=read.child("remoteitem", _remote_item),
    recipients=read.children("valuerecipient", _recipient),
)
_value = record(
    type=_TYPE,
    method=("method", as_token),
    suggested=("suggested", as_number),
    recipients=read.children("valuerecipient", _recipient),
    time_splits=read.children("valuetimesplit", _time_split),
)
_image = record(
    needs="url",
    url=("href", as_url),
    alt=("alt", as_text),
    aspect_ratio=("aspect-ratio", as_verbatim),
    width=("width", as_integer),
    height=("height", as_integer),
    type=_TYPE,
    purpose=("purpose", as_token),
)
_trailer = record(
    needs="url",
    url=_URL,
    title=read.text,
    publish_date=("pubdate", as_date),
    length=("length", as_length),
    type=_TYPE,
    season_number=("season", as_integer),
)
_update_frequency = record(
    label=read.text,
    rrule=("rrule", as_verbatim),
    dtstart=("dtstart", as_date),
    complete=("complete", as_flag),
)
_transcript = record(
    needs="url", url=_URL, type=_TYPE, language=("language", as_token), rel=("rel", as_token)
)
_soundbite = record(
    needs="start_seconds",
    start_seconds=("starttime", as_seconds),
    duration_seconds=("duration", as_seconds),
    title=read.text,
)
_source = record(needs="url", url=("uri", _as_web_url), type=("contenttype", as_token))
_alternate_enclosure = record(
    needs="sources",
    type=_TYPE,
    length=("length", as_length),
    bitrate=("bitrate", as_number),
    height=("height", as_integer),
    language=("lang", as_token),
    title=("title", as_text),
    rel=("rel", as_verbatim),
    codecs=("codecs", as_verbatim),
    default=("default", as_flag),
    sources=read.children("source", _source),
    integrity=read.child("integrity", record(needs="value", type=_TYPE, value=("value", as_verbatim))),
)

_BOTH = [
    _each("person", "persons", _person),
    _each("location", "locations", _location),
    _each("funding", "funding", record(needs="url", url=_URL, label=read.text)),
    _each("value", "value", _value),
    _each("txt", "txt", record(needs="text", text=Content(as_verbatim), purpose=("purpose", as_token))),
    _each("image", "images", _image),
    Rule("images", "images", _srcset, rank=1, many=True),
    Rule("license", "license", record(name=read.text, url=_URL)),
]
CHANNEL = [
    *_BOTH,
    Rule("guid", "guid", Content(_as_uuid)),
    Rule("medium", "medium", Content(as_verbatim)),
    Rule("locked", "locked", read.flag),
    Rule("locked", "locked_owner", read.attribute("owner", as_text)),
    _each("block", "blocks", record(needs="blocked", blocked=read.flag, platform=("id", as_token))),
    _each("trailer", "trailers", _trailer),
    Rule("podroll", "podroll", read.children("remoteitem", _remote_item)),
    Rule("updatefrequency", "update_frequency", _update_frequency),
    Rule("podping", "uses_podping", read.attribute("usespodping", as_flag)),
]
ITEM = [
    *_BOTH,
    _each("transcript", "transcripts", _transcript),
    Rule("chapters", "chapters_url", read.attribute("url", as_url)),
    Rule("chapters", "chapters_type", read.attribute("type", as_token)),
    _each("soundbite", "soundbites", _soundbite),
    Rule("season", "season_number", read.integer),
    Rule("season", "season_name", read.attribute("name", as_text)),
    Rule("episode", "episode_number", read.number),
    Rule("episode", "episode_display", read.attribute("display", as_text)),
    _each("alternateenclosure", "alternate_enclosures", _alternate_enclosure),
    Rule("alternateenclosure", "enclosure", _alternate_as_enclosure, rank=3),
]
