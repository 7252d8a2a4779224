"""Invented shows, one for each habit that the model should handle."""

import random
from datetime import datetime, timedelta
from itertools import accumulate
from zoneinfo import ZoneInfo

from podsync.units import DAY, HOUR, MINUTE


def _show(rng, zone, hours, keep, *, spread=0, skip=0.05, days=730):
    first = datetime(2023, 1, 2, tzinfo=ZoneInfo(zone))
    moments = (first + timedelta(days=day, hours=hour) for day in range(days) for hour in hours)
    kept = (moment for moment in moments if keep(moment) and rng.random() >= skip)
    return sorted(int(moment.timestamp() + rng.gauss(0, spread)) for moment in kept)


def _random_times(rng, mean_gap):
    return sorted(int(1.7e9 + rng.uniform(0, 730 * DAY)) for _ in range(730 * DAY // mean_gap))


def _when_ready(rng, mean_days, *, grain=1):
    """Published in waking hours, once the work of a varying number of days is done."""
    days = accumulate(rng.gammavariate(3, mean_days / 3) for _ in range(730 // mean_days))
    times = ((19000 + int(day)) * DAY + rng.gauss(16, 3.5) * HOUR for day in days)
    return sorted(int(time // grain * grain) for time in times)


def invented_shows(seed=0):
    rng, east, berlin = random.Random(seed), "America/New_York", "Europe/Berlin"

    def weekly(moment):
        return moment.weekday() == 2

    def fortnightly(moment):
        return moment.toordinal() % 14 == 1

    def first_monday(moment):
        return moment.weekday() == 0 and moment.day <= 7

    def changing_day(moment):
        return moment.weekday() == moment.month // 4

    return {
        "weekly, to the minute": _show(rng, east, [5], weekly),
        "weekly, within an hour or two": _show(rng, berlin, [18], weekly, spread=HOUR),
        "weekly, within a day or two": _show(rng, east, [15], weekly, spread=DAY),
        "weekly, in seasons": _show(rng, "Australia/Sydney", [6], lambda m: weekly(m) and m.month % 6 > 2),
        "weekly, changing its day": _show(rng, berlin, [7], changing_day),
        "weekdays, to the minute": _show(rng, east, [6], lambda m: m.weekday() < 5),
        "twice daily, roughly": _show(rng, "Asia/Tokyo", [7, 18], lambda m: True, spread=15 * MINUTE),
        "fortnightly": _show(rng, berlin, [12], fortnightly, spread=20 * MINUTE),
        "monthly": _show(rng, east, [9], first_monday, days=1100),
        "bulk uploads": _show(rng, east, [3 + n / 60 for n in range(8)], lambda m: m.day == 15),
        "twice a week, loosely": _show(rng, east, [20], lambda m: m.weekday() in (0, 3), spread=5 * HOUR),
        "when ready": _when_ready(rng, 9),
        "when ready, on the hour": _when_ready(rng, 4, grain=HOUR),
        "at random": _random_times(rng, 4 * DAY),
    }
