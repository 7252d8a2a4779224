from concurrent.futures import ThreadPoolExecutor

import pytest
from bson import ObjectId

from podsync.episodes.keys import own_key, shared_key
from podsync.errors import PodsyncError
from podsync.monitoring.status import read_status
from podsync.store.documents import NOT_BLANK
from podsync.store.migrations import FORMAT_VERSION, episode_keys, migrate, require_migrated
from tests.support.feeds import item, items, rss
from tests.support.spies import examined, mongo_commands

SHARING = item(20, guid="guid-1")
BARE = item(21, guid=None)
LISTED = [BARE, SHARING, *items(5)]
READS = {"find", "aggregate", "listIndexes", "getMore"}


class PowerCutError(Exception):
    pass


def as_stored(podcast_id, entry):
    fields = {"title": entry.title, "publish_date": entry.date, "enclosure_url": entry.url, "plays": 3}
    guid = {"guid": entry.guid} if entry.guid else {}
    return {"_id": ObjectId(), "podcast_id": podcast_id, **guid, **fields}


def fill_as_an_app(services, feed_url="https://feeds.example/show"):
    """The unique GUID index lets through copies that have no GUID, or a padded one."""
    podcast_id = services.podcasts.insert_one({"feed_url": feed_url, "slug": "show"}).inserted_id
    stored = [*items(5), BARE, SHARING.but(guid="guid-1 "), item(3, guid=" guid-3")]
    stored = [as_stored(podcast_id, entry) for entry in [*stored, BARE.but(guid=" ")]]
    services.episodes.insert_many(stored)
    services.episodes.create_index("cached_at", expireAfterSeconds=86400)
    services.episodes.create_index("guid", unique=True, name="guid")
    services.episodes.create_index("plays", name="newest")
    services.podcasts.create_index("slug", unique=True)
    return podcast_id, stored


def contents(services):
    db = services.db
    return {
        name: (db[name].find().to_list(), db[name].index_information()) for name in db.list_collection_names()
    }


def assert_adopted(services, stored):
    added = [{"dedupe_key": f"guid:guid-{number}"} for number in (4, 3, 2, 1, 0)]
    added += [{"dedupe_key": own_key(None, BARE.url)}, {"dedupe_key": shared_key("guid-1", SHARING.url)}]
    added += [{"duplicate_of": stored[1]["_id"]}, {"duplicate_of": stored[5]["_id"]}]
    expected = [episode | fields for episode, fields in zip(stored, added, strict=True)]
    assert services.episodes.find(sort=[("_id", 1)]).to_list() == expected

    indexes = services.episodes.index_information()
    assert [name for name, index in indexes.items() if index.get("unique")] == ["dedupe_key"]
    assert not any("expireAfterSeconds" in index for index in indexes.values())
    assert indexes["guid_app"]["partialFilterExpression"] == {"guid": NOT_BLANK}
    assert indexes["guid"]["key"] == [("podcast_id", 1), ("guid", 1)]
    assert indexes["newest_app"]["key"] == [("plays", 1)]
    require_migrated(services)
    assert migrate(services) == []


def test_an_apps_database_is_adopted_and_its_first_sync_doubles_and_announces_nothing(unmigrated, host):
    services = unmigrated.services
    podcast_id, stored = fill_as_an_app(services, host.feed(rss([*LISTED, item(-30)])))
    before = contents(services)
    assert "podsync migrate" in unmigrated.run("list_podcasts", expect=1).stderr

    plan = unmigrated.run("migrate", "--dry-run").stdout.splitlines()
    assert plan[0] == "Drop the TTL index cached_at_1 on episodes"
    assert "dedupe_key (episodes: 7) and mark surplus copies with duplicate_of (episodes: 2)" in plan[-3]
    assert contents(services) == before

    assert unmigrated.json("migrate")["steps"] == plan[:-1]
    assert [entry["step"] for entry in services.db.podsync_migrations.find_one()["history"]] == plan[:-1]
    assert_adopted(services, stored)

    unmigrated.sync()
    assert unmigrated.podcast(podcast_id)["episode_sync_status"] == "ok"
    oldest, *known = unmigrated.episodes(podcast_id)
    assert oldest["guid"] == item(-30).guid
    assert {episode["_id"] for episode in known} == {episode["_id"] for episode in stored}
    assert all(episode["plays"] == 3 and not episode.get("missed_at") for episode in known)
    assert unmigrated.events() == []
    unmigrated.add("https://feeds.example/without-slug", "https://feeds.example/also-without")
    assert services.podcasts.count_documents({}) == 3


