"""The charts' geometry, and how times and numbers read."""

import re
from datetime import timedelta

from hypothesis import given
from hypothesis import strategies as st

from podsync.web import charts, rendering
from tests.support.feeds import START


def sample(minutes_ago, coverage=1, age=0, checks=0):
    at = (START - timedelta(minutes=minutes_ago)).isoformat()
    rates = {"checks_per_minute": checks, "failures_per_minute": checks / 2}
    return {"at": at, "coverage": coverage, "queue_age_seconds": age, **rates}


def drawn(samples):
    return charts.Timeline(samples, START, hours=1, tick_seconds=60).charts()


@given(st.lists(st.tuples(st.none() | st.floats(0, 1), st.floats(0, 1e8), st.floats(0, 1e6)), max_size=60))
def test_every_point_is_inside_its_plot(values):
    for chart in drawn([sample(60 - minute, *each) for minute, each in enumerate(values)]):
        for line in chart.lines:
            points = re.findall(r"([-\d.]+),([-\d.]+)", line.path)
            assert len(points) == len(chart.readings)
            for x, y in points:
                assert charts.LEFT <= float(x) <= charts.RIGHT and charts.TOP <= float(y) <= charts.BOTTOM


def test_a_silence_breaks_the_line_and_a_dip_fills_the_axis():
    coverage = drawn([sample(60), sample(59), sample(0, coverage=0.995)])[0]
    assert coverage.lines[0].path == "M50,10.0 55.4,10.0h0M372,75.0h0"
    assert [label for _, label in coverage.y_ticks] == ["99%", "99.5%", "100%"]


def test_durations_and_numbers_read_well():
    seconds = [0, 0.26, 59.6, 119, 120, 3600, 7200, 86400 * 3]
    assert list(map(rendering.duration, seconds)) == [
        "0 s",
        "0.3 s",
        "60 s",
        "119 s",
        "2 min",
        "60 min",
        "2 h",
        "3 d",
    ]
    assert list(map(rendering.number, [0, 0.017, 12.34, 99.96, 1234567])) == [
        "0",
        "0.02",
        "12.3",
        "100",
        "1,234,567",
    ]
    assert rendering.with_code("<a> `<b>`") == "&lt;a&gt; <code>&lt;b&gt;</code>"
