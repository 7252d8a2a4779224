import csv
import re

import pytest

from tests.support.feeds import SHARED
from tests.support.system import wait_for

pytestmark = pytest.mark.skipif(not (SHARED / "feeds").is_dir(), reason="needs the real feeds in ../shared")
DECLARED_MOVE = re.compile(rb"(new-feed-url>\s*(?:<!\[CDATA\[)?\s*)https?://[^/<]*")


def serve(host, name, path="/feed"):
    """A declared move is the only link that a sync follows, so it is pointed at this host."""
    body = DECLARED_MOVE.sub(rb"\1" + host.url("/moved").encode(), (SHARED / "feeds" / name).read_bytes())
    return host.feed(body, path, etag=False)


def test_beat_and_workers_sync_every_feed_and_a_second_pass_writes_nothing(system, host):
    with (SHARED / "feeds" / "EXPECTED.tsv").open() as file:
        expected = {row["file"]: int(row["episodes"]) for row in csv.DictReader(file, delimiter="\t")}
    ids = {name: system.add(serve(host, name, f"/{name}")) for name in expected}
    system.configure(dispatch_seconds=1)
    # Not the backfill queue: the feeds link to further pages at their real hosts.
    system.workers(2, "--queue", "feeds", "--queue", "dispatch")
    system.beat()
    podcasts, episodes = system.services.podcasts, system.services.episodes

    wait_for(lambda: podcasts.count_documents({"episode_sync_status": "ok"}) == len(ids), seconds=120)
    assert {name: episodes.count_documents({"podcast_id": ids[name]}) for name in ids} == expected

    podcasts.update_many({}, {"$unset": {"next_episode_sync_at": 1, "episode_sync_reader": 1}})
    wait_for(lambda: podcasts.count_documents({"recent_runs": {"$size": 2}}) == len(ids), seconds=120)
    assert episodes.distinct("fence") == [1]
    assert system.events() == []


@pytest.mark.parametrize(
    ("earlier", "later", "total", "announced"),
    [
        ("megaphone-intercepted-2018-01-20", "megaphone-intercepted-2018-02-03", 47, 4),
        ("feeder-linux-unplugged-2018", "fireside-linux-unplugged-2020", 384, 152),
        ("ndr-2024-03-13", "ndr-2024-03-14", 3, 1),
        ("pc20-2021", "pc20-sovereign-feeds", 225, 169),
    ],
)
def test_a_later_snapshot_keeps_every_id_and_announces_only_the_new(
    system, host, earlier, later, total, announced
):
    podcast = system.add(serve(host, f"{earlier}.xml"))
    system.sync()
    before = {episode["_id"] for episode in system.episodes(podcast)}
    serve(host, f"{later}.xml")
    system.sync()

    after = {episode["_id"] for episode in system.episodes(podcast)}
    assert len(after) == total
    assert before <= after
    assert len(system.events(type="episode.added")) == announced
