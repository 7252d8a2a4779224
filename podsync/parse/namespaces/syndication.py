"""The RSS syndication module: how often the feed says it changes."""

from podsync.parse import elements as read
from podsync.parse.reader import Rule

PREFIX = "sy"
URIS = ["http://purl.org/rss/1.0/modules/syndication/"]

_DAY = 86400
_PERIODS = {"hourly": 3600, "daily": _DAY, "weekly": 7 * _DAY, "monthly": 30 * _DAY, "yearly": 365 * _DAY}


def seconds_between_updates(period: str | None, updates: float | None) -> float | None:
    if (period is None and updates is None) or (seconds := _PERIODS.get(period or "daily")) is None:
        return None
    return seconds / (updates if updates and updates > 0 else 1)


CHANNEL = [
    Rule("updateperiod", "update_period", read.token),
    Rule("updatefrequency", "updates_per_period", read.number),
]
ITEM: list[Rule] = []
