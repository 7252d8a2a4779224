import re
import shutil
import socket
import subprocess
from contextlib import closing

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from podsync import jobs
from podsync.monitoring.alerts import HOLD_TICKS
from podsync.monitoring.metrics import render
from podsync.monitoring.sampler import sample_health
from podsync.services import Services
from tests.monitoring.support import checked, failing, favorite, insert
from tests.support.system import ROOT

RULES = ROOT / "docker/prometheus/alerts.yml"
needs_promtool = pytest.mark.skipif(not shutil.which("promtool"), reason="promtool is not installed")


def scrape(system):
    families = text_string_to_metric_families(render(system.services).decode())
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def rules():
    return yaml.safe_load(RULES.read_text())["groups"][0]["rules"]


@pytest.fixture
def refusing_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


def test_metrics_add_up_every_process(system):
    insert(system, checked(), favorite(2000), failing('odd"\ncode'))
    system.services.jobs.send([jobs.Job(jobs.SYNC)])
    for amount in (2, 3):
        with closing(Services(system.services.settings)) as worker:
            worker.counters.add("syncs:changed", amount)
            worker.counters.add("unlisted:thing")
    found = scrape(system)
    assert found["podsync_syncs_total", "changed"] == 5
    assert found["podsync_unlisted_total", "thing"] == 2
    assert found["podsync_late_checks_total", "favorite"] == 0
    assert (found["podsync_coverage_ratio",], found["podsync_late_favorites",]) == (0.5, 1)
    assert found["podsync_failing_podcasts", 'odd"\ncode'] == 1
    assert found["podsync_queue_length", "feeds"] == 1 and found["podsync_queue_age_seconds", "feeds"] > 0


def test_without_redis_no_queue_looks_empty(system, refusing_port):
    found = scrape(system.configure(redis_url=f"redis://127.0.0.1:{refusing_port}"))
    assert (found["podsync_service_up", "redis"], found["podsync_service_up", "mongodb"]) == (0, 1)
    assert not any(name.startswith(("podsync_queue_length", "podsync_syncs")) for name, *_ in found)


def test_without_mongodb_the_queues_are_still_reported(system, refusing_port):
    url = f"mongodb://127.0.0.1:{refusing_port}/none?serverSelectionTimeoutMS=50"
    found = scrape(system.configure(mongo_url=url))
    assert (found["podsync_service_up", "mongodb"], found["podsync_queue_length", "feeds"]) == (0, 0)


def test_rules_use_real_metrics_and_all_is_documented(system):
    insert(system, checked(), failing())
    sample_health(system.services)
    exported = {name for name, *_ in scrape(system)}
    runbook, manual = ((ROOT / "docs" / name).read_text() for name in ("runbook.md", "monitoring.md"))
    for rule in rules():
        assert set(re.findall(r"podsync_\w+", rule["expr"])) <= exported
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{rule['alert'].lower()}"
        assert f"\n## {rule['alert']}\n" in runbook
    assert [name for name in [*exported, *HOLD_TICKS] if f"`{name}`" not in manual] == []


@needs_promtool
def test_promtool_accepts_the_metrics(system):
    insert(system, checked(), failing())
    done = subprocess.run(
        ["promtool", "check", "metrics"], input=render(system.services), capture_output=True
    )
    assert done.returncode == 0, done.stderr


@needs_promtool
def test_every_rule_fires_and_stays_quiet_under_promtool():
    tests = RULES.with_name("alerts_test.yml")
    done = subprocess.run(["promtool", "test", "rules", tests], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cases = [case for test in yaml.safe_load(tests.read_text())["tests"] for case in test["alert_rule_test"]]
    covered = {(case["alertname"], "exp_alerts" in case) for case in cases}
    assert covered == {(rule["alert"], fires) for rule in rules() for fires in (True, False)}
