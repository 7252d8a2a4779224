"""A whole podsync outside pytest, for benchmarks and fault runs."""

import os
import tempfile
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from podsync.ids import new_token
from tests.support.services import start_mongo, start_redis
from tests.support.system import System


@contextmanager
def rig(*, own_mongo=False, **settings):
    """A migrated System, with its servers as `mongo` (None if TEST_MONGO_URL lends one) and `redis`."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="podsync-")))
        lent = None if own_mongo else os.environ.get("TEST_MONGO_URL")
        mongo = None if lent else stack.enter_context(start_mongo(folder / "mongo"))
        redis = stack.enter_context(start_redis(folder / "redis"))
        url = f"{(lent or mongo.url).rstrip('/')}/rig_{new_token()[:12]}"
        system = stack.enter_context(closing(System(url, redis.database_url(0), folder)))
        system.mongo, system.redis = mongo, redis
        if lent:
            stack.callback(lambda: system.services.db.client.drop_database(system.services.db.name))
        yield system.configure(**settings).migrate()
