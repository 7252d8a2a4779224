"""`python -m podsync.stack.keeper DATA_DIR`: runs MongoDB and Redis for as long as any command uses them.

It inherits the keeper lock, and writes one line to its starter: empty when ready, else what went wrong.
"""

import json
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from podsync.errors import PodsyncError
from podsync.stack.files import locked, write_private
from podsync.stack.layout import Layout
from podsync.stack.mongo_server import MongoServer
from podsync.stack.redis_server import RedisServer


def keep(layout: Layout) -> None:
    finished = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with ExitStack() as running:
        mongo = running.enter_context(MongoServer(layout.folder / "mongo").launch())
        redis = running.enter_context(RedisServer(layout.folder / "redis").start())
        mongo.wait_until_ready()
        urls = {"mongo_url": mongo.database_url("podsync"), "redis_url": redis.url}
        write_private(layout.urls, json.dumps(urls))
        running.callback(layout.urls.unlink, missing_ok=True)
        _tell_starter("")
        threading.Thread(target=_outlast_users, args=(layout, finished), daemon=True).start()
        while not finished.wait(1):
            for server in (mongo, redis):
                if not server.running:
                    server.start()


def _outlast_users(layout: Layout, finished: threading.Event) -> None:
    """Keeps the lock until the process ends, so that no newcomer joins servers that are stopping."""
    with locked(layout.users_lock):
        finished.set()
        threading.Event().wait()


def _tell_starter(line: str) -> None:
    with suppress(BrokenPipeError):
        print(line, flush=True)


if __name__ == "__main__":
    try:
        keep(Layout(Path(sys.argv[1])))
    except (PodsyncError, OSError) as error:
        _tell_starter(str(error))
        sys.exit(1)
