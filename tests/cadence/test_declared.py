from datetime import UTC, datetime, timedelta, timezone

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.cadence import declared
from podsync.cadence.declared import occurrences, read_rule, rule_period
from podsync.units import DAY, WEEK

START = datetime(2026, 1, 7, 21, 30, tzinfo=timezone(timedelta(hours=-5)))
T = START.timestamp()


def expand(text, start=START, days=800):
    rule = read_rule(text, start)
    return occurrences(rule, T - 10 * DAY, T + days * DAY) if rule else []


@pytest.mark.parametrize(
    "text",
    [
        "FREQ=DAILY",
        "FREQ=DAILY;INTERVAL=3;BYHOUR=6,18;BYMINUTE=15",
        "FREQ=DAILY;BYDAY=MO,TU,WE,TH,FR;COUNT=12",
        "FREQ=HOURLY;INTERVAL=7;BYMONTH=2",
        "FREQ=WEEKLY",
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU",
        "FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,SU;WKST=SU",
        "FREQ=WEEKLY;BYDAY=MO;BYMONTH=12",
        "FREQ=WEEKLY;UNTIL=20260305T023000Z",
        "FREQ=MONTHLY;INTERVAL=5",
        "FREQ=MONTHLY;BYDAY=-1FR,2TU",
        "FREQ=MONTHLY;BYMONTHDAY=31",
        "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
        "FREQ=YEARLY",
        "FREQ=YEARLY;BYDAY=+4TH;BYMONTH=11",
        "FREQ=YEARLY;BYWEEKNO=20;BYDAY=MO",
    ],
)
def test_agrees_with_an_unbounded_expansion(text):
    expected = rrulestr(text, dtstart=START).between(START, START + timedelta(800), inc=True)
    assert expected
    assert expand(text) == [moment.timestamp() for moment in expected]


@pytest.mark.parametrize("until", ["2026-01-22T02:30:00.000Z", "20260121", "2026-01-21", "20260121T213000"])
def test_until_as_feeds_write_it(until):
    assert expand(f" rrule:freq=weekly; until={until};") == [T, T + WEEK, T + 2 * WEEK]


def test_a_rule_without_a_start_must_name_its_own_moments():
    assert expand("FREQ=WEEKLY", None) == expand("FREQ=WEEKLY;INTERVAL=2;BYDAY=MO", None) == []
    assert rule_period("FREQ=WEEKLY;INTERVAL=2") == 2 * WEEK
    assert (
        expand("FREQ=WEEKLY;BYDAY=FR;BYHOUR=9", None, 2)[-1]
        == datetime(2026, 1, 9, 9, tzinfo=UTC).timestamp()
    )


@pytest.mark.parametrize(
    "text",
    [
        "FREQ=DAILY;INTERVAL=0",
        "FREQ=SECONDLY",
        "FREQ=MINUTELY;BYSETPOS=2",
        "FREQ=HOURLY;BYMINUTE=0,1,2,3",
        "FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30",
        "FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=30;COUNT=999999999",
        "FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30;COUNT=1",
        "FREQ=MONTHLY;BYDAY=+53MO",
        "FREQ=DAILY;COUNT=0",
        "FREQ=DAILY;BYHOUR=25",
        "FREQ=DAILY;" + "BYDAY=MO;" * 10_000,
        "every other week",
    ],
    ids=lambda text: text[:50],
)
@pytest.mark.parametrize("year", [1, 2026, 9999])
def test_an_impossible_or_excessive_rule_gives_nothing_after_little_work(text, year):
    declared._days.cache_clear()
    assert expand(text, START.replace(year=year), days=7) == []
    assert declared._days.cache_info().misses <= 16


NAMES = "INTERVAL COUNT UNTIL WKST BYDAY BYMONTH BYMONTHDAY BYYEARDAY BYWEEKNO BYSETPOS BYHOUR BYSECOND"
VALUES = (
    st.integers(-400, 400).map(str)
    | st.sampled_from(["MO", "9SU", "9" * 30])
    | st.text("MO1-+,(:", max_size=5)
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(list(declared.PERIODS)),
    st.dictionaries(st.sampled_from(NAMES.split()), VALUES, max_size=3),
)
def test_any_rule_gives_ordered_moments_within_the_span(frequency, parts):
    times = expand(
        ";".join(f"{name}={value}" for name, value in ({"FREQ": frequency} | parts).items()), days=7
    )
    assert times == sorted(set(times))
    assert all(T <= time <= T + WEEK for time in times)
