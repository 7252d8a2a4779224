"""podsync as a test drives it: in this process, as commands, and as real workers."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

from podsync.catalogue.adding import add_podcasts
from podsync.services import Services
from podsync.settings import PREFIX, load_settings, variable
from podsync.store.migrations import migrate
from podsync.sync.round import Round
from podsync.sync.selection import select
from podsync.sync.summary import Summary
from podsync.sync.syncer import Syncer

ROOT = Path(__file__).parents[2]
NOWHERE = "http://127.0.0.1:9"
DEFAULTS = {
    "allowed_networks": "127.0.0.0/8",
    "feeds_per_minute": 600_000,
    "retry_base_seconds": 0.01,
    "podcast_index_url": NOWHERE,
    "podping_nodes": NOWHERE,
}
COMPRESSED_CLOCK = {
    "dispatch_seconds": 1,
    "lease_seconds": 6,
    "interval_seconds": 4,
    "favorite_interval_seconds": 3,
}


def wait_for(condition, seconds=45, what=None):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what or 'a condition'}"
        time.sleep(0.05)
    return value


def freeze(child):
    """Waits until all its threads have stopped: on a busy machine, some run on after the signal."""
    os.kill(child.pid, signal.SIGSTOP)
    state = os.waitid(os.P_PID, child.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
    assert state.si_code == os.CLD_STOPPED, "it has ended"


@contextmanager
def frozen(child):
    freeze(child)
    try:
        yield
    finally:
        os.kill(child.pid, signal.SIGCONT)


class Process(subprocess.Popen):
    def __init__(self, args, log, **options):
        self.log = log
        with log.open("wb") as file:
            super().__init__(args, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options)

    @property
    def output(self):
        return self.log.read_text()

    def wait_for_output(self, text):
        wait_for(lambda: text in self.output or self.poll() is not None, what=repr(text))
        assert text in self.output, self.output
        return self

    def freeze(self):
        freeze(self)

    def resume(self):
        self.send_signal(signal.SIGCONT)


class System:
    def __init__(self, mongo_url, redis_url, folder):
        self.folder = folder
        self.processes = []
        self.variables = {}  # for the environment of processes, beside the settings
        self.overrides = DEFAULTS | {
            "mongo_url": mongo_url,
            "redis_url": redis_url,
            "data_dir": folder / "data",
        }

    def configure(self, **settings):
        """Applies to `services` and to processes started from now on. None means the default."""
        self._disconnect()
        self.overrides |= settings
        return self

    def environment(self, **settings):
        ours = {
            variable(name): str(value)
            for name, value in (self.overrides | settings).items()
            if value is not None
        }
        return (
            {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
            | self.variables
            | ours
        )

    @cached_property
    def services(self):
        return Services(load_settings(self.environment(), self.folder / ".env"))

    @cached_property
    def syncer(self):
        return Syncer(self.services)

    def migrate(self):
        migrate(self.services)
        return self

    def add(self, *urls, **fields):
        """Returns the id, or the ids if there are several URLs. `fields` are set on each podcast."""
        ids = [
            added.id
            for batch in add_podcasts(self.services, [(url, None) for url in urls])
            for added in batch
        ]
        if fields:
            self.services.podcasts.update_many({"_id": {"$in": ids}}, {"$set": fields})
        return ids[0] if len(urls) == 1 else ids

    def sync(self, *ids, force=False):
        """As `sync_podcasts`, in this process: the podcasts named, or else all."""
        summary = Summary()
        podcasts = select(self.services, list(map(str, ids)), everything=not ids)
        summary.note_stopped(Round(self.syncer, summary.add, due_only=False, force=force).run(podcasts, 10))
        return summary

    def podcast(self, podcast_id):
        return self.services.podcasts.find_one({"_id": podcast_id})

    def update(self, podcast_id, **fields):
        self.services.podcasts.update_one({"_id": podcast_id}, {"$set": fields})

    def episodes(self, podcast_id):
        """Oldest first."""
        order = [("publish_date", 1), ("enclosure_url", 1)]
        return self.services.episodes.find({"podcast_id": podcast_id}, sort=order).to_list()

    def events(self, **query):
        return self.services.events.find(query, sort=[("_id", 1)]).to_list()

    def run(self, *args, input=None, expect=0, **settings):
        """Runs a command to its end."""
        done = subprocess.run(
            _command(args),
            env=self.environment(**settings),
            cwd=self.folder,
            input=input or "",
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == expect, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def spawn(self, *args, **settings):
        """Starts a command, which is killed when the test ends."""
        log = self.folder / f"{len(self.processes)}-{args[0]}.log"
        self.processes.append(Process(_command(args), log, env=self.environment(**settings), cwd=self.folder))
        return self.processes[-1]

    def workers(self, count, *args, **settings):
        started = [self.spawn("runworker", *args, **settings) for _ in range(count)]
        return [worker.wait_for_output(" ready.") for worker in started]

    def worker(self, *args, **settings):
        return self.workers(1, *args, **settings)[0]

    def beat(self, **settings):
        return self.spawn("runbeat", **settings)

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self._disconnect()

    def _disconnect(self):
        for name in ("syncer", "services"):
            if name in vars(self):
                with closing(vars(self).pop(name)):
                    pass


def _command(args):
    return [sys.executable, str(ROOT / "manage.py"), *map(str, args)]
