import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from podsync import clock
from podsync.errors import UsageError
from podsync.events import log
from podsync.events.reading import CursorExpiredError, position_before, prune_events, read_events
from tests.events.support import append
from tests.support.feeds import items, rss
from tests.support.spies import examined, mongo_commands


def ids(events):
    return [event["id"] for event in events]


def age(system, through):
    old = clock.after(clock.now(), -31 * 86400)
    system.services.events.update_many({"_id": {"$lte": through}}, {"$set": {"created_at": old}})


def test_a_cursor_serves_the_next_poll_from_the_empty_log_on(system):
    events, cursor = read_events(system.services, None, 2)
    assert events == []
    written, pages = append(system, 3), []
    for _ in range(3):
        events, cursor = read_events(system.services, cursor, 2)
        pages.append(ids(events))
    assert pages == [written[:2], written[2:], []]
    later = append(system, 1)
    assert ids(read_events(system.services, cursor, 2)[0]) == later


def test_an_event_has_text_ids_and_no_url(system, host):
    podcast = system.add(host.feed(rss(items(2))))
    system.sync()
    assert read_events(system.services, None, 10)[0] == []
    host.feed(rss(items(3)))
    system.sync()
    [event], episode = read_events(system.services, None, 10)[0], system.episodes(podcast)[-1]
    assert event == {
        "id": system.events()[0]["event_id"],
        "type": "episode.added",
        "podcast_id": str(podcast),
        "episode_id": str(episode["_id"]),
        "title": "Episode 2",
        "publish_date": episode["publish_date"],
        "created_at": system.events()[0]["created_at"],
    }


def test_a_reader_beside_ten_writers_misses_nothing(system):
    read, cursor = [], None
    system.services.events.find_one()
    with ThreadPoolExecutor(10) as pool:
        writers = [
            pool.submit(lambda: [one for n in range(6) for one in append(system, n)]) for _ in range(10)
        ]
        while True:
            finished = all(writer.done() for writer in writers)
            events, cursor = read_events(system.services, cursor, 7)
            read += ids(events)
            if finished and not events:
                break
    assert len(read) == 150
    for written in (writer.result() for writer in writers):
        assert [one for one in read if one in written] == written


def test_a_long_queue_of_writers_does_not_race(system, monkeypatch):
    monkeypatch.setattr(log, "LONGEST_TURN_SECONDS", 2)
    system.services.events.find_one()
    with mongo_commands(lambda name, command: time.sleep(0.05)) as commands, ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda _: append(system, 1), range(40)))
    assert [name for name, _ in commands].count("insert") == 40


def test_a_writer_that_hangs_holds_up_no_other(system):
    hanging, released = threading.Event(), threading.Event()

    def hang_once(name, command):
        if name == "insert" and not hanging.is_set():
            hanging.set()
            released.wait(30)

    with mongo_commands(hang_once), ThreadPoolExecutor(1) as pool:
        late = pool.submit(append, system, 1)
        assert hanging.wait(30)
        early = append(system, 1)
        released.set()
    assert ids(read_events(system.services, None, 10)[0]) == early + late.result()


def test_a_poll_is_one_majority_read_of_what_it_returns(system):
    append(system, 300)
    with mongo_commands() as commands:
        read_events(system.services, "150", 10)
    [(_, command)] = commands
    assert command.pop("readConcern") == {"level": "majority"}
    assert examined(system.services.db, command)[1] == 11


def test_only_a_cursor_that_missed_events_expires(system):
    written = append(system, 6)
    age(system, 3)
    assert prune_events(system.services) == 3
    assert ids(read_events(system.services, "3", 2)[0]) == written[3:5]
    assert read_events(system.services, None, 2)[1].startswith("5-")
    for cursor in ("0", "2"):
        with pytest.raises(CursorExpiredError, match="no longer kept"):
            read_events(system.services, cursor, 2)


def test_a_cursor_from_before_a_restore_is_refused(system):
    append(system, 2)
    _, cursor = read_events(system.services, None, 10)
    system.services.events.delete_one({"_id": 2})
    for _ in range(3):  # while the log is behind the cursor, level with it, and past it
        with pytest.raises(CursorExpiredError, match="after a restore"):
            read_events(system.services, cursor, 10)
        append(system, 1)


def test_a_reader_never_steps_over_what_pruning_took_during_its_read(system):
    written = append(system, 4)
    system.services.events.delete_one({"_id": 3})
    events, cursor = read_events(system.services, "1", 10)
    assert (ids(events), cursor) == (written[1:2], f"2-{written[1][:8]}")


def test_positions_go_on_after_everything_expired(system):
    assert prune_events(system.services) == 0
    append(system, 3)
    age(system, 3)
    assert prune_events(system.services) == 2
    later = append(system, 1)
    assert ids(read_events(system.services, "3", 10)[0]) == later


@pytest.mark.parametrize("cursor", ["-1", "1.5", "abc", "٣", "1\n", "9" * 30])
def test_a_malformed_cursor_is_refused(system, cursor):
    with pytest.raises(UsageError, match="not a cursor"):
        read_events(system.services, cursor, 10)


def test_a_time_finds_its_position(system):
    yesterday = clock.after(clock.now(), -86400)
    assert position_before(system.services, yesterday) == 0
    append(system, 5)
    for old in range(6):
        age(system, old)
        assert position_before(system.services, yesterday) == old
