"""Puts a show's habits into words."""

from podsync.cadence.forecast import WEEKDAY_REACH, WIDE_REACH, Forecast
from podsync.units import DAY, HOUR, MINUTE

WEEKDAYS = ("Thursdays", "Fridays", "Saturdays", "Sundays", "Mondays", "Tuesdays", "Wednesdays")  # from 1970
HABIT = 0.6  # the share of releases that makes a day or an hour worth naming
UNITS = (("day", DAY), ("hour", HOUR), ("minute", MINUTE))


def duration(seconds: float) -> str:
    name, size = next((unit for unit in UNITS if seconds >= 2 * unit[1]), ("second", 1))
    count = round(seconds / size, 2 if seconds < 2 else None)
    return f"{count:g} {name}{'' if count == 1 else 's'}"


def describe_habit(forecast: Forecast, now: float) -> str:
    silence = now - forecast.times[-1]
    if silence > max(forecast.spacing.pause, 2 * DAY):
        return f"the show has published nothing for {duration(silence)}"
    pace = f"the show publishes about every {duration(forecast.spacing.usual)}"
    typical = max(reversed(forecast.times[-3:]), key=lambda time: forecast.day.share(time, WIDE_REACH))
    day = f" on {WEEKDAYS[typical // DAY % 7]}" if forecast.week.share(typical, WEEKDAY_REACH) > HABIT else ""
    clock = f"{typical % DAY // HOUR:02}:{typical % HOUR // MINUTE:02}"
    hour = f" around {clock}" if forecast.day.share(typical, WIDE_REACH) > HABIT else ""
    return f"{pace}, mostly{day}{hour} UTC" if day or hour else f"{pace}, at varying times"
