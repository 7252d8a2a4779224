"""Puts a show's habits into words."""

from podsync.cadence.forecast import Forecast
from podsync.cadence.units import DAY, HOUR, MINUTE


def duration(seconds: float) -> str:
    units = (("day", DAY), ("hour", HOUR), ("minute", MINUTE))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("second", 1))
    count = round(seconds / size, 1 if seconds < 2 else None)
    return f"{count:g} {name}{'' if count == 1 else 's'}"


def describe_habit(forecast: Forecast, now: float) -> str:
    return f"the show publishes about every {duration(forecast.spacing.usual)}"
