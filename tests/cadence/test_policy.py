import random
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.cadence import fixed_interval, learn, next_check
from podsync.parse.model import ScheduleHints
from podsync.settings import Settings
from podsync.units import DAY, HOUR, MINUTE, WEEK

NOW = datetime(2026, 6, 5, 5, tzinfo=UTC)  # a Friday
T = NOW.timestamp()
WEEKLY = [T - week * WEEK for week in range(1, 30)]  # the next one is due now


def model_of(times, **hints):
    return learn(times, ScheduleHints(**hints), NOW)


def plan(model, now=NOW, *, favorite=False, pushed=False, seed=0, **options):
    options = Settings(**{"cadence": "adaptive"} | options)
    return next_check(model, now, options, favorite=favorite, push_proven=pushed, rng=random.Random(seed))


def checks(model, days, start=NOW, **options):
    """The checks of a feed that stays unchanged."""
    times = [start]
    while times[-1] < start + timedelta(days):
        times.append(plan(model, times[-1], **options).due_at)
    return times[1:-1]


@pytest.mark.parametrize(
    ("options", "interval"),
    [({"cadence": "fixed"}, 3600), ({"cadence": "fixed", "favorite": True}, 900), ({"favorite": True}, 900)],
)
def test_fixed_and_favourite_intervals_ignore_the_feed_and_push(options, interval):
    plans = [plan(model_of(WEEKLY, complete=True), pushed=True, seed=seed, **options) for seed in range(50)]
    early = {interval - (check.due_at - NOW).total_seconds() for check in plans}
    assert {check.interval for check in plans} == {fixed_interval(Settings(), favorite=interval == 900)}
    assert (
        135
        <= min(early)
        < 135 + 0.01 * interval
        < 135 + 0.04 * interval
        < max(early)
        <= 135 + 0.05 * interval
    )


def test_a_short_interval_gives_up_half_at_most():
    assert plan(None, cadence="fixed", interval_seconds=10).due_at == NOW + timedelta(seconds=5)


@pytest.mark.parametrize(
    ("model", "interval"),
    [
        (None, HOUR),
        (model_of([]), HOUR),
        (model_of([T - 20 * DAY, T - DAY]), HOUR),
        (model_of([T - 40 * DAY, T - DAY]), 12 * HOUR),
        (model_of([T + 60 * DAY + n * DAY for n in range(20)]), HOUR),
        (model_of(WEEKLY, complete=True, rrule="FREQ=DAILY", dtstart=NOW), WEEK),
        (model_of([T - 40 * DAY, T - DAY], ttl_seconds=3 * HOUR), 3 * HOUR),
        (model_of([T - 40 * DAY, T - DAY], ttl_seconds=1), HOUR),
        (model_of([T - 40 * DAY, T - DAY], update_period_seconds=365 * DAY), 12 * HOUR),
        (model_of([T - 400 * DAY], update_period_seconds=HOUR), 12 * HOUR),
    ],
)
def test_intervals_where_no_pattern_is_used(model, interval):
    assert plan(model).interval == interval
    assert plan(model, interval_seconds=36).interval == pytest.approx(interval / 100)


def test_a_new_show_grows_old_without_being_learned_again():
    assert plan(model_of([T - DAY]), NOW + timedelta(31)).interval == 12 * HOUR


def test_a_complete_feed_that_goes_on_publishing_is_not_believed():
    hints = ScheduleHints(complete=True)
    model = learn(WEEKLY, hints, NOW, previous=learn(WEEKLY, hints, NOW - timedelta(10)))
    assert plan(model).interval < HOUR
    assert plan(model, NOW + timedelta(90)).interval == WEEK


def test_a_punctual_show_is_checked_at_its_time_and_left_alone_afterwards():
    times = checks(model_of(WEEKLY), 2, NOW - timedelta(1))
    assert len([time for time in times if NOW < time <= NOW + timedelta(minutes=10)]) >= 2
    assert len(checks(model_of([*WEEKLY, T]), 4, NOW + timedelta(minutes=3))) <= 4 * 2 + 1


@pytest.mark.parametrize("gap", [HOUR, DAY, WEEK])
def test_a_dormant_show_fades_to_the_longest_wait_without_being_learned_again(gap):
    model = model_of([T - n * gap for n in range(1, 60)])
    assert len(checks(model, 14, NOW + timedelta(130))) / 14 < 2.1


def test_effort_buys_checks_and_push_saves_them():
    model = model_of([T - n * DAY + n * n * 977 % (5 * HOUR) for n in range(1, 60)])
    pushed = checks(model, 3, pushed=True)
    counts = [len(checks(model, 3, cadence_effort=effort)) for effort in (1, 2, 4)]
    assert len(pushed) < counts[0] / 2
    assert counts[0] < counts[1] < counts[2]
    assert all(timedelta(hours=3) <= b - a <= timedelta(hours=12) for a, b in pairwise(pushed))


@pytest.mark.parametrize("history", [[], WEEKLY])
def test_each_declared_occurrence_is_checked_months_later_and_looked_at_again(history):
    start = NOW + timedelta(days=100, hours=9, minutes=17)
    times = checks(model_of(history, rrule="FREQ=DAILY", dtstart=start), 5, NOW + timedelta(200))
    for day in range(100, 105):
        assert {start + timedelta(day), start + timedelta(day, minutes=10)} <= set(times)


def test_live_items_are_checked_at_their_start_and_end_even_in_a_complete_feed():
    live = [NOW + timedelta(hours=30), NOW + timedelta(hours=31), NOW - timedelta(1)]
    assert checks(model_of(WEEKLY, complete=True, live_times=live), 3) == live[:2]


@pytest.mark.parametrize(
    "hints",
    [
        {"rrule": "FREQ=YEARLY", "dtstart": NOW - timedelta(50)},
        {"rrule": "FREQ=WEEKLY", "dtstart": NOW + timedelta(300)},
        {"ttl_seconds": 30 * DAY},
    ],
)
def test_a_schedule_that_the_history_contradicts_delays_nothing(hints):
    assert checks(model_of(WEEKLY, **hints), 8) == checks(model_of(WEEKLY), 8)


def test_the_reason_names_the_habit():
    model = model_of(WEEKLY)
    assert plan(model).reason.endswith("publishes about every 7 days, mostly on Fridays around 05:00 UTC.")
    assert plan(model, NOW + timedelta(93)).reason.endswith("has published nothing for 100 days.")


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    ages=st.lists(st.integers(-DAY, 900 * DAY) | st.integers(0, 500).map(HOUR.__mul__), max_size=40),
    later=st.integers(-MINUTE, 900 * DAY) | st.integers(0, DAY),
    rrule=st.sampled_from([None, "FREQ=HOURLY", "FREQ=WEEKLY;BYDAY=MO"]),
    pushed=st.booleans(),
    effort=st.sampled_from([1e-300, 0.3, 1, 1e9]),
    interval=st.sampled_from([1, 1800, 3600, 1e6]),
)
def test_the_check_is_ahead_and_the_promise_holds(ages, later, rrule, pushed, effort, interval):
    now, model = NOW + timedelta(seconds=later), model_of([T - age for age in ages], rrule=rrule)
    check = plan(model, now, pushed=pushed, cadence_effort=effort, interval_seconds=interval)
    assert 0 < (check.due_at - now).total_seconds() < check.interval <= 12 * min(interval, HOUR) + 1e-6
    assert check.reason.endswith(".")
