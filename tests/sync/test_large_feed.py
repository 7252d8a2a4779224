from pathlib import Path

import pytest

from tests.bench.meter import peak_mb
from tests.parse.generated import generated_feed
from tests.support.system import wait_for


@pytest.mark.skipif(
    not Path("/proc/self/status").exists(), reason="reads the worker's peak memory from /proc"
)
def test_a_30_mib_feed_syncs_in_under_400_mb_also_when_every_guid_changes(show, system):
    body = generated_feed(10_000, paragraphs=12)
    assert 29e6 < len(body) <= 30 * 2**20
    worker, ids = system.worker(), []
    for runs, version in enumerate([body, body.replace(b">generated-", b">elsewhere-")], 1):
        show.serve(version)
        system.run("sync_podcasts", show.id, "--enqueue")
        wait_for(lambda runs=runs: len(show.podcast.get("recent_runs", ())) == runs, 180)
        ids.append(set(system.services.episodes.distinct("_id")))

    assert (len(ids[0]), ids[1], show.events) == (10_000, ids[0], [])
    assert show.podcast["recent_runs"][0]["updated"] == 10_000
    assert peak_mb(worker.pid) < 400
