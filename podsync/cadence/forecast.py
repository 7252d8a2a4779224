"""How likely a release is at a given moment, judged from a show's recent releases.

The rate that the spacing gives is shaped by where in the week and the day the releases fall. A minute
of the day that the show keeps to is a *slot*, and holds its weight in the few minutes that follow it.
A slot that daylight saving moves is covered by the wide reach, then by the newest release's own slot.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from podsync.cadence.cycle import Cycle
from podsync.cadence.model import LAG
from podsync.cadence.spacing import Spacing
from podsync.units import DAY, HOUR, MINUTE, WEEK

RECENCY = 0.95  # the weight of a release against the one after it

# How far a release counts around its time. The first reach follows the show's own spread.
OWN_REACH_LEAST, OWN_REACH_MOST = 15 * MINUTE, 3 * HOUR
WIDE_REACH = 2 * HOUR
WEEKDAY_REACH = 9 * HOUR

# The mixture. The last three keep an eye on hours and days at which the show has never published.
WEEK_OWN, WEEK_WIDE, DAY_OWN, DAY_WIDE = 0.33, 0.09, 0.43, 0.11
ANY_HOUR, ANY_TIME, ANY_DAY = 0.03, 0.01, 0.05

SLOT_SHARE = 0.85  # of the weight of releases in slots, the part that stays there
SLOT_SAME_WEEKDAY = 0.7
PUNCTUAL = 0.3  # with this much weight in slots, the newest release is taken to open one
NEWEST_SLOT = 0.2


class Forecast:
    """Needs at least two distinct release times, oldest first."""

    def __init__(self, times: Sequence[int]) -> None:
        weights = _weights(len(times))
        self.times = times
        self.spacing = Spacing(times, weights)
        self.week = Cycle(times, weights, WEEK)
        self.day = Cycle(times, weights, DAY)
        self._reach = min(max(self.day.spread(), OWN_REACH_LEAST), OWN_REACH_MOST)
        self._slots = _slots(times, weights)
        punctuality = sum(self._slots.values())
        self._loose = 1 - SLOT_SHARE * punctuality
        if punctuality > PUNCTUAL:
            newest = times[-1] % DAY // MINUTE
            self._slots[newest] = max(self._slots.get(newest, 0), NEWEST_SLOT * punctuality)

    def rate(self, moment: float) -> float:
        """Releases per second, apart from the slots."""
        week, day, date = self.week.density, self.day.density, moment - LAG / 2
        by_day = DAY_OWN * day(date, self._reach) + DAY_WIDE * day(date, WIDE_REACH)
        by_week = WEEK_OWN * week(date, self._reach) + WEEK_WIDE * week(date, WIDE_REACH)
        weekday = self._weekday(date)
        shape = self._loose * (weekday * by_day + by_week) + ANY_HOUR * weekday + ANY_TIME
        return self.spacing.rate(moment - self.times[-1]) * shape

    def slots(self, first: float, last: float) -> list[tuple[float, float]]:
        """The start of each slot in this span of under a day, and the rate that it adds for `LAG`."""
        starts = ((first + (minute * MINUTE - first) % DAY, weight) for minute, weight in self._slots.items())
        return [(at, self._slot_rate(at, weight)) for at, weight in starts if self.times[-1] < at < last]

    def usual_minute(self) -> int | None:
        """Seconds past the hour, for a show that keeps to the minute whatever the hour."""
        minutes = sorted([time % HOUR // MINUTE for time in self.times[-16:]])
        middle = minutes[len(minutes) // 2]
        return middle * MINUTE if minutes.count(middle) * 2 > len(minutes) else None

    def _weekday(self, moment: float) -> float:
        return ANY_DAY + (1 - ANY_DAY) * self.week.density(moment, WEEKDAY_REACH)

    def _slot_rate(self, start: float, weight: float) -> float:
        same_weekday = 7 * self.week.share(start + MINUTE / 2 - 0.5, MINUTE / 2)
        share = SLOT_SAME_WEEKDAY * same_weekday + (1 - SLOT_SAME_WEEKDAY) * self._weekday(start) * weight
        return self.spacing.rate(start - self.times[-1]) * SLOT_SHARE * share * DAY / LAG


@cache
def _weights(count: int) -> tuple[float, ...]:
    scale = (1 - RECENCY) / (1 - RECENCY**count)
    return tuple(scale * RECENCY**age for age in reversed(range(count)))


def _slots(times: Sequence[int], weights: Sequence[float]) -> dict[int, float]:
    """Weight by minute of the day. Two releases in one minute can be chance, unless it is a round one."""
    minutes = [time % DAY // MINUTE for time in times]
    slots = {minute: 0.0 for minute, count in Counter(minutes).items() if count > (2 if minute % 15 else 1)}
    for minute, weight in zip(minutes, weights, strict=True):
        if minute in slots:
            slots[minute] += weight
    return slots
