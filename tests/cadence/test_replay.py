import json
import random
from pathlib import Path

import pytest

from podsync.units import DAY, HOUR, MINUTE
from tests.bench import replay
from tests.bench.replay_engine import hourly, podsync, replay_all, split
from tests.bench.replay_engine import replay as replay_one
from tests.bench.replay_shows import invented_shows

HISTORIES = Path(__file__).parents[3] / "shared" / "histories.json"
SHOWS = invented_shows()


@pytest.mark.parametrize(
    ("name", "requests", "minutes"),
    [
        ("weekly, to the minute", 4, 10),
        ("weekly, within an hour or two", 5, 20),
        ("weekly, in seasons", 4, 10),
        ("weekly, changing its day", 5, 15),
        ("weekdays, to the minute", 6, 10),
        ("fortnightly", 4, 20),
        ("monthly", 3, 15),
    ],
)
def test_a_regular_show_is_found_sooner_for_far_fewer_requests(name, requests, minutes):
    result = replay_all({name: SHOWS[name]}, podsync)
    assert result.per_day < requests
    assert result.mean < minutes


def test_a_show_whose_dates_are_hours_early_is_learned_from_when_it_appears():
    late = (7 * HOUR, 7 * HOUR + 10 * MINUTE)
    result = replay_one(SHOWS["weekdays, to the minute"], podsync(), random.Random(0), lag=late)
    assert sum(result.delays[-100:]) / 100 < 30


def test_a_policy_sees_no_episode_before_a_check_finds_it():
    dates, seen = [n * DAY for n in range(30)], []

    def spy(known, now, rng):
        seen.append((known[-1], now))
        return hourly(known, now, rng)

    result = replay_one(dates, spy, random.Random(0))
    assert all(newest <= now for newest, now in seen)
    assert len(result.delays) == 15
    assert all(0 <= delay < 60 for delay in result.delays)
    assert result.per_day == pytest.approx(24, abs=0.1)


def test_snapshots_of_one_show_stay_in_one_half():
    halves = split({"a": list(range(90)), "a, earlier": list(range(60)), "b": list(range(100, 130))})
    assert [sorted(half) for half in halves] == [["a", "a, earlier"], ["b"]]


def test_missing_histories_are_named(monkeypatch, tmp_path):
    monkeypatch.setattr("sys.argv", ["replay", str(tmp_path / "none.json")])
    with pytest.raises(SystemExit, match=r"No publish histories at .*none\.json"):
        replay.main()


@pytest.mark.skipif(not HISTORIES.is_file(), reason="the real publish histories are absent")
def test_held_out_shows_take_a_quarter_of_the_requests_with_less_delay():
    _, held_out = split({name: sorted(dates) for name, dates in json.loads(HISTORIES.read_text()).items()})
    result = replay_all(held_out, podsync)
    assert result.per_day <= 24 / 4
    assert result.mean < 30
