from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.episodes.keys import own_key, shared_key
from podsync.store.documents import NOT_BLANK
from podsync.store.migrations.index_rules import plan_indexes
from podsync.store.migrations.key_rules import assign_keys

PARTIAL = "partialFilterExpression"
OURS = {"name": "newest", "key": {"podcast_id": 1, "publish_date": -1}}


def day(number):
    return datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)


def episodes(*rows):
    return [
        {"_id": number, "guid": guid, "enclosure_url": url, "publish_date": date}
        for number, (guid, url, date) in enumerate(rows)
    ]


def test_copies_point_at_the_lowest_id_and_a_shared_guid_goes_to_the_earliest():
    stored = episodes(
        ("g", "late.mp3", day(9)),
        (" g\n", "early.mp3", day(1)),
        ("g", "late.mp3", day(10)),
        ("  ", "bare.mp3", None),
        (None, "bare.mp3", "last Tuesday"),
        (7, None, day(2)),
        (7, None, day(3)),
        (None, None, day(4)),
    )
    assert dict(assign_keys(stored)) == {
        0: {"dedupe_key": shared_key("g", "late.mp3")},
        1: {"dedupe_key": "guid:g"},
        2: {"duplicate_of": 0},
        3: {"dedupe_key": own_key(None, "bare.mp3")},
        4: {"duplicate_of": 3},
        5: {"dedupe_key": "guid:7"},
        6: {"dedupe_key": shared_key("7", str(day(3)))},
    }


def test_the_holder_of_a_key_keeps_it():
    stored = episodes(("g", "a.mp3", day(1)), ("g", "b.mp3", day(2)), ("g", "b.mp3", day(2)))
    stored[2]["dedupe_key"] = "guid:g"
    assert dict(assign_keys(stored)) == {0: {"dedupe_key": shared_key("g", "a.mp3")}, 1: {"duplicate_of": 2}}


ROWS = st.tuples(
    st.sampled_from([None, "", "g", " g", "h"]),
    st.sampled_from(["a.mp3", "b.mp3", "c.mp3"]),
    st.sampled_from([None, day(1), day(2)]),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(ROWS, max_size=8), st.sets(st.integers(0, 7)))
def test_every_episode_is_settled_once_and_alike_wherever_a_run_stops(rows, written):
    whole = dict(assign_keys(episodes(*rows)))
    keys = [fields["dedupe_key"] for fields in whole.values() if "dedupe_key" in fields]
    assert len(whole) == len(rows)
    assert len(keys) == len(set(keys)) == len({((guid or "").strip(), url) for guid, url, _ in rows})

    halfway = [row | whole[row["_id"]] if row["_id"] in written else row for row in episodes(*rows)]
    rest = dict(assign_keys([row for row in reversed(halfway) if "duplicate_of" not in row]))
    assert rest == {number: fields for number, fields in whole.items() if number not in written}


@pytest.mark.parametrize(
    ("index", "dropped", "successor"),
    [
        ({"key": {"likes": 1}}, False, None),
        ({"key": {"slug": 1}, "unique": True, "sparse": True}, False, None),
        ({"key": {"created_at": 1}, "expireAfterSeconds": 5}, True, None),
        ({"key": OURS["key"]}, True, None),
        ({"key": OURS["key"], "unique": True}, True, None),
        ({"key": {"guid": 1}, "unique": True, "sparse": True}, True, {PARTIAL: {"guid": NOT_BLANK}}),
        ({"key": {"title": 1}, "unique": True}, True, {}),
        ({"key": {"slug": 1}, "unique": True}, True, {"unique": True, PARTIAL: {"slug": {"$exists": True}}}),
        ({"key": {"likes": 1}, "name": "newest"}, True, {}),
    ],
)
def test_what_becomes_of_an_index_of_the_app(index, dropped, successor):
    index = {"name": "theirs"} | index
    own_fields = {"podcast_id", "publish_date", "guid", "title", "created_at"}
    plan = plan_indexes([index], [OURS], own_fields, episodes=True)
    assert plan.drop_first + plan.drop_last == ([index] if dropped else [])
    renamed = {"name": f"{index['name']}_app", "key": index["key"]}
    assert plan.build == ([OURS] if successor is None else [OURS, renamed | successor])

    again = plan_indexes(plan.build + ([] if dropped else [index]), [OURS], own_fields, episodes=True)
    assert again.drop_first == again.build == again.drop_last == []
