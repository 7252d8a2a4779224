"""What is stored with a podcast: its recent release times and what its feed declares."""

import struct
from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from podsync.cadence import declared
from podsync.parse.model import ScheduleHints
from podsync.units import DAY, MINUTE

type Model = Mapping[str, Any]

LAG = 10 * MINUTE  # how long after its date an episode normally takes to reach the feed
DECLARED = ("complete_since", "rule", "period", "live")
MAX_RELEASES = 64
MAX_LIVE_TIMES = 16
BULK_UPLOAD = 20 * MINUTE  # episodes this close together are one release
STAMP_AGE = 30  # a date this close to the fetch may be the server's clock


def learn(
    publish_times: Sequence[float],
    hints: ScheduleHints | None,
    now: datetime,
    *,
    previous: Model | None = None,
    last_success_at: datetime | None = None,
) -> dict[str, Any]:
    """Holds only facts, never a forecast, so it stays right however long the feed goes unchanged.

    `last_success_at` is the check before this one. It exposes episodes that come long after their dates.
    With no `hints`, as for a partial document, the previous ones stay.
    """
    moment, previous = now.timestamp(), previous or {}
    dates = sorted(publish_times)
    dates = dates[bisect_right(dates, DAY) : bisect_right(dates, moment)]  # no epoch, no future
    releases = _recent_releases(_merge(dates, previous, last_success_at, moment))
    optional = {
        "newest_date": max([previous.get("newest_date", 0), *dates[-1:]]),
        "maybe_stamped": bool(releases) and moment - releases[-1] < STAMP_AGE,
        **(_declarations(hints, previous, moment) if hints else {key: previous.get(key) for key in DECLARED}),
    }
    return {
        "releases": struct.pack(f"<{len(releases)}I", *releases),
        "began": min([previous.get("began", moment), *dates[:1]]),
        **{name: value for name, value in optional.items() if value},
    }


def release_times(model: Model) -> tuple[int, ...]:
    """Unix seconds, oldest first."""
    packed = model.get("releases", b"")
    return struct.unpack(f"<{len(packed) // 4}I", packed)


def _declarations(hints: ScheduleHints, previous: Model, now: float) -> dict[str, Any]:
    live = {time.timestamp() for time in hints.live_times}
    return {
        "complete_since": previous.get("complete_since", now) if hints.complete else None,
        "rule": declared.read_rule(hints.rrule, hints.dtstart),
        "period": declared.rule_period(hints.rrule) or hints.update_period_seconds or hints.ttl_seconds,
        "live": sorted(time for time in live if time > now)[:MAX_LIVE_TIMES],
    }


def _merge(dates: list[float], previous: Model, last_success_at: datetime | None, now: float) -> list[float]:
    """Adds the dates that lie before or after those already learned."""
    if "newest_date" not in previous:
        return dates
    remembered = release_times(previous)
    # A feed that dates its items at each fetch would look busier the more it was checked.
    if "maybe_stamped" in previous and previous["newest_date"] not in dates:
        remembered = remembered[:-1]
    first_new = bisect_right(dates, previous["newest_date"])
    older, newer = dates[: bisect_left(dates, previous["began"], hi=first_new)], dates[first_new:]
    if last_success_at:
        checked = min(last_success_at.timestamp(), now)
        # An episode that was absent well after its date came out between the two checks.
        newer = [date if date > checked - LAG else (checked + now) / 2 for date in newer]
    return sorted([*older, *remembered, *newer])


def _recent_releases(times: list[float]) -> list[int]:
    """Each burst counts once, at its start."""
    releases: list[int] = []
    end = len(times)
    while end and len(releases) < MAX_RELEASES:
        end = bisect_left(times, times[end - 1] - BULK_UPLOAD, 0, end)
        releases.append(int(times[end]))
    return releases[::-1]
