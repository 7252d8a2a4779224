"""Replays publish histories against a policy that sees only what its own checks have found."""

import math
import random
from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from statistics import fmean

from podsync.cadence import learn, next_check
from podsync.parse.model import ScheduleHints
from podsync.settings import Settings
from podsync.units import DAY, HOUR, MINUTE, WEEK, YEAR

WARM_UP_EPISODES = 15


@dataclass
class Result:
    requests: int = 0
    days: float = 0
    delays: list = field(default_factory=list)  # minutes, one for each episode

    def __add__(self, other):
        return Result(self.requests + other.requests, self.days + other.days, self.delays + other.delays)

    @property
    def per_day(self):
        return self.requests / self.days

    @property
    def mean(self):
        return fmean(self.delays)

    @property
    def p95(self):
        return sorted(self.delays)[int(len(self.delays) * 0.95)]


def replay(dates, policy, rng, *, span=YEAR, lag=(0, 10 * MINUTE)):
    """`policy(known dates, now, rng)` gives the time of the next request. `dates` is sorted."""
    start = max(dates[WARM_UP_EPISODES - 1], dates[-1] - span)
    past = bisect_right(dates, start)
    known = dates[:past]
    coming = sorted(((date + rng.uniform(*lag), date) for date in dates[past:]), reverse=True)
    now, result = start + rng.uniform(0, HOUR), Result()  # out of step with the show
    while True:
        result.requests += 1
        while coming and coming[-1][0] <= now:
            appeared, date = coming.pop()
            result.delays.append((now - appeared) / MINUTE)
            known = sorted([*known, date])
        if not coming:
            result.days = (now - start) / DAY
            return result
        now = policy(known, now, rng)


def podsync(effort=1):
    """The product's own functions. A due podcast waits for the next tick, then up to a tick in the queue."""
    settings = Settings(cadence="adaptive", cadence_effort=effort)
    tick, model, learned, last = settings.dispatch_seconds, None, None, None

    def policy(known, now, rng):
        nonlocal model, learned, last
        moment = datetime.fromtimestamp(now, UTC)
        if known is not learned:
            model = learn(known, ScheduleHints(), moment, previous=model, last_success_at=last)
        learned, last = known, moment
        plan = next_check(model, moment, settings, favorite=False, push_proven=False, rng=rng)
        return (math.ceil(plan.due_at.timestamp() / tick) + rng.random()) * tick

    return policy


# The other formulas get their requests at the very moment they ask for, with no tick and no queue.


def hourly(known, now, rng):
    return now + HOUR


def miniflux(known, now, rng):
    entries = len(known) - bisect_right(known, now - WEEK)
    return now + (DAY if entries < 2 else min(max(WEEK / entries, 5 * MINUTE), DAY))


def newsblur(known, now, rng):
    daily = (len(known) - bisect_right(known, now - 30 * DAY)) / 30
    wait = 15 * MINUTE if daily >= 1 else HOUR * (1 - daily) if daily else 4 * HOUR
    return now + wait * rng.uniform(1, 1.25)


def radiofeed():
    """Drifts by up to a minute a check, or it would stay just ahead of every punctual show."""
    seen, smallest = None, None

    def policy(known, now, rng):
        nonlocal seen, smallest
        if known is not seen:
            seen, smallest = known, max(HOUR, min(b - a for a, b in pairwise(known)))
        return min(max(known[-1] + smallest, now + HOUR), now + 3 * DAY) + rng.uniform(0, MINUTE)

    return policy


def replay_all(shows, make_policy, *, seeds=1, **options):
    runs = (
        replay(dates, make_policy(), random.Random(f"{name} {seed}"), **options)
        for name, dates in shows.items()
        for seed in range(seeds)
    )
    return sum(runs, Result())


def split(shows):
    """Deals shows in turn, busiest first, to the tuning and the held-out half.

    Snapshots of one show, known by the dates that they share, stay on one side.
    """
    halves, turn = ({}, {}), 0
    for name, dates in sorted(shows.items(), key=lambda show: (-_last_year(show[1]), show[0])):
        twins = [
            half for half in halves for other in half.values() if len({*dates} & {*other}) > len(dates) / 5
        ]
        (twins[0] if twins else halves[turn % 2])[name] = dates
        turn += not twins
    return halves


def _last_year(dates):
    return len(dates) - bisect_right(dates, dates[-1] - YEAR)
