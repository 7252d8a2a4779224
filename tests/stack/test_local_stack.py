import json
import stat
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pymongo
import pytest
import redis

from podsync.errors import PodsyncError, UsageError
from podsync.settings import Settings
from podsync.stack import programs, service_urls, with_service_urls
from podsync.stack.redis_server import RedisServer
from tests.stack.support import PODSYNC, environment, processes_in
from tests.support.system import Process, wait_for

USER = """
import json, sys
from podsync.settings import load_settings
from podsync.stack import service_urls
with service_urls(load_settings()) as settings:
    print(json.dumps([settings.mongo_url, settings.redis_url]), flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def join(tmp_path):
    """Starts a process that uses the local stack until its input ends."""
    with ExitStack() as users:
        yield lambda: users.enter_context(
            subprocess.Popen(
                [sys.executable, "-c", USER],
                cwd=tmp_path,
                env=environment(data_dir=tmp_path / "data"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
            )
        )


def broker_of_plain_celery(folder):
    command = [sys.executable, "-c", "import celeryconfig; print(celeryconfig.broker_url)"]
    return subprocess.check_output(command, cwd=folder, env=environment(data_dir=folder / "data"), text=True)


def assert_closed_to_other_users(folder, mongo_url, redis_url):
    mongo, broker = urlsplit(mongo_url), urlsplit(redis_url)
    with pymongo.MongoClient(mongo.hostname, mongo.port) as stranger:
        with pytest.raises(pymongo.errors.OperationFailure):
            stranger.podsync.notes.find_one()
        with pytest.raises(pymongo.errors.OperationFailure):
            stranger.admin.command("createUser", "other", pwd="other", roles=["root"])
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(broker.hostname, broker.port, retry=None).ping()
    for process in processes_in(folder):
        assert not any(url.password in " ".join(process.cmdline()) for url in (mongo, broker))
        assert {socket.laddr.ip for socket in process.net_connections()} <= {"127.0.0.1"}
    for path in [folder / "data", *(folder / "data").rglob("*")]:
        assert stat.S_IMODE(path.lstat().st_mode) & 0o077 == 0, path


def test_commands_share_one_private_stack_that_ends_with_its_last_user_and_keeps_its_data(tmp_path, join):
    users = [join(), join()]
    urls = [json.loads(user.stdout.readline()) for user in users]
    assert urls[0] == urls[1]
    mongo_url, redis_url = urls[0]
    assert_closed_to_other_users(tmp_path, mongo_url, redis_url)

    starter = next(user for user in users if psutil.Process(user.pid).children())
    users.remove(starter)
    starter.kill()
    starter.wait()
    [broker] = processes_in(tmp_path / "data/services/redis")
    broker.kill()
    wait_for(lambda: processes_in(tmp_path / "data/services/redis") not in ([], [broker]))
    with pymongo.MongoClient(mongo_url) as client:
        client.get_database().notes.insert_one({"_id": "kept"})

    settings = environment(data_dir=tmp_path / "data")
    worker = Process([*PODSYNC, "runworker"], tmp_path / "log", cwd=tmp_path, env=settings)
    try:
        worker.wait_for_output(" ready.")
        users[0].communicate()
        assert len(processes_in(tmp_path / "data")) == 2
    finally:
        worker.terminate()
    assert worker.wait() == 0
    assert processes_in(tmp_path / "data") == []

    later = join()
    mongo_url, redis_url = json.loads(later.stdout.readline())
    with pymongo.MongoClient(mongo_url) as client:
        assert client.get_database().notes.find_one() == {"_id": "kept"}
    assert broker_of_plain_celery(tmp_path).strip() == redis_url
    later.kill()
    wait_for(lambda: not processes_in(tmp_path))
    with pytest.raises(UsageError, match="podsync up"):
        with_service_urls(Settings(data_dir=tmp_path / "data"))


def test_servers_end_with_a_killed_keeper(tmp_path, join):
    user = join()
    wait_for(lambda: len(processes_in(tmp_path / "data")) == 2)
    [keeper] = psutil.Process(user.pid).children()
    keeper.kill()
    wait_for(lambda: not processes_in(tmp_path / "data"))


def test_given_urls_are_used_as_they_are(tmp_path):
    settings = Settings(
        mongo_url="mongodb://db/podsync", redis_url="redis://cache", data_dir=tmp_path / "data"
    )
    assert with_service_urls(settings) is settings
    assert not settings.data_dir.exists()


def test_local_services_can_be_forbidden(tmp_path):
    settings = Settings(local_services=False, data_dir=tmp_path)
    with pytest.raises(UsageError, match="PODSYNC_MONGO_URL"), service_urls(settings):
        pass


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    settings = Settings(data_dir=tmp_path / "file/data")
    with pytest.raises(UsageError, match="PODSYNC_DATA_DIR"), service_urls(settings):
        pass


def test_a_server_that_cannot_start_names_its_log(tmp_path):
    with pytest.raises(PodsyncError, match=str(tmp_path / "log")):
        RedisServer(tmp_path, databases=-1).start()
    assert "databases" in (tmp_path / "log").read_text()


def test_a_program_on_the_path_wins(tmp_path, monkeypatch):
    (tmp_path / "mongod").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert programs.command_for("mongod") == [str(tmp_path / "mongod")]
