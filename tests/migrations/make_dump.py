"""`python -m tests.migrations.make_dump` writes the dump of the current format, from real syncs."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from bson import json_util

from podsync.store.migrations import FORMAT_VERSION
from tests.migrations.dump_feeds import DUMPS, FIRST, PLACEHOLDER, SECOND, address, publish
from tests.support.hosts import Host
from tests.support.services import start_mongo, start_redis
from tests.support.system import System


def fill(system, host):
    favorite, *_ = system.migrate().add(*publish(host, FIRST), host.url("/missing"))
    system.run("favorite_podcast", favorite)
    system.sync()
    publish(host, SECOND)
    system.sync()


def dump(db):
    """Canonical Extended JSON, which keeps every type."""
    collections = {
        name: {"indexes": db[name].list_indexes().to_list(), "documents": db[name].find().to_list()}
        for name in sorted(db.list_collection_names())
    }
    return json_util.dumps(collections, json_options=json_util.CANONICAL_JSON_OPTIONS, indent=1) + "\n"


def main(folder):
    host = Host()
    with (
        start_mongo(folder / "mongo") as mongo,
        start_redis(folder / "redis") as redis,
        closing(System(mongo.database_url("podsync"), redis.url, folder)) as system,
    ):
        fill(system, host)
        text = dump(system.services.db).replace(address(host), PLACEHOLDER)
    host.stop()
    (DUMPS / f"format-{FORMAT_VERSION}.json").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
