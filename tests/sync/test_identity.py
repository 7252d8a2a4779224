"""No episode is lost or doubled, and no id changes, whatever a feed does to its items."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256

import pytest

from tests.support.feeds import START, item, items, rss
from tests.support.shows import codes
from tests.support.spies import mongo_commands

HOUR = timedelta(hours=1)


def moved(entry):
    return entry.but(url=entry.url.replace("media.", "new-host."))


def test_keys(show):
    show.sync([item(1, guid="  spaced \n"), item(2, guid=None), item(3, guid=" ")])
    hashes = [sha256(item(number).url.encode()).hexdigest() for number in (2, 3)]
    assert show.column("dedupe_key") == ["guid:spaced", *(f"enclosure:{digest}" for digest in hashes)]


@pytest.mark.parametrize(
    "change",
    [
        pytest.param({"guid": "new"}, id="new GUID"),
        pytest.param({"guid": None}, id="GUID dropped"),
        pytest.param({"url": "https://media.example/2.mp3?updated=2"}, id="new URL"),
        pytest.param({"guid": "new", "url": "https://other.example/x.mp3"}, id="same time and title"),
        pytest.param(
            {
                "url": "https://media.example/fixed.mp3",
                "length": 5,
                "title": "Episode 2 (fixed)",
                "date": item(9).date,
            },
            id="uploaded again later",
        ),
        pytest.param(
            {
                "url": "https://media.example/fixed.mp3",
                "length": 5,
                "title": "Other",
                "date": item(2).date + HOUR,
            },
            id="replaced the same day",
        ),
        pytest.param({"guid": "new", "title": "Retitled"}, id="same time and URL"),
        pytest.param(
            {"guid": "new", "title": "Retitled", "url": item(2).url + "?token=2"},
            id="same time, file and length",
        ),
        pytest.param({"guid": "new", "date": START + timedelta(days=40)}, id="redated"),
    ],
)
def test_a_changed_item_keeps_its_episode(show, change):
    show.sync(items(1, 4))
    before = show.ids
    changed = item(2, **change)
    show.sync([item(3), changed, item(1)])

    assert sorted(show.ids) == sorted(before)
    episode = next(episode for episode in show.episodes if episode["_id"] == before[1])
    assert (episode["guid"], episode["enclosure_url"], episode["missed_at"]) == (
        changed.guid,
        changed.url,
        None,
    )
    assert episode["dedupe_key"].startswith(f"guid:{changed.guid}" if changed.guid else "enclosure:")
    assert show.events == [("episode.updated", changed.title)]


@pytest.mark.parametrize(
    "migrate",
    [
        pytest.param(lambda entry: moved(entry), id="URLs"),
        pytest.param(lambda entry: moved(entry).but(guid=entry.guid and f"new-{entry.guid}"), id="both"),
        pytest.param(
            lambda entry: moved(entry).but(guid=f"new-{entry.title}", date=entry.date + 5 * HOUR),
            id="time zone",
        ),
    ],
)
@pytest.mark.parametrize("guids", [True, False])
def test_a_host_migration_keeps_every_id_and_announces_only_the_new(show, migrate, guids):
    listed = [entry if guids else entry.but(guid=None) for entry in items(1, 6)]
    show.sync(listed)
    before = show.ids
    show.sync([item(6), *map(migrate, listed)])

    assert show.ids[:-1] == before
    assert all("new-host" in url for url in show.column("enclosure_url")[:-1])
    assert show.events == [("episode.added", "Episode 6")]


def test_twins_stay_two_episodes_even_through_a_migration(show):
    twins = [item(1), item(2, title="Episode 1", date=item(1).date)]
    show.sync(twins[:1])
    show.sync(twins)
    before = show.ids
    show.sync([moved(twin).but(guid=f"new-{twin.guid}") for twin in reversed(twins)])
    assert len(before) == 2
    assert show.ids == before


def test_files_that_only_a_query_names_stay_apart(show):
    first = item(1, url="https://media.example/get?id=1")
    show.sync([first])
    show.sync([item(2, url="https://media.example/get?id=2", date=first.date)])
    assert len(show.ids) == 2


def test_the_next_bulletin_of_the_same_title_is_another_episode(show):
    show.sync([item(1, title="News")])
    show.sync([item(2, title="News", date=item(1).date + 3 * HOUR)])
    assert show.column("guid") == ["guid-1", "guid-2"]


def test_a_rerun_of_a_listed_file_is_another_episode(show):
    show.sync([item(1)])
    show.sync([item(1, guid="rerun", date=item(9).date), item(1)])
    assert show.column("guid") == ["guid-1", "rerun"]


@pytest.mark.parametrize("guid", ["same", None])
def test_an_item_listed_twice_is_one_episode_and_always_the_same_one(show, guid):
    copies = [item(1, guid=guid), item(1, guid=guid, date=item(5).date)]
    show.sync(copies)
    before = show.episodes
    show.sync(copies[::-1], force=True)
    assert len(before) == 1
    assert show.episodes == before


def test_a_copy_that_leaves_does_not_take_its_episode_along(show):
    show.sync([item(1), item(1, date=item(5).date), item(2)])
    show.sync([item(1, date=item(5).date), item(2)])
    assert show.column("missed_at") == [None, None]
    assert show.column("publish_date") == [item(2).date, item(5).date]


def test_items_that_share_a_guid_are_all_kept_under_stable_keys(show):
    shared = [item(number, guid="same") for number in (3, 2, 1)]
    show.sync(shared[1:2])
    show.sync(shared)
    keys, ids = show.column("dedupe_key"), show.ids
    assert keys[1] == "guid:same"
    assert len(set(keys)) == 3

    show.sync(shared[::-1], force=True)
    assert (show.column("dedupe_key"), show.ids) == (keys, ids)
    show.sync(list(map(moved, shared)))
    assert show.ids == ids
    show.sync([item(4, guid="same"), moved(shared[0])])
    assert show.ids[:3] == ids
    assert show.column("title") == [f"Episode {number}" for number in range(1, 5)]


def test_a_guid_that_is_used_again_for_a_wholly_other_episode_loses_nothing(show):
    show.sync([item(1, guid="latest")])
    show.sync([item(2, guid="latest")])
    show.sync([item(2, guid="latest", title="Fixed", url="https://media.example/fixed.mp3", length=5)])
    assert show.column("title") == ["Episode 1", "Fixed"]


def test_an_episode_that_ages_out_is_retained_and_one_taken_down_is_gone(show):
    show.sync([*items(1, 6), item(9, date=None)])
    show.sync([item(5), item(4), item(2)])
    states = [(episode["guid"], bool(episode["missed_at"]), episode["gone"]) for episode in show.episodes]
    assert [state for state in states if state[1]] == [
        ("guid-9", True, True),
        ("guid-1", True, False),
        ("guid-3", True, True),
    ]
    assert sorted(show.events) == [("episode.gone", "Episode 3"), ("episode.gone", "Episode 9")]

    show.sync([*items(1, 6), item(9, date=None)])
    assert not any(show.column("missed_at") + show.column("gone"))
    assert "episode.added" not in dict(show.events)


@pytest.mark.parametrize(
    "pinned",
    [item(9, extra="<itunes:episodeType>trailer</itunes:episodeType>"), item(-400)],
    ids=["trailer", "lone"],
)
def test_a_pinned_item_does_not_make_aged_out_episodes_gone(show, pinned):
    show.sync([*items(10, 15), pinned])
    show.sync([*items(11, 16), pinned])
    assert sum(map(bool, show.column("missed_at"))) == 1
    assert not any(show.column("gone"))


def test_a_raised_cap_reveals_old_episodes_in_silence(show):
    show.sync(items(5, 8))
    show.sync(items(1, 9))
    assert len(show.episodes) == 8
    assert show.events == [("episode.added", "Episode 8")]


def test_the_first_episode_of_a_feed_that_began_empty_is_announced(show):
    assert show.sync([]).failed == 0
    show.sync([item(1)])
    assert show.events == [("episode.added", "Episode 1")]


def test_future_dates_are_stored_but_decide_nothing(show):
    soon = datetime.now(UTC).replace(microsecond=0) + timedelta(days=60)
    ahead = [item(number, date=soon + timedelta(days=number)) for number in range(4)]
    show.sync(ahead[:3])
    show.sync(ahead[1:])
    assert show.column("publish_date") == [entry.date for entry in ahead]
    assert not any(show.column("gone"))
    assert show.podcast.get("latest_episode_publish_date") is None


def test_an_emptied_feed_is_a_failure_that_changes_nothing(show):
    show.sync(items(1, 4))
    before = show.episodes
    assert codes(show.sync([], title="Parked")) == ["empty_feed"]
    assert (show.episodes, show.podcast["title"]) == (before, "A show")


def test_a_cut_off_feed_adds_but_removes_nothing_and_stores_no_validators(show):
    show.sync(items(1, 5))
    etag = show.podcast["episode_sync_etag"]
    body = rss(items(1, 6))
    show.sync(body[: body.index(b"guid-3") + 3])
    assert show.column("missed_at") == [None] * 5
    assert show.podcast["episode_sync_etag"] == etag

    show.sync(items(1, 5))
    assert show.column("gone") == [False] * 4 + [True]


def test_a_rename_in_a_cut_off_feed_waits_for_the_whole_one(show):
    show.sync(items(1, 5))
    before = show.ids
    body = rss([entry.but(guid=f"new-{entry.guid}") for entry in items(1, 5)])
    show.sync(body[: body.index(b"guid-2")])
    assert show.ids == before
    show.sync(body)
    assert (show.ids, show.column("guid")[0]) == (before, "new-guid-1")


def test_items_without_media_are_skipped_and_reported(show):
    body = rss(items(1, 3)).replace(b"<item>", b"<item><title>Soon</title></item><item>", 1)
    summary = show.sync(body)
    assert len(show.episodes) == 2
    assert (summary.failed, len(summary.report)) == (0, 1)


def test_the_apps_own_fields_stay_and_a_dropped_tag_is_cleared(show, system):
    show.sync([item(1, extra="<itunes:duration>90</itunes:duration><itunes:season>2</itunes:season>")])
    system.services.episodes.update_many({}, {"$set": {"plays": 7}})
    system.update(show.id, rating=5)
    show.sync([item(1)], title="Renamed")
    (episode,) = show.episodes
    assert (episode["plays"], episode["duration_seconds"], episode.get("season_number")) == (7, None, None)
    assert (show.podcast["rating"], show.podcast["title"]) == (5, "Renamed")


def test_slim_mode_erases_nothing_and_turning_it_off_fills_in(show, system):
    listed = [entry.but(extra=f"<description>Notes {entry.guid}</description>") for entry in items(1, 3)]
    show.sync(listed[1:])
    system.configure(slim=True)
    show.sync(listed)
    assert show.column("description") == ["Notes guid-1", None]

    system.configure(slim=False)
    with mongo_commands() as commands:
        show.sync()
    assert show.column("description") == ["Notes guid-1", "Notes guid-2"]
    assert len(commands.writes("episodes")) == 1
    assert show.events == [("episode.added", "Episode 2")]


def test_a_stream_that_goes_live_is_announced_once(show):
    def live(status):
        start = "2024-02-01T10:00:00Z"
        return f'<podcast:liveItem status="{status}" start="{start}"><title>On air</title></podcast:liveItem>'

    show.sync(items(1, 2), channel=live("pending"))
    show.sync(items(1, 2), channel=live("live"))
    show.sync(items(1, 2), channel=live("live"), title="Retitled")
    assert show.events == [("podcast.live", "On air")]
