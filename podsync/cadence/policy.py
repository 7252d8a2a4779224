"""Chooses a podcast's next check from the settings, its history and what its feed declares."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from podsync.cadence import declared
from podsync.cadence.explain import describe_habit, duration
from podsync.cadence.forecast import Forecast
from podsync.cadence.model import LAG, Model, release_times
from podsync.cadence.search import best_wait
from podsync.clock import after
from podsync.settings import Settings
from podsync.units import HOUR, MINUTE, MONTH, WEEK

LONGEST = 12 * HOUR
LONGEST_COMPLETE = WEEK
SHORTEST = 2 * MINUTE
ALLOWANCE_TICKS = 2.25  # from falling due to being checked: the dispatcher's tick, then the queue
JITTER = 0.05
ENOUGH_RELEASES = 5
DORMANT = 4 * MONTH
PRICE = 60.0  # seconds of expected delay that one request must save, at an effort of 1
PUSH_EASING = 4
PUSH_SHORTEST = 3 * HOUR
HINT_FADE = 120  # a hint of an hour is believed for 5 days of silence, and no hint after 60


@dataclass(frozen=True, slots=True)
class NextCheck:
    due_at: datetime
    interval: float  # the promised longest time, in seconds, from now until the check has happened
    reason: str


class _Wait(NamedTuple):
    seconds: float
    reason: str


def fixed_interval(settings: Settings, *, favorite: bool) -> float:
    return settings.favorite_interval_seconds if favorite else settings.interval_seconds


def next_check(
    model: Model | None,
    now: datetime,
    settings: Settings,
    *,
    favorite: bool,
    push_proven: bool,
    rng: random.Random,
) -> NextCheck:
    """Plans the check that follows a successful one at `now`."""
    if favorite:
        why = "it is a favourite"
    elif settings.cadence == "fixed":
        why = "the cadence is fixed"
    elif not model:
        why = "nothing is known of its schedule yet"
    else:
        return _adaptive(model, now, settings, push_proven, rng)
    return _within(_every(fixed_interval(settings, favorite=favorite), why), now, settings, rng)


def _adaptive(model: Model, now: datetime, settings: Settings, pushed: bool, rng: random.Random) -> NextCheck:
    """The earliest of the declared times, the learned time and the limit."""
    moment, releases = now.timestamp(), release_times(model)
    limit = _limit(model, releases, moment, settings, pushed)
    latest = _within(limit, now, settings, rng)
    waits = list(_declared_waits(model, releases, moment, limit.seconds))
    known = len(releases) >= ENOUGH_RELEASES
    if known and not (_is_complete(model, releases, moment) or _is_dormant(releases, moment)):
        waits.append(_learned_wait(releases, moment, (latest.due_at - now).total_seconds(), settings, pushed))
    wait = min(waits, default=limit)
    allowance = _allowance(limit.seconds, settings)
    if wait.seconds + allowance > limit.seconds:
        return latest
    return NextCheck(now + timedelta(seconds=wait.seconds), wait.seconds + allowance, wait.reason)


def _every(seconds: float, why: str) -> _Wait:
    return _Wait(seconds, f"Checked every {duration(seconds)}, because {why}.")


def _allowance(interval: float, settings: Settings, jitter: float = 0) -> float:
    return min(ALLOWANCE_TICKS * settings.dispatch_seconds + jitter * interval, interval / 2)


def _within(limit: _Wait, now: datetime, settings: Settings, rng: random.Random) -> NextCheck:
    """Falls due early enough to keep the promise, and by a random amount so that checks spread."""
    early = _allowance(limit.seconds, settings, rng.random() * JITTER)
    return NextCheck(after(now, limit.seconds - early), limit.seconds, limit.reason)


def _is_complete(model: Model, releases: Sequence[int], now: float) -> bool:
    """A feed that went on publishing after it said so is not believed until it has been quiet."""
    if "complete_since" not in model:
        return False
    return not releases or releases[-1] <= model["complete_since"] or now - releases[-1] > 2 * MONTH


def _is_dormant(releases: Sequence[int], now: float) -> bool:
    """Silent for months, and for well over any break that the show has come back from."""
    silence = now - releases[-1]
    return silence > DORMANT and silence > 1.5 * max(b - a for a, b in pairwise(releases))


def _limit(model: Model, releases: Sequence[int], now: float, settings: Settings, pushed: bool) -> _Wait:
    """The longest gap that the podcast may have, whatever its schedule."""
    longest = LONGEST * settings.time_scale
    if _is_complete(model, releases, now):
        seconds, why = LONGEST_COMPLETE * settings.time_scale, "the feed says that it is complete"
    elif pushed:
        seconds, why = longest, "push announces its episodes"
    elif len(releases) >= ENOUGH_RELEASES:
        seconds, why = longest, f"the show's newest episode came {duration(now - releases[-1])} ago"
    elif now - model["began"] < MONTH:
        seconds, why = min(settings.interval_seconds, longest), "the show is too new to have a pattern"
    elif (hinted := _hinted_interval(model, releases, now, settings)) < longest:
        seconds, why = hinted, "the feed says that it changes often and has too little history to tell"
    else:
        seconds, why = longest, "the show has too little history to have a pattern"
    return _every(seconds, why)


def _hinted_interval(model: Model, releases: Sequence[int], now: float, settings: Settings) -> float:
    """`ttl` and `sy:` are mostly a generator's defaults, so they count for less as the silence grows."""
    silence = now - (releases[-1] if releases else model["began"])
    hinted: float = max(model.get("period", LONGEST), silence / HINT_FADE)
    return max(hinted * settings.time_scale, settings.interval_seconds)


def _declared_waits(model: Model, releases: Sequence[int], now: float, horizon: float) -> Iterator[_Wait]:
    """Declared times only ever add checks, so a wrong one makes no episode late."""
    for time in model.get("live", ()):
        if time > now:
            yield _Wait(time - now, "Checked next when a live item is due to start or end.")
    if "rule" not in model or _is_complete(model, releases, now):
        return
    times = declared.occurrences(model["rule"], now - LONGEST, now + horizon)
    if coming := [time for time in times if time > now]:
        yield _Wait(coming[0] - now, "Checked next at the time that the feed's schedule declares.")
    missed = [time for time in times if (releases[-1] + HOUR if releases else 0) < time <= now]
    # One second look suffices where the history can say how late the show tends to be.
    if missed and (len(releases) < ENOUGH_RELEASES or now - missed[0] < LAG):
        reason = "Checked again soon, because the episode that the feed's schedule declares has not come."
        yield _Wait(max(LAG, 2 * (now - missed[0])), reason)


def _learned_wait(
    releases: Sequence[int], now: float, horizon: float, settings: Settings, pushed: bool
) -> _Wait:
    forecast, scale = Forecast(releases), settings.time_scale
    stretch = scale / settings.cadence_effort
    price = PRICE * stretch * stretch  # waits grow with the square root of the price
    seconds = max(best_wait(forecast, now, price, horizon), SHORTEST * scale)
    if pushed:
        seconds = max(seconds * PUSH_EASING, PUSH_SHORTEST * scale)
    seconds = round(min(seconds, horizon), 3)
    why = "push announces its episodes" if pushed else describe_habit(forecast, now)
    return _Wait(seconds, f"Checked again after {duration(seconds)}, because {why}.")
