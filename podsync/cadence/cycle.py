"""Weighted moments, folded onto a day or a week."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate


class Cycle:
    def __init__(self, times: Sequence[int], weights: Sequence[float], length: int) -> None:
        phases = [time % length for time in times]
        order = sorted(range(len(phases)), key=phases.__getitem__)
        self._length = length
        self._phases = sorted(phases)
        self._totals = [0, *accumulate([weights[index] for index in order])]

    def share(self, moment: float, reach: float) -> float:
        """The weight within `reach` of the moment's place in the cycle."""
        phases, totals = self._phases, self._totals
        low, high = (moment - reach) % self._length, (moment + reach) % self._length
        weight = totals[bisect_right(phases, high)] - totals[bisect_right(phases, low)]
        return weight + totals[-1] if high < low else weight

    def density(self, moment: float, reach: float) -> float:
        """That weight as a multiple of what an even spread would put there."""
        return self.share(moment, reach) * self._length / (2 * reach)

    def spread(self) -> int:
        """The typical length of a stretch that holds a fifth of the moments."""
        phases = self._phases
        ends = phases[max(1, len(phases) // 5) :]
        spans = sorted([end - start for start, end in zip(phases, ends, strict=False)])
        return spans[len(spans) // 2]
