"""The nested details of shows and episodes that the app may see. A key that is not named is left out."""

from datetime import datetime
from typing import TypedDict


class Person(TypedDict, total=False):
    name: str
    role: str
    group: str
    image_url: str
    url: str


class Location(TypedDict, total=False):
    name: str
    rel: str
    geo: str
    osm: str
    country: str


class Funding(TypedDict, total=False):
    url: str
    label: str


class License(TypedDict, total=False):
    name: str
    url: str


class Txt(TypedDict, total=False):
    text: str
    purpose: str


class Image(TypedDict, total=False):
    url: str
    alt: str
    aspect_ratio: str
    width: int
    height: int
    type: str
    purpose: str


class RemoteItem(TypedDict, total=False):
    feed_guid: str
    item_guid: str
    medium: str
    title: str


class Recipient(TypedDict, total=False):
    name: str
    type: str
    address: str
    split: int | float
    custom_key: str
    custom_value: str
    fee: bool


class TimeSplit(TypedDict, total=False):
    start_seconds: int | float
    duration_seconds: int | float
    remote_start_seconds: int | float
    remote_percentage: int | float
    remote_item: RemoteItem
    recipients: list[Recipient]


class Value(TypedDict, total=False):
    type: str
    method: str
    suggested: int | float
    recipients: list[Recipient]
    time_splits: list[TimeSplit]


class Trailer(TypedDict, total=False):
    url: str
    title: str
    publish_date: datetime
    length: int
    type: str
    season_number: int


class UpdateFrequency(TypedDict, total=False):
    label: str
    rrule: str
    dtstart: datetime
    complete: bool


class LiveItem(TypedDict, total=False):
    status: str
    guid: str
    title: str
    start: datetime
    end: datetime
    content_url: str
    enclosure_url: str


class Chapter(TypedDict, total=False):
    start_seconds: int | float
    title: str
    url: str
    image_url: str


class Transcript(TypedDict, total=False):
    url: str
    type: str
    language: str
    rel: str


class Soundbite(TypedDict, total=False):
    start_seconds: int | float
    duration_seconds: int | float
    title: str


class Source(TypedDict, total=False):
    url: str
    type: str


class Integrity(TypedDict, total=False):
    type: str
    value: str


class AlternateEnclosure(TypedDict, total=False):
    type: str
    length: int
    bitrate: int | float
    height: int
    language: str
    title: str
    rel: str
    codecs: str
    default: bool
    sources: list[Source]
    integrity: Integrity
