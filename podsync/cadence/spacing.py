"""How often a release has followed a silence of a given length."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import sumprod

from podsync.units import DAY

PAUSE = 4  # a gap this many times a long ordinary one is a break, and counts as no longer
SHORTER, LONGER, AHEAD = 0.5, 1.5, 0.2  # the gaps that are like a silence: by ratio, plus part of a usual gap
PRIOR = 0.25  # releases assumed at the show's overall pace, so that no silence rules one out
FADE = 0.5  # how fast that assumed pace slows in a silence longer than the mean gap
MOST_OVERDUE = 2.5
BUSIEST = 12 / DAY  # bounds what one feed can cost


class Spacing:
    def __init__(self, times: Sequence[int], weights: Sequence[float]) -> None:
        gaps = [later - earlier for earlier, later in pairwise(times)]
        self._gaps = sorted(gaps)
        self._totals = [0, *accumulate(self._gaps)]
        self.usual = self._gaps[len(gaps) // 2]
        self.pause = pause = PAUSE * self._gaps[len(gaps) * 3 // 4]
        gaps = [gap if gap < pause else pause for gap in gaps]
        self._mean = sum(gaps) / len(gaps)
        self._recent_mean = sumprod(gaps, weights[1:]) / (1 - weights[0])

    def rate(self, silence: float) -> float:
        """Releases per second: how many similar silences ended, over the time spent in them."""
        gaps, totals, mean = self._gaps, self._totals, self._mean
        low, high = silence * SHORTER, silence * LONGER + self.usual * AHEAD
        first, last = bisect_left(gaps, low), bisect_left(gaps, high)
        ended = last - first
        waited = totals[last] - totals[first] - ended * low + (len(gaps) - last) * (high - low)
        assumed_gap = mean + FADE * (silence - mean) if silence > mean else mean
        overdue = mean * (ended + PRIOR) / (waited + PRIOR * assumed_gap)
        return min(BUSIEST, min(overdue, MOST_OVERDUE) / self._recent_mean)
