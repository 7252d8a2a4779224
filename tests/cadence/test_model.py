from datetime import UTC, datetime, timedelta

import bson

from podsync.cadence import learn
from podsync.cadence.model import MAX_RELEASES, release_times
from podsync.parse.model import ScheduleHints
from podsync.units import DAY, HOUR, MINUTE

NOW = datetime(2026, 6, 1, tzinfo=UTC)
T = int(NOW.timestamp())


def learned(times, seconds_later=0, **options):
    return learn(times, ScheduleHints(), NOW + timedelta(seconds=seconds_later), **options)


def test_order_repeats_and_impossible_dates_do_not_matter():
    messy = [T - DAY, T + 60 * DAY, T - 2 * DAY, 0, -5e9, T - DAY, 1e12]
    assert learned(messy) == learned([T - 2 * DAY, T - DAY])


def test_a_long_history_stays_small_and_survives_storage():
    hints = ScheduleHints(rrule="FREQ=DAILY;COUNT=3", dtstart=NOW, live_times=[NOW + timedelta(1)])
    model = learn([T - age * HOUR for age in range(1, 10_001)], hints, NOW)
    assert release_times(model) == tuple(range(T - MAX_RELEASES * HOUR, T, HOUR))
    assert len(bson.encode(model)) < 512
    assert bson.decode(bson.encode(model)) == model


def test_a_bulk_upload_is_one_release():
    assert release_times(learned([T - DAY + n * 10 for n in range(50)])) == (T - DAY,)


def test_a_feed_that_never_pauses_is_not_one_bulk_upload():
    assert len(release_times(learned([T - n * 5 * MINUTE for n in range(1, 1000)]))) == MAX_RELEASES


def test_a_feed_that_lists_one_item_builds_a_history():
    model = None
    for day in range(6):
        model = learned([T + day * DAY], day * DAY + HOUR, previous=model)
    assert release_times(model) == tuple(T + day * DAY for day in range(6))
    assert model["began"] == T


def test_older_pages_extend_the_history():
    model = learned([T - 9 * DAY, T - 8 * DAY], previous=learned([T - DAY]))
    assert release_times(model) == (T - 9 * DAY, T - 8 * DAY, T - DAY)


def test_learning_the_same_or_an_emptied_feed_changes_nothing():
    times = [T - n * DAY + burst for n in range(1, 99) for burst in (0, 60)]
    model = learned(times)
    assert learned(times, HOUR, previous=model) == model == learned([], HOUR, previous=model)


def test_dates_stamped_at_each_fetch_build_no_history():
    model = None
    for hour in range(10):
        model = learned([T + hour * HOUR - 1], hour * HOUR, previous=model)
    assert len(release_times(model)) == 1


def test_an_episode_found_at_once_is_kept_when_the_feed_lists_it_again():
    assert release_times(learned([T - 1], DAY, previous=learned([T - 1]))) == (T - 1,)


def test_an_episode_that_came_long_after_its_date_counts_when_it_came():
    times, checked = [T - DAY, T], NOW + timedelta(hours=8)
    model = learned(times, 10 * HOUR, previous=learned(times[:1]), last_success_at=checked)
    assert release_times(model) == (T - DAY, T + 9 * HOUR)
    assert learned(times, 11 * HOUR, previous=model, last_success_at=checked) == model


def test_a_partial_document_keeps_the_hints_and_a_whole_one_replaces_them():
    hints = ScheduleHints(rrule="FREQ=DAILY", dtstart=NOW, complete=True, live_times=[NOW + timedelta(1)])
    model = learn([T - DAY], hints, NOW)
    assert learn([], None, NOW, previous=model) == model
    assert learned([], previous=model) == learned([T - DAY])
