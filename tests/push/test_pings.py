"""Reading pings and damping floods, without services."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podsync.clock import EPOCH
from podsync.push.podping.damper import Damper
from podsync.push.podping.pings import Block, pings_in
from tests.support.hive import TRUSTED, operation, ping

URL = "https://show.example/feed"
JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=8) | st.sampled_from([URL, TRUSTED, "live", "podping"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["iris", "urls", "url", "reason", "medium"]), inner)
    ),
    max_leaves=8,
)


def read(*operations):
    return [(one.url, one.reason, one.medium) for one in pings_in(Block(1, EPOCH, operations), {TRUSTED})]


@pytest.mark.parametrize(
    ("sent", "reason", "medium"),
    [
        (ping(URL, reason="liveEnd", medium="musicL"), "liveEnd", "musicL"),
        (operation({"version": "1.0", "medium": "video", "reason": "live", "iris": [URL]}), "live", "video"),
        (operation({"iris": [URL]}, "pp_music_live"), "live", "music"),
        (
            operation({"version": "0.3", "urls": [URL], "reason": "feed_update"}, "podping"),
            "update",
            "podcast",
        ),
        (
            operation({"version": "0.2", "num_urls": 1, "urls": [URL], "reason": 1}, "podping"),
            "update",
            "podcast",
        ),
        (operation({"url": URL}, "podping"), "update", "podcast"),
        ({"type": "custom_json_operation", "value": ping(URL)[1]}, "update", "podcast"),
    ],
)
def test_every_payload_version(sent, reason, medium):
    assert read(sent) == [(URL, reason, medium)]


@pytest.mark.parametrize(
    "name", ["pp_startup", "podping-startup", "pplt_podcast_update", "podping-livetest", "x"]
)
def test_diagnostics_and_tests_are_no_pings(name):
    assert read(operation({"iris": [URL]}, name)) == []


def test_only_trusted_accounts_count():
    assert read(ping(URL, account="stranger")) == []


def test_a_bad_operation_or_address_spoils_no_other():
    bad = [operation("{"), operation("[" * 8000), ["vote", {}], ["custom_json", None]]
    mixed = ping("ipfs://abc", "https://show.example/\ud800", "https://show.example/\0", 7, URL)
    assert read(*bad, mixed) == [(URL, "update", "podcast")]


@given(JSON, JSON)
def test_any_json_gives_plain_pings_or_none(payload, junk):
    odd = ["custom_json", {"id": "podping", "required_posting_auths": junk, "json": payload}]
    for url, reason, medium in read(operation(payload), odd, junk):
        assert isinstance(url, str) and reason.isalpha() and medium.isalpha()


@given(st.sets(st.integers(0, 300), min_size=1))
def test_every_ping_is_followed_by_a_sync_and_a_flood_by_few(seconds):
    damper, syncs = Damper(2, 60), []
    for now in range(400):
        damper.waiting.update(["show"] if now in seconds else [])
        if due := damper.due(now):
            damper.passed(due, now)
            syncs.append(now)
    assert syncs[0] == min(seconds)
    assert all(any(0 <= sync - second <= 60 for sync in syncs) for second in seconds)
    assert len(syncs) <= min(len(seconds), 14)


def test_a_quiet_spell_resets_the_gap():
    damper = Damper(2, 60)
    for now in (0, 2, 6, 14, 1000):
        damper.passed(["show"], now)
    damper.waiting.add("show")
    assert (damper.due(1001), damper.due(1002)) == ([], ["show"])
