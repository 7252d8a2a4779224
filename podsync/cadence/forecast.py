"""How likely a release is at a given moment, judged from a show's recent releases.

The rate is a product of three things: how often the show publishes, where in the week and the day its
releases fall, and how often a release has followed a silence as long as the present one.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from podsync.cadence.units import DAY, HOUR, MINUTE, WEEK

RECENCY = 0.95  # the weight of a release against the one after it
LAG = 10 * MINUTE  # how long after its date an episode may reach the feed
BUSIEST = 8 / DAY  # bounds what one feed can cost
WIDE = 3 * HOUR
SPREAD = 0.5
WEEK_NARROW, WEEK_WIDE, DAY_NARROW, DAY_WIDE, ANY_HOUR = 0.3, 0.1, 0.4, 0.15, 0.05
ANY_DAY = 0.1
SAME_WEEKDAY = 0.5
GAP_BELOW, GAP_ABOVE, GAP_AHEAD = 0.65, 1.25, 0.2
GAP_PRIOR = 1.0
GAP_MOST = 2.0
PAUSE = 4
FADE = 0.5
NEWEST_SLOT = 0.2
SLOT_SHARE = 0.85


class Cycle:
    """Weighted moments, folded onto a day or a week."""

    def __init__(self, times: Sequence[int], weights: Sequence[float], length: int) -> None:
        folded = sorted(zip([time % length for time in times], weights, strict=True))
        self.length = length
        self.phases = [phase for phase, _ in folded]
        self.totals = [0, *accumulate([weight for _, weight in folded])]

    def density(self, moment: float, reach: float) -> float:
        """The weight within `reach` of the moment, as a multiple of what an even spread would put there."""
        length, phases, totals = self.length, self.phases, self.totals
        low, high = (moment - reach) % length, (moment + reach) % length
        weight = totals[bisect_right(phases, high)] - totals[bisect_right(phases, low)]
        return (weight + totals[-1] if high <= low else weight) * length / (2 * reach)


class Spacing:
    """The gaps between releases."""

    def __init__(self, times: Sequence[int], weights: Sequence[float]) -> None:
        gaps = [later - earlier for earlier, later in pairwise(times)]
        self.gaps = sorted(gaps)
        self.totals = [0, *accumulate(self.gaps)]
        self.usual = self.gaps[len(gaps) // 2]
        self.pause = pause = PAUSE * self.gaps[len(gaps) * 3 // 4]
        total = sum([(gap if gap < pause else pause) * w for gap, w in zip(gaps, weights[1:], strict=True)])
        self.mean = total / (1 - weights[0])
        self.overall = sum([gap if gap < pause else pause for gap in gaps]) / len(gaps)

    def rate(self, silence: float) -> float:
        """Releases per second after a silence of this length."""
        gaps, totals = self.gaps, self.totals
        low, high = silence * GAP_BELOW, silence * GAP_ABOVE + self.usual * GAP_AHEAD
        first, last = bisect_left(gaps, low), bisect_left(gaps, high)
        ended = last - first
        waited = totals[last] - totals[first] - ended * low + (len(gaps) - last) * (high - low)
        prior = self.overall + FADE * max(0, silence - self.overall)
        factor = (ended + GAP_PRIOR) / (waited + GAP_PRIOR * prior) * self.overall
        return min(BUSIEST, min(factor, GAP_MOST) / self.mean)


class Forecast:
    """Needs at least two releases, oldest first."""

    def __init__(self, times: Sequence[int]) -> None:
        scale = (1 - RECENCY) / (1 - RECENCY ** len(times))
        weights = [scale * RECENCY**age for age in range(len(times) - 1, -1, -1)]
        self.newest = times[-1]
        self.spacing = Spacing(times, weights)
        self.week = Cycle(times, weights, WEEK)
        self.day = Cycle(times, weights, DAY)
        phases, step = self.day.phases, max(1, len(times) // 5)
        spans = sorted([b - a for a, b in zip(phases, phases[step:], strict=False)])
        self.narrow = min(max(SPREAD * spans[len(spans) // 2], 20 * MINUTE), 2 * HOUR)
        slots: dict[int, list[float]] = {}
        for time, weight in zip(times, weights, strict=True):
            slots.setdefault(time % DAY // MINUTE * MINUTE, []).append(weight)
        self.slots = {
            phase: sum(found) for phase, found in slots.items() if len(found) > 1 + (phase % 900 > 0)
        }
        punctual = sum(self.slots.values())
        self.loose = 1 - SLOT_SHARE * punctual
        newest = self.newest % DAY // MINUTE * MINUTE
        if punctual > 0.3:
            self.slots[newest] = max(self.slots.get(newest, 0), NEWEST_SLOT * punctual)
        minutes = [time % HOUR // MINUTE for time in times[-16:]]
        minute = sorted(minutes)[len(minutes) // 2]
        self.minute = minute * MINUTE if minutes.count(minute) * 2 > len(minutes) else None

    def slot_starts(self, first: float, last: float) -> list[tuple[float, float]]:
        starts = [(first + (phase - first) % DAY, weight) for phase, weight in self.slots.items()]
        return sorted(slot for slot in starts if slot[0] < last and slot[0] > self.newest)

    def slot_rate(self, start: float, weight: float) -> float:
        weekday = ANY_DAY + (1 - ANY_DAY) * self.week.density(start, DAY / 2)
        exact = self.week.density(start + 30, 31) * 62 / DAY
        share = SAME_WEEKDAY * exact + (1 - SAME_WEEKDAY) * weekday * weight
        return self.spacing.rate(start - self.newest) * SLOT_SHARE * share * DAY / LAG

    def rate(self, moment: float) -> float:
        """Releases per second, apart from the slots."""
        week, day, dated = self.week.density, self.day.density, moment - LAG / 2
        weekday = ANY_DAY + (1 - ANY_DAY) * week(dated, DAY / 2)
        hour = DAY_NARROW * day(dated, self.narrow) + DAY_WIDE * day(dated, WIDE)
        both = WEEK_NARROW * week(dated, self.narrow) + WEEK_WIDE * week(dated, WIDE)
        shape = self.loose * (weekday * hour + both) + ANY_HOUR * weekday
        return self.spacing.rate(moment - self.newest) * shape