def test_a_run_that_is_cut_off_at_every_write_still_gets_there(unmigrated, monkeypatch):
    services = unmigrated.services
    _, stored = fill_as_an_app(services)
    monkeypatch.setattr(episode_keys, "WRITES_PER_BATCH", 4)

    def cut_off(write):
        def write_then_stop(*arguments, **options):
            write(*arguments, **options)
            raise PowerCutError

        return write_then_stop

    with monkeypatch.context() as patch:
        for name in ("drop_index", "bulk_write"):
            patch.setattr(type(services.episodes), name, cut_off(getattr(type(services.episodes), name)))
        patch.setattr(type(services.db), "command", cut_off(type(services.db).command))
        for _ in range(40):
            with pytest.raises(PodsyncError, match="not migrated"):
                require_migrated(services)
            try:
                migrate(services)
                break
            except PowerCutError:
                pass
    assert_adopted(services, stored)


def test_three_runs_at_once_do_what_one_does(unmigrated):
    services = unmigrated.services
    _, stored = fill_as_an_app(services)
    for episode in stored[1], stored[7]:
        services.episodes.update_one({"_id": episode["_id"]}, {"$set": {"dedupe_key": "guid:guid-3"}})
    with ThreadPoolExecutor() as pool:
        list(pool.map(migrate, [services] * 3))
    assert_adopted(services, stored)


def test_a_later_run_reads_only_the_podcasts_with_work_left(system):
    services = system.services
    done = [{"podcast_id": number % 10, "dedupe_key": f"guid:{number}"} for number in range(500)]
    services.episodes.insert_many([*done, *(as_stored("late", entry) for entry in items(3))])
    with mongo_commands() as planning:
        assert len(migrate(services, dry_run=True)) == 1
    assert {name for name, _ in planning} <= READS
    reads = [command for name, command in planning if name != "listIndexes" and command[name] == "episodes"]
    assert 0 < sum(examined(services.db, command)[1] for command in reads) <= 6

    with mongo_commands() as run:
        migrate(services)
    assert len(run.writes("episodes")) == 3
    with mongo_commands() as repeat:
        assert migrate(services) == []
    assert {name for name, _ in repeat} <= READS
    with mongo_commands() as check:
        require_migrated(services)
    assert len(check) == 1


def test_a_newer_format_is_refused_untouched(unmigrated):
    services = unmigrated.services
    services.db.podsync_migrations.insert_one({"_id": "format", "version": FORMAT_VERSION + 1})
    for action in (require_migrated, migrate):
        with pytest.raises(PodsyncError, match="Upgrade podsync"):
            action(services)
    assert services.db.list_collection_names() == ["podsync_migrations"]


def test_an_apps_text_index_and_text_dates_stop_nothing(unmigrated, host):
    podcasts = unmigrated.services.podcasts
    url = host.feed(rss(items(2), title="Rádio", channel="<language>pt-BR</language>"))
    podcasts.insert_one({"feed_url": url, "created_at": "2020-01-01"})
    podcasts.create_index([("title", "text")], weights={"title": 3})
    unmigrated.migrate()
    assert migrate(unmigrated.services) == []
    assert read_status(unmigrated.services)["counts"]["total"] == 1
    assert unmigrated.sync().changed == 1
    assert podcasts.count_documents({"$text": {"$search": "rádio"}}) == 1


def test_podcast_ids_that_are_stored_as_text_are_refused(unmigrated):
    podcast_id = unmigrated.services.podcasts.insert_one({}).inserted_id
    unmigrated.services.episodes.insert_one(as_stored(str(podcast_id), item(1)))
    before = contents(unmigrated.services)
    with pytest.raises(PodsyncError, match="as text"):
        unmigrated.migrate()
    assert contents(unmigrated.services) == before
