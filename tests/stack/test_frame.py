import json
import signal
import socket
import subprocess
import sys

import psutil
import pytest
from kombu.exceptions import OperationalError

from podsync import __version__
from podsync.management.failures import explain
from podsync.management.frame import COMMANDS
from tests.stack.support import PODSYNC, environment, podsync
from tests.support.feeds import items, rss
from tests.support.system import wait_for


@pytest.fixture
def closed_port():
    """Ours for the whole test, and refusing connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_help_lists_every_command_without_loading_any(tmp_path):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", *PODSYNC[1:], "help"], capture_output=True, text=True, check=True
    )
    listed = result.stdout.partition("Commands:")[2]
    assert all(f"\n  {path.stem} " in listed for path in COMMANDS.glob("[a-z]*.py"))
    assert not any(name in result.stderr for name in ("pydantic", "pymongo", "rich", "celery"))
    assert podsync("--version", cwd=tmp_path).stdout == f"podsync {__version__}\n"
    assert "--dry-run" in podsync("help", "migrate", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("arguments", "settings", "cause"),
    [
        (["migrat"], {}, "Did you mean 'migrate'"),
        (["check"], {"mongo_url": "mongodb://127.0.0.1/podsync"}, "PODSYNC_REDIS_URL must be set"),
        (["runbeat"], {"local_services": "false"}, "set PODSYNC_MONGO_URL"),
        (
            ["migrate"],
            {"mongo_url": "mongodb://me:hunter2@x@127.0.0.1/db", "redis_url": "redis://x"},
            "MONGO_URL",
        ),
        (["migrate"], {"mongo_url": "mongodb://me:hunter2/db", "redis_url": "redis://x"}, "MONGO_URL"),
        (
            ["check"],
            {"mongo_url": "mongodb://127.0.0.1:PORT/db", "redis_url": "redis://me:hunter2/0"},
            "REDIS_URL",
        ),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(arguments, settings, cause, tmp_path, closed_port):
    settings = {name: value.replace("PORT", str(closed_port)) for name, value in settings.items()}
    result = podsync(*arguments, cwd=tmp_path, **settings)
    assert result.returncode == 2
    assert cause in result.stderr.splitlines()[-1]
    assert "hunter2" not in result.stderr
    assert "Traceback" not in result.stderr


def test_services_that_are_down_get_a_line_each_and_no_password(tmp_path, closed_port):
    urls = {
        "mongo_url": f"mongodb://me:hunter2@127.0.0.1:{closed_port}/db?serverSelectionTimeoutMS=50",
        "redis_url": f"redis://:hunter2@127.0.0.1:{closed_port}",
    }
    result = podsync("migrate", cwd=tmp_path, **urls)
    [line] = result.stderr.splitlines()
    assert (result.returncode, "MongoDB is not reachable" in line, "hunter2" in line) == (1, True, False)

    result = podsync("check", "--json", cwd=tmp_path, api_token="hunter2", **urls)
    assert (result.returncode, "hunter2" in result.stdout) == (1, False)
    failed = [check["name"] for check in json.loads(result.stdout)["checks"] if not check["ok"]]
    assert failed == ["redis", "mongodb"]


def test_a_broker_error_is_explained_and_a_bug_is_not():
    failure = explain(OperationalError("lost redis://:hunter2@cache:6379/0\nagain"))
    assert failure == (
        1,
        "Redis did not take the job (PODSYNC_REDIS_URL): lost redis://***@cache:6379/0 again",
    )
    assert explain(KeyError("ours")) is None


def test_a_closed_pipe_is_quiet():
    with subprocess.Popen([*PODSYNC, "help"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_ctrl_c_is_quiet(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        urls = environment(mongo_url=f"mongodb://{address}/db", redis_url=f"redis://{address}")
        process = subprocess.Popen([*PODSYNC, "migrate"], cwd=tmp_path, env=urls, stderr=subprocess.PIPE)
        silent.settimeout(60)
        with silent.accept()[0]:
            process.send_signal(signal.SIGINT)
            assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_check_finds_a_bad_credentials_file_and_missing_indexes(unmigrated):
    (unmigrated.folder / "logins").write_text("{")
    report = unmigrated.json("check", credentials_file="logins", expect=1)
    problems = {check["name"]: check["message"] for check in report["checks"] if not check["ok"]}
    assert list(problems) == ["credentials", "format", "indexes"]
    assert "dedupe_key" in problems["indexes"]
    assert unmigrated.services.db.list_collection_names() == []


def test_worker_and_beat_run_as_themselves_beside_another_apps_celery(system, host, monkeypatch, closed_port):
    for name in ("tasks.py", "celeryconfig.py"):
        (system.folder / name).write_text("raise SystemExit('the wrong module')")
    monkeypatch.setenv("CELERY_BROKER_URL", f"redis://127.0.0.1:{closed_port}")
    podcast_id = system.add(host.feed(rss(items(2))))
    running = [system.worker("--concurrency", 2), system.beat(dispatch_seconds=1)]
    wait_for(lambda: len(system.episodes(podcast_id)) == 2)
    for process in running:
        assert psutil.Process(process.pid).cmdline()[1:4] == ["-P", "-m", "tasks"]
        process.terminate()
    assert [process.wait() for process in running] == [0, 0]
    assert {path.suffix for path in system.folder.iterdir()} == {".py", ".log"}
