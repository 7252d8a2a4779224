"""What a check costs in round trips, writes and parsing."""

import pytest

from podsync.episodes.journal import PART_BYTES
from podsync.parse import parse_feed
from podsync.store.documents import JournalPart
from podsync.sync.job import JobRunner
from tests.support.feeds import item, items, rss
from tests.support.queue import take_jobs
from tests.support.spies import examined, mongo_commands


@pytest.fixture
def parsed(monkeypatch):
    """The number of items that each parse read."""
    counts = []

    def counting(*args, **options):
        feed = parse_feed(*args, **options)
        counts.append(len(feed.items))
        return feed

    monkeypatch.setattr("podsync.sync.reading.parse_feed", counting)
    return counts


@pytest.mark.parametrize("etag", [True, False], ids=["304", "identical body"])
def test_an_unchanged_feed_costs_a_worker_two_round_trips_and_no_parse(show, system, host, parsed, etag):
    host.feed(rss(items(0, 300)), etag=etag)
    show.sync()
    parsed.clear()
    system.run("sync_podcasts", show.id, "--enqueue")
    (job,) = take_jobs(system)
    with mongo_commands() as commands:
        result = JobRunner(system.syncer).run(job.lease, 3600, urgent=False)
    assert result.http_status == (304 if etag else 200)
    assert ([name for name, _ in commands], parsed) == (["findAndModify", "update"], [])


def test_one_new_item_among_300_parses_loads_and_writes_one_episode(show, system, parsed):
    show.sync(items(0, 300))
    with mongo_commands() as commands:
        show.sync(items(0, 301))
    assert parsed == [300, 1]
    assert [episode["guid"] for episode in commands.writes("episodes")] == ["guid-300"]

    reads = [command for name, command in commands if name in ("find", "findAndModify", "update")]
    assert sum(command.get("find") == "episodes" for command in reads) == 1
    for command in reads:
        keys, documents, plan = examined(system.services.db, command)
        assert "COLLSCAN" not in plan
        assert max(keys, documents) <= 6


def test_bytes_that_change_while_the_items_say_the_same_write_no_episode(show):
    show.sync(items(0, 20))
    respelled = rss(items(0, 20), channel="<generator>2</generator>").replace(b"<title>", b"\n <title>")
    respelled = respelled.replace(b"Episode 7<", b"<![CDATA[Episode 7]]><")
    with mongo_commands() as commands:
        show.sync(respelled)
    assert commands.writes("episodes") == []


def test_a_change_larger_than_a_journal_part_is_stored_whole_and_tidied_up(show, system):
    notes = "word " * 8000
    count = 2 * PART_BYTES // len(notes)
    show.sync([item(number, extra=f"<description>{notes}</description>") for number in range(count)])
    assert [len(text) >= len(notes) - 1 for text in show.column("description")] == [True] * count
    assert "journal" not in show.podcast
    assert system.services.collection(JournalPart).count_documents({}) == 0
