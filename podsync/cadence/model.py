"""What is stored with a podcast: its recent release times and what its feed declares."""

import struct
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from podsync.cadence import declared
from podsync.cadence.units import DAY, MINUTE
from podsync.parse.model import ScheduleHints

type Model = Mapping[str, Any]

MAX_RELEASES = 64
MAX_LIVE_TIMES = 16
BULK_UPLOAD = 20 * MINUTE  # episodes this close together are one release
STAMP_AGE = 30  # a date this close to the fetch may be the server's clock


def learn(
    publish_times: Sequence[float], hints: ScheduleHints, now: datetime, *, previous: Model | None = None
) -> dict[str, Any]:
    """Holds only facts, never a forecast, so it stays right however long the feed goes unchanged."""
    moment, previous = now.timestamp(), previous or {}
    listed = sorted(publish_times)
    listed = listed[bisect_right(listed, DAY) : bisect_right(listed, moment)]  # no epoch, no future
    remembered = [time for time in release_times(previous) if time != previous.get("stamp")]
    releases = _recent_releases(sorted(listed + remembered))
    optional = {
        # Only the feed itself can confirm this date, or a feed that stamps each fetch would look busy.
        "stamp": releases[-1] if releases and moment - releases[-1] < STAMP_AGE else None,
        "complete_since": previous.get("complete_since", moment) if hints.complete else None,
        "rule": declared.read_rule(hints.rrule, hints.dtstart),
        "period": declared.rule_period(hints.rrule) or hints.update_period_seconds or hints.ttl_seconds,
        "live": sorted({time.timestamp() for time in hints.live_times if time > now})[:MAX_LIVE_TIMES],
    }
    return {
        "releases": struct.pack(f"<{len(releases)}I", *releases),
        "began": min([previous.get("began", moment), *listed[:1]]),
        **{name: value for name, value in optional.items() if value},
    }


def release_times(model: Model) -> tuple[int, ...]:
    """Unix seconds, oldest first."""
    packed = model.get("releases", b"")
    return struct.unpack(f"<{len(packed) // 4}I", packed)


def _recent_releases(times: list[float]) -> list[int]:
    """Each burst counts once, at its start."""
    releases: list[int] = []
    for time in map(int, reversed(times)):
        if releases and releases[-1] - time < BULK_UPLOAD:
            releases[-1] = time
        elif len(releases) < MAX_RELEASES:
            releases.append(time)
        else:
            break
    return releases[::-1]
