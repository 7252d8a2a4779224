"""The RSS syndication module: how often the feed says it changes."""

from podsync.parse import elements as read
from podsync.parse.reader import Rule
from podsync.units import DAY, HOUR, MONTH, WEEK, YEAR

PREFIX = "sy"
URIS = ["http://purl.org/rss/1.0/modules/syndication/"]

_PERIODS = {"hourly": HOUR, "daily": DAY, "weekly": WEEK, "monthly": MONTH, "yearly": YEAR}


def seconds_between_updates(period: str | None, updates: float | None) -> float | None:
    if (period is None and updates is None) or (seconds := _PERIODS.get(period or "daily")) is None:
        return None
    return seconds / (updates if updates and updates > 0 else 1)


CHANNEL = [
    Rule("updateperiod", "update_period", read.token),
    Rule("updatefrequency", "updates_per_period", read.number),
]
ITEM: list[Rule] = []
