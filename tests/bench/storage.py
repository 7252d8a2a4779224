"""What the real feeds take in MongoDB, whole and slim."""

from tests.bench.meter import table
from tests.bench.parsers import inputs
from tests.bench.sync import Feeds
from tests.support.hosts import Host
from tests.support.rig import rig

CHECKS = 10  # a podcast keeps as many runs


def measure(slim, feeds):
    with rig(slim=slim) as system:
        system.add(*feeds.urls)
        for _ in range(CHECKS):
            assert system.json("sync_podcasts", "--all")["failed"] == 0
        db = system.services.db
        db.client.admin.command("fsync")
        for name in ("podcasts", "episodes"):
            (found,) = db[name].aggregate([{"$collStats": {"storageStats": {}}}])
            stats = found["storageStats"]
            sizes = stats["size"], stats["storageSize"] - stats["freeStorageSize"], stats["totalIndexSize"]
            count = stats["count"]
            yield "slim" if slim else "whole", name, f"{count:,}", *(f"{size // count:,}" for size in sizes)


def main():
    groups = inputs(held_out=True)
    bodies = [body for name in groups if name.startswith("real") for body in groups[name]]
    feeds = Feeds([Host()], bodies or groups["generated, 100 items"], copies=4)
    feeds.serve(etag=True)
    rows = (row for slim in (False, True) for row in measure(slim, feeds))
    table(["Mode", "Collection", "Documents", "BSON bytes each", "On disk", "Indexes"], rows)


if __name__ == "__main__":
    main()
