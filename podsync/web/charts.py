"""Lays time series out for SVG. Pure."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from podsync.monitoring.problems import percent
from podsync.store.documents import Record
from podsync.units import HOUR
from podsync.web.rendering import duration, number

# The plot's box in the units of the viewBox in `templates/parts.html`.
LEFT, RIGHT, TOP, BOTTOM = 50, 372, 10, 140
POINTS = 120
GAP_STEPS = 3  # a longer silence breaks the line, since nothing is known about it
COVERAGE_FLOORS = (0.99, 0.98, 0.9, 0.8, 0.5, 0)
AGE_CEILINGS = (2, 10, 20, 60, 240, 600, 1200, HOUR, 4 * HOUR)

type Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    kind: str
    path: str
    area: str


@dataclass(frozen=True, slots=True)
class Chart:
    title: str
    lines: list[Line]
    y_ticks: list[tuple[float, str]]
    x_ticks: list[tuple[float, str]]
    readings: list[tuple[float, str]]  # shown on hover


@dataclass(frozen=True, slots=True)
class Axis:
    low: float
    high: float
    label: Callable[[float], str]

    def y(self, value: float) -> float:
        return round(BOTTOM - (value - self.low) / (self.high - self.low) * (BOTTOM - TOP), 1)


class Timeline:
    def __init__(self, samples: Sequence[Record], end: datetime, hours: float, tick_seconds: float) -> None:
        self._end, self._span = end, timedelta(hours=hours)
        self._samples = [(datetime.fromisoformat(sample["at"]), sample) for sample in samples]
        self._gap = GAP_STEPS * max(1 / POINTS, tick_seconds / HOUR / hours) * (RIGHT - LEFT)

    def charts(self) -> list[Chart]:
        lowest = min(self._values("coverage"), default=1)
        coverage = Axis(next(floor for floor in COVERAGE_FLOORS if floor <= lowest), 1, percent)
        oldest = max(self._values("queue_age_seconds"), default=0)
        longest = next((top for top in AGE_CEILINGS if top >= oldest), math.ceil(oldest / 7200) * 7200)
        rate = Axis(0, round_up(max(self._values("checks_per_minute"), default=0)), number)
        checks = [("checks", "main", "checks_per_minute"), ("failed", "bad", "failures_per_minute")]
        return [
            self._chart("Coverage", coverage, [("lowest", "good", "coverage")]),
            self._chart("Queue age", Axis(0, longest, duration), [("highest", "warn", "queue_age_seconds")]),
            self._chart("Checks a minute", rate, checks),
        ]

    def _values(self, key: str) -> list[float]:
        return [sample[key] for _, sample in self._samples if sample[key] is not None]

    def _x(self, at: datetime) -> float:
        return round(min(RIGHT, max(LEFT, RIGHT - (self._end - at) / self._span * (RIGHT - LEFT))), 1)

    def _chart(self, title: str, axis: Axis, series: list[tuple[str, str, str]]) -> Chart:
        known = [(at, sample) for at, sample in self._samples if sample[series[0][2]] is not None]
        lines = [
            _line(name, kind, [(self._x(at), axis.y(sample[key])) for at, sample in known], self._gap)
            for name, kind, key in series
        ]
        readings = [
            (
                self._x(at),
                f"{at:%b %d %H:%M} UTC: " + ", ".join(f"{n} {axis.label(s[k])}" for n, _, k in series),
            )
            for at, s in known
        ]
        levels = (axis.low, (axis.low + axis.high) / 2, axis.high)
        return Chart(title, lines, [(axis.y(v), axis.label(v)) for v in levels], self._x_ticks(), readings)

    def _x_ticks(self) -> list[tuple[float, str]]:
        style = "%b %d" if self._span > timedelta(days=2) else "%H:%M"
        times = [self._end - self._span * part for part in (1, 0.75, 0.5, 0.25)]
        return [*((self._x(at), at.strftime(style)) for at in times), (RIGHT, "now")]


def round_up(value: float) -> float:
    """The next number that reads well, whole and halved."""
    power = 10 ** math.floor(math.log10(max(value, 1)))
    return float(next(step * power for step in (1, 1.2, 1.6, 2, 3, 4, 6, 8, 10) if step * power >= value))


def _line(name: str, kind: str, points: list[Point], gap: float) -> Line:
    runs: list[list[Point]] = []
    for point in points:
        if not runs or point[0] - runs[-1][-1][0] > gap:
            runs.append([])
        runs[-1].append(point)
    # `h0` makes a lone point show as a dot.
    paths = ["M" + " ".join(f"{x},{y}" for x, y in run) + "h0" for run in runs]
    areas = [f"{path}V{BOTTOM}H{run[0][0]}Z" for path, run in zip(paths, runs, strict=True)]
    return Line(name, kind, "".join(paths), "".join(areas))
