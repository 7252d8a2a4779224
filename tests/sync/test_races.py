"""A sync is frozen or killed just before each of its writes, and others go on without it."""

from itertools import count

import pytest

from podsync import clock
from podsync.catalogue.editing import remove_podcast
from podsync.catalogue.favorites import add_favorite
from podsync.dispatch.on_demand import sync_soon
from podsync.episodes.journal import recover_abandoned
from podsync.episodes.model import View
from podsync.parse import parse_feed
from podsync.sync.merge import merge
from tests.support.feeds import item, items, rss
from tests.support.hosts import Reply
from tests.support.queue import take_jobs
from tests.support.shows import Show
from tests.support.spies import mongo_commands


class Killed(BaseException):
    """Nothing catches this, so nothing is tidied up."""


def interrupted(show, step, meanwhile):
    """Syncs, running `meanwhile` before the `step`th command after the fetch. Returns whether it ran."""
    fetches, commands, ran = len(show.host.seen), count(), []

    def before(*_):
        if not ran and len(show.host.seen) > fetches and next(commands) == step:
            ran.append(True)
            meanwhile()

    with mongo_commands(before):
        show.sync()
    return bool(ran)


@pytest.fixture
def steps(system, host):
    """Numbers the steps, with a freshly imported podcast for each."""

    def imported(step):
        show = Show(system, host, f"/{step}")
        show.sync(items(1, 5))
        return step, show

    return map(imported, count())


def expire_lease(show):
    show.system.update(show.id, episode_sync_lease_until=clock.now())


def test_a_sync_frozen_at_any_step_undoes_nothing(steps):
    newest = [item(6), item(5, guid="renamed"), *items(1, 5)]
    for step, show in steps:

        def overtake(show=show):
            expire_lease(show)
            show.sync(newest, title="Newest")

        show.serve([item(5), item(4, title="Stale edit"), item(3), item(1)], title="Stale")
        if not interrupted(show, step, overtake):
            break
        assert show.column("title") == [f"Episode {number}" for number in range(1, 7)], step
        assert not any(show.column("missed_at"))
        assert show.podcast["title"] == "Newest"
        assert [title for kind, title in show.events if kind == "episode.added"] == ["Episode 5", "Episode 6"]
        show.sync()
        assert show.podcast["last_http_status"] == 304
    assert step >= 6


@pytest.mark.parametrize("recovery", ["sync", "tick"])
def test_a_sync_killed_at_any_step_loses_no_episode_and_no_event(steps, system, recovery):
    def kill():
        raise Killed

    system.configure(dispatch_seconds=0.001)
    for step, show in steps:
        show.serve([item(5), item(4, title="Edited"), item(3), item(1)])
        try:
            interrupted(show, step, kill)
            break
        except Killed:
            system.configure()
        if recovery == "tick":
            recover_abandoned(system.services)
            assert len(show.events) == (3 if len(show.episodes) == 5 else 0)
        expire_lease(show)
        show.sync()
        assert len(show.episodes) == 5
        assert sorted(show.events) == [
            ("episode.added", "Episode 5"),
            ("episode.gone", "Episode 2"),
            ("episode.updated", "Edited"),
        ]
    assert step >= 6


def test_a_change_of_several_parts_is_finished_after_a_kill_at_any_step(steps, system, monkeypatch):
    def kill():
        raise Killed

    monkeypatch.setattr("podsync.episodes.journal.PART_BYTES", 300)
    for step, show in steps:
        show.serve(items(1, 7))
        try:
            interrupted(show, step, kill)
            break
        except Killed:
            system.configure()
        expire_lease(show)
        show.sync()
        assert len(show.episodes) == 6
        assert show.events == [("episode.added", "Episode 5"), ("episode.added", "Episode 6")]
    assert step >= 9


def test_a_podcast_removed_at_any_step_leaves_nothing_behind(steps, system):
    for step, show in steps:
        show.serve(items(1, 7))
        if not interrupted(show, step, lambda show=show: remove_podcast(system.services, show.id)):
            break
        assert (show.podcast, show.episodes) == (None, [])
    assert step >= 5


def test_a_page_stored_at_any_step_doubles_nothing_and_keeps_its_earliest_date(steps, system):
    page = parse_feed(rss([item(5), item(0)]), "").episodes
    for step, show in steps:
        show.serve(items(1, 6))
        if not interrupted(show, step, lambda show=show: merge(system.services, show.id, page, View.HISTORY)):
            break
        assert show.column("guid") == [f"guid-{number}" for number in range(6)]
        assert show.podcast["history_earliest_publish_date"] == item(0).date
        assert show.events == [("episode.added", "Episode 5")]
    assert step >= 5


def test_a_later_poll_puts_right_what_an_old_push_undid(show, system):
    system.configure(interval_seconds=0.001)
    show.sync([item(1, title="Corrected")])
    system.update(show.id, episode_sync_full_at=clock.after(clock.now(), 3600))
    merge(system.services, show.id, parse_feed(rss([item(1)]), "").episodes, View.PUSH)
    assert show.column("title") == ["Episode 1"]
    show.sync()
    assert show.column("title") == ["Corrected"]


def during_the_fetch(show, action):
    def reply(_):
        action()
        return Reply(200, rss(items(1, 3)))

    show.host.route(show.path, reply)
    show.sync()


def test_a_podcast_favourited_during_its_sync_gets_the_favourites_interval(show, system):
    during_the_fetch(show, lambda: add_favorite(system.services, [show.id], "someone"))
    assert (show.podcast["next_episode_sync_at"] - clock.now()).total_seconds() < 900


def test_requests_during_a_sync_cause_one_more(show, system):
    during_the_fetch(show, lambda: [sync_soon(system.services, [show.id]) for _ in range(3)])
    assert [(job.lease.podcast_id, job.priority) for job in take_jobs(system)] == [(show.id, 1)]
