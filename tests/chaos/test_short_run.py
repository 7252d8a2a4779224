from contextlib import closing

import pytest

from podsync import clock
from tests.chaos.checker import check
from tests.chaos.runs import FAULTS, fault_run
from tests.chaos.world import World


def test_one_of_each_fault_loses_doubles_and_strands_nothing():
    findings = fault_run(feeds=40, faults=list(dict.fromkeys(FAULTS)), seed=7, per_minute=480)
    assert +findings.violations == {}, findings
    assert findings.totals["internal errors"] == 0
    assert findings.totals["events"] > 0


@pytest.mark.parametrize(
    ("damage", "kind"),
    [
        (lambda s: s.episodes.delete_one({"guid": "guid-0"}), "lost"),
        (lambda s: s.events.delete_one({}), "lost"),
        (
            lambda s: s.episodes.insert_one(
                s.episodes.find_one({"guid": "guid-0"}, {"_id": 0, "dedupe_key": 0})
            ),
            "doubled",
        ),
        (lambda s: s.episodes.update_one({}, {"$set": {"title": "Older"}}), "overwritten"),
        (lambda s: s.podcasts.update_one({}, {"$set": {"last_episode_sync_attempt_at": None}}), "stranded"),
    ],
)
def test_the_checker_notices_damage(system, damage, kind):
    with closing(World(1, seed=0)) as world:
        world.lively, (feed,), began = False, world.feeds, clock.after(clock.now(), -1)
        feed.podcast_id = system.add(feed.url)
        system.sync()
        world.note_imports(system)
        feed.change("add")
        system.sync()
        assert +check(system, world, began) == {}
        damage(system.services)
        assert list(+check(system, world, began)) == [kind]
