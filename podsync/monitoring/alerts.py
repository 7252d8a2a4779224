"""Decides when a problem is announced: after it has lasted, and once however it flickers. Pure."""

from collections.abc import Collection
from datetime import datetime

from podsync.clock import after
from podsync.store.documents import Record

# How many ticks each must last. The sampler cannot see the rest: it stops when they begin.
HOLD_TICKS = {
    "late_favorites": 0,
    "offline": 2,
    "queue_age": 5,
    "coverage": 10,
    "failure_rate": 10,
    "over_capacity": 30,
    "backfill_stuck": 0,
    "webhook_backlog": 0,
}
QUIET_TICKS = 15  # an announced alert is over after this long without the problem


def track_alerts(
    before: Record, problems: Collection[str], now: datetime, tick: float
) -> tuple[Record, list[str]]:
    """Returns the state to keep, and the alerts to announce now."""
    quiet_since = after(now, -QUIET_TICKS * tick)
    tracked = {
        name: alert
        for name, alert in before.items()
        if name in problems or (alert["announced"] and alert["seen"] > quiet_since)
    }
    raised = []
    for name in filter(HOLD_TICKS.__contains__, problems):
        alert = tracked[name] = tracked.get(name, {"since": now, "announced": False}) | {"seen": now}
        if not alert["announced"] and after(alert["since"], HOLD_TICKS[name] * tick) <= now:
            alert["announced"] = True
            raised.append(name)
    return tracked, raised
