"""Turns a flood of pings into few syncs, the last of which follows the last ping. Pure."""

from collections.abc import Iterable

from podsync.ids import Id


class Damper:
    """A podcast's first ping passes at once. While more come, the gap doubles from `first` to `longest`."""

    def __init__(self, first: float, longest: float) -> None:
        self._first, self._longest = first, longest
        self._gaps: dict[Id, tuple[float, float]] = {}  # when the present gap ends, and its length
        self.waiting: set[Id] = set()

    def due(self, now: float) -> list[Id]:
        return [one for one in self.waiting if one not in self._gaps or self._gaps[one][0] <= now]

    def passed(self, ids: Iterable[Id], now: float) -> None:
        self._gaps = {one: gap for one, gap in self._gaps.items() if now < gap[0] + self._longest}
        for one in ids:
            length = min(2 * self._gaps[one][1], self._longest) if one in self._gaps else self._first
            self._gaps[one] = now + length, length
            self.waiting.discard(one)
