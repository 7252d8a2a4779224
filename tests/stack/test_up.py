import re
import signal
from contextlib import suppress

import psutil
import pytest
import requests

from tests.stack.support import PODSYNC, environment, podsync, processes_in
from tests.support.feeds import items, rss
from tests.support.system import Process, wait_for


def test_the_sample_syncs_live_keeps_off_the_users_services_and_leaves_nothing(tmp_path, host):
    (temporary := tmp_path / "temporary").mkdir()
    theirs = f"{host.address}:{host.port}"
    settings = environment(mongo_url=f"mongodb://{theirs}/app", redis_url=f"redis://{theirs}")
    (tmp_path / ".env").write_text(f"PODSYNC_PROXY_URL=http://{theirs}\n")
    up = Process(
        [*PODSYNC, "up", "--sample"], tmp_path / "log", cwd=tmp_path, env=settings | {"TMPDIR": temporary}
    )
    try:
        wait_for(lambda: "Ctrl-C" in up.output or up.poll() is not None, 180)
        up.wait_for_output("Podcasts: 4, 4 ok.")
        folder = re.search(r"PODSYNC_DATA_DIR=(\S+)", up.output)[1]
        (elsewhere := tmp_path / "elsewhere").mkdir()
        assert "Salt & Patience" in podsync("list_podcasts", cwd=elsewhere, data_dir=folder).stdout
        for url in re.findall(r"http://\S+/$", up.output, re.MULTILINE):
            assert wait_for(lambda url=url: answer(url)).status_code == 200
        wait_for(lambda: up.output.count("Harbour Weather: ok") > 1)
        up.send_signal(signal.SIGINT)
        assert up.wait(120) == 0
    finally:
        up.kill()
    assert "Traceback" not in up.output
    assert (processes_in(tmp_path), list(temporary.iterdir()), host.seen) == ([], [], [])


def answer(url):
    with suppress(requests.ConnectionError):
        return requests.get(url, timeout=30)


@pytest.mark.parametrize("victim", ["child", "up"])
def test_up_syncs_its_sources_at_once_and_no_process_outlives_a_kill(system, host, victim):
    up = system.spawn("up", host.feed(rss(items(3))), dispatch_seconds=3600)
    up.wait_for_output("A show: ok, episodes: 3, newest: Episode 2")
    children = psutil.Process(up.pid).children()
    assert len(children) == 4
    if victim == "up":
        up.kill()
        wait_for(lambda: not processes_in(system.folder))
    else:
        next(child for child in children if "beat" in " ".join(child.cmdline())).kill()
        assert up.wait(60) == 1
        assert "Error: runbeat ended" in up.output
        assert processes_in(system.folder) == []


def test_up_starts_nothing_when_no_source_can_be_added(system):
    result = system.run("up", "missing.opml", expect=2)
    assert "missing.opml" in result.stderr
    assert "Flower" not in result.stdout
