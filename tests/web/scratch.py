"""A throwaway podsync, for the scripts that run outside pytest."""

import os
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from podsync.ids import new_token
from tests.support import spies  # noqa: F401 (it must be listening before any client is made)
from tests.support.services import start_mongo, start_redis
from tests.support.system import System


@contextmanager
def scratch_system():
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))
        mongo = os.environ.get("TEST_MONGO_URL") or running.enter_context(start_mongo(folder / "mongo")).url
        redis = running.enter_context(start_redis(folder / "redis"))
        name = f"scratch_{new_token()[:12]}"
        system = System(f"{mongo.rstrip('/')}/{name}", redis.database_url(0), folder)
        running.enter_context(closing(system))
        running.callback(lambda: system.services.db.client.drop_database(name))
        yield system.migrate()
