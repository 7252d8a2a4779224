from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podsync import clock, jobs
from podsync.monitoring.alerts import HOLD_TICKS, QUIET_TICKS, track_alerts
from podsync.monitoring.sampler import LOCK_KEY, sample_health
from podsync.monitoring.samples import read_samples
from podsync.monitoring.status import read_status
from tests.monitoring.support import ago, checked, favorite, insert, sample_at, stored_samples
from tests.support.spies import mongo_commands


def count(system, **amounts):
    for outcome, amount in amounts.items():
        system.services.counters.add(f"syncs:{outcome}", amount)
    system.services.counters.flush()


def test_extra_wake_ups_add_no_sample_and_block_no_later_one(system):
    services = system.services
    for _ in range(3):
        services.jobs.wake(jobs.SAMPLE)
        sample_health(services)
    assert len(stored_samples(system)) == 1
    assert services.jobs.queue_state(jobs.SAMPLE.queue).length == 3


def test_samples_hold_what_happened_since_the_last_even_across_a_flush(system, monkeypatch):
    count(system, unchanged=1000)
    sample_at(system, monkeypatch, ago(180))
    count(system, unchanged=20, failed=10, deferred=7)
    sample_at(system, monkeypatch, ago(120))
    system.services.redis.flushall()
    count(system, failed=12)
    sample_at(system, monkeypatch, ago(60))
    assert [(s["checks"], s["failures"]) for s in stored_samples(system)] == [(0, 0), (30, 10), (12, 12)]
    assert "22 of the last 42 checks failed." in read_status(system.services)["problems"]


@pytest.mark.parametrize("overtaken_at", ["podcasts", "podcast_health_notes"])
def test_a_sampler_that_outlasts_its_lock_announces_nothing_twice(system, caplog, overtaken_at):
    insert(system.configure(dispatch_seconds=0.001), favorite(5000))
    overtakers = [sample_health]

    def overtake(name, command):
        announcing = name == "update" and command["updates"][0]["q"]["_id"] == "alerts"
        if overtakers and command[name] == overtaken_at and (overtaken_at == "podcasts" or announcing):
            system.services.redis.delete(LOCK_KEY)
            overtakers.pop()(system.services)

    with mongo_commands(overtake):
        sample_health(system.services)
    assert not overtakers
    assert [record.alert for record in caplog.records if record.msg == "alert"] == ["late_favorites"]
    assert len(stored_samples(system)) == (1 if overtaken_at == "podcasts" else 2)


def test_old_samples_and_events_are_pruned(system, monkeypatch):
    sample_at(system, monkeypatch, ago(31 * 86400))
    events = [{"_id": n, "event_id": str(n), "created_at": ago(age)} for n, age in [(1, 40 * 86400), (2, 1)]]
    system.services.events.insert_many(events)
    sample_health(system.services)
    assert len(stored_samples(system)) == 1
    assert [event["_id"] for event in system.events()] == [2]


def test_thinning_keeps_the_worst_moment_and_the_mean_rate(system, monkeypatch):
    (podcast,) = insert(system, checked(0))
    start = ago(600)
    for minute in range(10):
        system.update(podcast, **checked(9000 if minute == 4 else 0, _id=podcast))
        count(system, changed=30)
        sample_at(system, monkeypatch, clock.after(start, 60 * minute + 30))
    points = read_samples(system.services, hours=1 / 6, most=2)
    assert [(point["coverage"], point["checks_per_minute"]) for point in points] == [(0, 30), (1, 30)]
    assert len(read_samples(system.services, hours=0.05, most=100)) == 3


def announcements(name, seen):
    state, ticks = {}, []
    for tick, present in enumerate(seen):
        state, raised = track_alerts(state, [name] * present, clock.after(clock.EPOCH, 60 * tick), 60)
        ticks += [tick] * len(raised)
    return ticks


def test_an_alert_is_announced_once_and_again_after_a_quiet_spell():
    assert announcements("offline", [1, 0, 1, 1, 1, 1, 0, 1, 1, 1, *[0] * QUIET_TICKS, 1, 1, 1]) == [4, 27]
    assert announcements("dispatch_off", [1] * 100) == []


@given(st.sampled_from(list(HOLD_TICKS)), st.lists(st.tuples(st.booleans(), st.integers(1, 40)), max_size=8))
def test_only_lasting_problems_are_announced_and_never_in_a_burst(name, spells):
    seen = [present for present, ticks in spells for _ in range(ticks)]
    ticks, hold = announcements(name, seen), HOLD_TICKS[name]
    assert all(tick >= hold and all(seen[tick - hold : tick + 1]) for tick in ticks)
    assert all(later - earlier >= QUIET_TICKS for earlier, later in pairwise(ticks))
    assert bool(ticks) == ("1" * (hold + 1) in "".join(str(int(present)) for present in seen))
