import pytest
from bson import json_util

from podsync.store.migrations import FORMAT_VERSION
from tests.migrations.dump_feeds import DUMPS, PLACEHOLDER, SECOND, address, publish
from tests.support.feeds import item


def restore(db, text):
    collections = json_util.loads(text, json_options=json_util.JSONOptions(tz_aware=True))
    for name, collection in collections.items():
        db.command("createIndexes", name, indexes=collection["indexes"])
        if collection["documents"]:
            db[name].insert_many(collection["documents"])
    return {name: collection["documents"] for name, collection in collections.items()}


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_format_opens_whole_and_syncs(version, unmigrated, host):
    text = (DUMPS / f"format-{version}.json").read_text(encoding="utf-8")
    db = unmigrated.services.db
    dumped = restore(db, text.replace(PLACEHOLDER, address(host)))
    system = unmigrated.migrate()
    for name in dumped.keys() - {"podsync_migrations"}:
        for document in dumped[name]:
            assert document.items() <= db[name].find_one({"_id": document["_id"]}).items()
    assert len(system.json("list_podcasts")) == len(dumped["podcasts"]) == 3

    daily, _ = publish(host, SECOND | {"/daily": [item(5), *SECOND["/daily"]]})
    assert len(system.json("list_episodes", daily)) == 5
    system.sync()
    [new] = db.episodes.find({"_id": {"$nin": [episode["_id"] for episode in dumped["episodes"]]}})
    assert new["guid"] == item(5).guid
    assert db.episodes.count_documents({}) == len(dumped["episodes"]) + 1 == 10
    news = system.events(type={"$regex": "^episode"}, _id={"$gt": len(dumped["podcast_events"])})
    assert [(event["type"], event["episode_id"]) for event in news] == [("episode.added", new["_id"])]
