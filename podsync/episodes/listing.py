"""What the feed listed when we last read it, packed small enough to keep with the podcast."""

import statistics
import struct
from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import pairwise
from math import inf

from podsync.parse.model import Episode
from podsync.units import DAY

# Fingerprint, episode id, publish time in Unix seconds, and whether it is a trailer.
type Row = tuple[int, bytes, float, bool]
_ROW = struct.Struct("<Q12sd?")
NO_EPISODE = bytes(12)
UNDATED = inf


def pack(rows: Iterable[Row]) -> bytes:
    return b"".join([_ROW.pack(*row) for row in rows])


def unpack(data: bytes | None) -> list[Row]:
    return list(_ROW.iter_unpack(data or b""))


def row_of(fingerprint: int, item: Episode | None, episode_id: bytes = NO_EPISODE) -> Row:
    if item is None:
        return fingerprint, NO_EPISODE, UNDATED, False
    time = item.publish_date.timestamp() if item.publish_date else UNDATED
    return fingerprint, episode_id, time, item.is_trailer


def publish_times(rows: Iterable[Row]) -> list[float]:
    return [time for _, _, time, _ in rows if time != UNDATED]


def latest(rows: Iterable[Row], now: datetime) -> datetime | None:
    limit = now.timestamp()
    return _date(max([time for _, _, time, _ in rows if time <= limit], default=None))


def upcoming(rows: Iterable[Row], now: datetime) -> datetime | None:
    limit = now.timestamp()
    return _date(min([time for _, _, time, _ in rows if limit < time != UNDATED], default=None))


def earliest(rows: Iterable[Row]) -> datetime | None:
    return _date(min(publish_times(rows), default=None))


def window_start(rows: Iterable[Row], now: datetime) -> datetime | None:
    """The date of the oldest item that marks how far back the feed reaches, so not of a pinned one."""
    limit = now.timestamp()
    times = sorted({time for _, _, time, is_trailer in rows if time <= limit and not is_trailer})
    if len(times) > 1 and _is_lone(times):
        del times[0]
    return _date(times[0] if times else None)


def _is_lone(times: list[float]) -> bool:
    first, *others = (later - earlier for earlier, later in pairwise(times[:21]))
    return first > (max(7 * DAY, 8 * statistics.median(others)) if others else 90 * DAY)


def _date(time: float | None) -> datetime | None:
    return None if time is None else datetime.fromtimestamp(time, UTC)
