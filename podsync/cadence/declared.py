"""A feed's declared RRULE, expanded in bounded time.

dateutil searches up to the year 9999 for an occurrence and cannot be interrupted. So it is only ever
asked for the days of one month or year, and the interval, the times of day and the end are applied here.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache
from itertools import islice
from typing import Any

from dateutil.parser import isoparse
from dateutil.rrule import rrulestr

from podsync.units import DAY, HOUR, MINUTE, MONTH, WEEK

MAX_RULE_LENGTH = 200
MAX_PER_DAY = 24
MAX_COUNTED = 400  # candidate moments; a COUNT that lasts longer is taken as endless
PERIODS = {"HOURLY": HOUR, "DAILY": DAY, "WEEKLY": WEEK, "MONTHLY": MONTH, "YEARLY": 365 * DAY}
DAY_PARTS = {"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"}
WEEKDAYS = ("MO", "TU", "WE", "TH", "FR", "SA", "SU")
UNIX_DAY = date(1970, 1, 1)
_BAD_RULE = (ValueError, LookupError, OverflowError)


@dataclass(frozen=True, slots=True)
class _Rule:
    """Times are seconds on the show's own clock, and days count from 1970 on it."""

    frequency: str
    interval: int
    start: int
    week_start: int
    day_filter: str
    times_of_day: tuple[int, ...]

    def between(self, first: float, last: float) -> Iterator[int]:
        first = max(first, self.start)
        for day in range(int(first // DAY), int(last // DAY) + 1):
            if self._falls_on(UNIX_DAY + timedelta(day)):
                times = (day * DAY + time for time in self.times_of_day)
                yield from (time for time in times if first <= time <= last and self._is_in_step(time))

    def _falls_on(self, day: date) -> bool:
        if self.frequency == "YEARLY":
            return day in _days("YEARLY", self.day_filter, day.year, 1)
        return day in _days("MONTHLY", self.day_filter, day.year, day.month)

    def _is_in_step(self, time: int) -> bool:
        return (self._period_number(time) - self._period_number(self.start)) % self.interval == 0

    def _period_number(self, time: int) -> int:
        day = UNIX_DAY + timedelta(time // DAY)
        match self.frequency:
            case "YEARLY":
                return day.year
            case "MONTHLY":
                return day.year * 12 + day.month
            case "WEEKLY":
                return (day.toordinal() - 1 - self.week_start) // 7
        return time // PERIODS[self.frequency]


def read_rule(text: str | None, dtstart: datetime | None) -> dict[str, Any] | None:
    """The rule as it is stored, or None if it is invalid, names no moments or names too many."""
    if not text:
        return None
    try:
        parts = _parts(text)
        if dtstart is None and not _stands_alone(parts):
            return None
        offset = int((dtstart.utcoffset() or timedelta()).total_seconds()) if dtstart else 0
        start = int(dtstart.timestamp()) + offset if dtstart else 0
        return {"text": text, "start": start, "offset": offset, "end": _end(text, start, offset)}
    except _BAD_RULE:
        return None


def rule_period(text: str | None) -> float | None:
    """The rough spacing of a rule, which even a bare `FREQ=WEEKLY` gives."""
    if not text:
        return None
    try:
        parts = _parts(text)
        return float(PERIODS[parts["FREQ"]] * _interval(parts))
    except _BAD_RULE:
        return None


def occurrences(stored: Mapping[str, Any], first: float, last: float) -> list[int]:
    """The declared moments from `first` to `last`, in Unix seconds."""
    offset, end = stored["offset"], stored["end"]
    last = last + offset if end is None else min(last + offset, end)
    try:
        rule = _compile(stored["text"], stored["start"])
        return [time - offset for time in rule.between(first + offset, last)]
    except _BAD_RULE:  # dateutil finds some faults only in the month that they apply to
        return []


def _parts(text: str) -> dict[str, str]:
    if len(text) > MAX_RULE_LENGTH:
        raise ValueError("the rule is too long")
    words = re.sub(r"\s", "", text).upper().removeprefix("RRULE:").split(";")
    return dict(word.split("=") for word in words if word)


def _interval(parts: Mapping[str, str]) -> int:
    if (interval := int(parts.get("INTERVAL", 1))) < 1:
        raise ValueError("INTERVAL must be positive")
    return interval


def _stands_alone(parts: Mapping[str, str]) -> bool:
    """Whether the rule names its moments without a start to count from."""
    names_days = bool(DAY_PARTS & parts.keys()) or (parts["FREQ"] == "DAILY" and "BYHOUR" in parts)
    return _interval(parts) == 1 and "COUNT" not in parts and (names_days or parts["FREQ"] == "HOURLY")


def _end(text: str, start: int, offset: int) -> float | None:
    parts, rule = _parts(text), _compile(text, start)
    if until := parts.get("UNTIL"):
        moment = isoparse(until)
        if moment.tzinfo:
            return moment.timestamp() + offset
        return moment.replace(tzinfo=UTC).timestamp() + (0 if "T" in until else DAY - 1)
    if "COUNT" in parts:
        counted = rule.between(start, start + MAX_COUNTED * DAY // len(rule.times_of_day))
        return next(islice(counted, int(parts["COUNT"]) - 1, None), None)
    return None


@lru_cache(256)
def _compile(text: str, start: int) -> _Rule:
    parts, first = _parts(text), datetime.fromtimestamp(start, UTC)
    if parts["FREQ"] not in PERIODS:
        raise ValueError("the frequency is unknown, or finer than hourly")
    week_start = WEEKDAYS.index(parts.get("WKST", "MO"))
    days, times = _day_filter(parts, first), _times_of_day(parts, first)
    return _Rule(parts["FREQ"], _interval(parts), start, week_start, days, times)


def _day_filter(parts: Mapping[str, str], first: datetime) -> str:
    """The parts that choose days, with the defaults that RFC 5545 takes from the start."""
    if "BYSETPOS" in parts and PERIODS[parts["FREQ"]] < MONTH:
        raise ValueError("BYSETPOS needs a monthly or yearly rule")
    defaults = {
        "WEEKLY": {"BYDAY": WEEKDAYS[first.weekday()]},
        "MONTHLY": {"BYMONTHDAY": str(first.day)},
        "YEARLY": {"BYMONTHDAY": str(first.day), "BYMONTH": str(first.month)},
    }.get(parts["FREQ"], {"BYDAY": ",".join(WEEKDAYS)})
    chosen = {name: parts[name] for name in (*DAY_PARTS, "BYMONTH", "BYSETPOS", "WKST") if name in parts}
    chosen = chosen if DAY_PARTS & parts.keys() else defaults | chosen
    return ";".join(f"{name}={value}" for name, value in chosen.items())


def _times_of_day(parts: Mapping[str, str], first: datetime) -> tuple[int, ...]:
    hours = _numbers(parts.get("BYHOUR"), 24) or (range(24) if parts["FREQ"] == "HOURLY" else [first.hour])
    minutes = _numbers(parts.get("BYMINUTE"), 60) or [first.minute]
    second = max(_numbers(parts.get("BYSECOND"), 60), default=first.second)
    if len(hours) * len(minutes) > MAX_PER_DAY:
        raise ValueError("the rule has too many occurrences a day")
    return tuple(hour * HOUR + minute * MINUTE + second for hour in hours for minute in minutes)


def _numbers(text: str | None, limit: int) -> list[int]:
    numbers = sorted(set(map(int, text.split(",")))) if text else []
    if not all(0 <= number < limit for number in numbers):
        raise ValueError("a time of day is out of range")
    return numbers


@lru_cache(256)
def _days(frequency: str, day_filter: str, year: int, month: int) -> frozenset[date]:
    # The second period lies past the year 9999, where dateutil stops.
    text = f"FREQ={frequency};INTERVAL=120000;{day_filter}"
    return frozenset(time.date() for time in rrulestr(text, dtstart=datetime(year, month, 1, tzinfo=UTC)))
