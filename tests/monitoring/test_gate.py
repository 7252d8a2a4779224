"""Each criterion, on a stored day of samples."""

import pytest

from podsync.monitoring.rollout import rollout_report
from podsync.monitoring.sampler import sample_health
from podsync.store.documents.monitoring import HealthSample
from tests.monitoring.support import ago, checked, favorite, insert, stored_samples


@pytest.fixture
def day(system):
    """A good 25 hours, at a tick of ten minutes."""
    insert(system.configure(dispatch_seconds=600), checked(), favorite())
    sample_health(system.services)
    (real,) = stored_samples(system)
    samples = system.services.collection(HealthSample)
    samples.insert_many([real | {"_id": ago(600 * tick - 1), "checks": 2} for tick in range(1, 151)])
    return samples


def hours_ago(earliest, latest):
    return {"_id": {"$gt": ago(earliest * 3600), "$lt": ago(latest * 3600)}}


def failed(system, hours=24):
    report = rollout_report(system.services, hours)
    names = [criterion["name"] for criterion in report["criteria"] if not criterion["passed"]]
    assert report["passed"] == (not names)
    return names


@pytest.mark.parametrize(
    ("blemish", "names"),
    [
        ({"on_time": 0.999, "queue_age_seconds": 300, "failing_share": 0.0099}, []),
        ({"on_time": 0.9989}, ["coverage"]),
        ({"on_time": None, "active": 0}, ["coverage"]),
        ({"late_favorites": 1}, ["favorites"]),
        ({"late_favorite_checks": 1}, ["favorites"]),
        ({"queue_age_seconds": 301}, ["queue_age"]),
        ({"failing_share": 0.01}, ["failing_share"]),
        ({"dispatch_enabled": False}, ["dispatch"]),
    ],
)
def test_one_bad_sample_fails_the_windows_that_hold_it(system, day, blemish, names):
    day.update_one(hours_ago(21, 20), {"$set": blemish})
    assert failed(system) == names
    assert failed(system, hours=19.5) == []


@pytest.mark.parametrize("outage", [(13, 12), (1, -1), (24.5, 23.5)], ids=["middle", "end", "start"])
def test_a_gap_in_the_monitoring_fails(system, day, outage):
    day.delete_many(hours_ago(*outage))
    assert failed(system) == ["monitoring"]


def test_too_little_history_fails(system, day):
    assert failed(system, hours=25.1) == ["history"]
    day.delete_many({})
    assert failed(system) == ["history", "monitoring", "dispatch"]


def test_a_day_without_a_check_fails(system, day):
    day.update_many({}, {"$set": {"checks": 0}})
    assert failed(system) == ["dispatch"]


def test_what_happened_since_the_last_sample_counts(system, day):
    system.services.counters.add("late_checks:favorite")
    system.services.counters.flush()
    assert failed(system) == ["favorites"]


def test_only_unmarked_copies_of_one_file_are_duplicates(system, day):
    one, other = system.services.podcasts.distinct("_id")
    episode = {"podcast_id": one, "guid": "a", "enclosure_url": "https://media.example/1.mp3"}
    unlike = [
        {"podcast_id": other},
        {"guid": "b"},
        {"guid": None},
        {"enclosure_url": "https://media.example/2"},
    ]
    nameless = [{"guid": None, "enclosure_url": None}] * 2
    harmless = [{}, {"duplicate_of": "first"}, *unlike, *nameless]
    system.services.episodes.insert_many([episode | change for change in harmless])
    assert failed(system) == []

    system.services.episodes.insert_many([episode | {"guid": " a\n"}, episode | {"guid": ""}])
    text = system.run("rollout_report", expect=1).stdout
    assert "FAIL  duplicates     Found 2 duplicate episodes" in text and str(one) in text
    assert text.count("pass  ") == 7


def test_the_window_must_be_a_real_length(system):
    assert "must be above 0" in system.run("rollout_report", "--hours", "nan", expect=2).stderr
