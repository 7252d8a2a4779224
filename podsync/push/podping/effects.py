"""Finds the podcasts that pings name, and records the pings on them."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from pymongo import UpdateOne
from xxhash import xxh3_128_hexdigest

from podsync import clock
from podsync.clock import EPOCH
from podsync.dispatch.due import is_active
from podsync.episodes import journal
from podsync.episodes.changes import Change
from podsync.events.model import podcast_event
from podsync.ids import Id
from podsync.push import proof
from podsync.push.podping.pings import Ping
from podsync.services import Services
from podsync.store.documents import NOT_BLANK, Record
from podsync.sync.show import LIVE_PING_COVERS
from podsync.units import DAY
from podsync.urls import clean_feed_url, url_key

PROOF_SECONDS = 8 * DAY  # from one episode of a weekly show to the next
_MATCHED = dict.fromkeys(("feed_url", "url_keys", "same_as", "paused", "gone", "local"), 1)
_LIVE = dict.fromkeys(("journal", "revision", "live_items", "live_announced_at"), 1)


def record(services: Services, pings: Sequence[Ping]) -> list[Id]:
    """Returns the podcasts to sync. Safe to repeat."""
    matched, now = match(services, pings), clock.now()
    known = len({ping for its in matched.values() for ping in its})
    services.counters.add("pings:matched", known)
    services.counters.add("pings:unknown", len(set(pings)) - known)
    if matched:
        services.podcasts.bulk_write(
            [_note(one, its[-1], now) for one, its in matched.items()], ordered=False
        )
        proof.grant(services, list(matched), clock.after(now, PROOF_SECONDS * services.settings.time_scale))
    for podcast_id, its in matched.items():
        for ping in its:
            _follow_live(services, podcast_id, ping)
    return list(matched)


def match(services: Services, pings: Sequence[Ping]) -> dict[Id, list[Ping]]:
    """Each active podcast's pings, in order. If there is none, this is one query."""
    keys, urls = [url_key(ping.url) for ping in pings], {ping.url for ping in pings}
    # A podcast that the app inserted has no keys until its first sync.
    spellings = {spelling for url in urls for spelling in _spellings(url)}
    named = [{"url_keys": {"$in": list(set(keys)), **NOT_BLANK}}, {"feed_url": {"$in": list(spellings)}}]
    if not (podcasts := {found["_id"]: found for found in services.podcasts.find({"$or": named}, _MATCHED)}):
        return {}
    twins = services.podcasts.find({"same_as": {"$in": list(podcasts)}}, _MATCHED).to_list()
    by_key: defaultdict[str, set[Id]] = defaultdict(set)
    for podcast in filter(is_active, [*podcasts.values(), *twins]):
        for key in _keys(podcast) | _keys(podcasts.get(podcast.get("same_as"), {})):
            by_key[key].add(podcast["_id"])
    matched: defaultdict[Id, list[Ping]] = defaultdict(list)
    for ping, key in zip(pings, keys, strict=True):
        for podcast_id in by_key.get(key, ()):
            matched[podcast_id].append(ping)
    return matched


def _spellings(url: str) -> set[str]:
    address, mark, query = url_key(url).partition("?")
    usual = {f"{scheme}://{address}{end}{mark}{query}" for scheme in ("http", "https") for end in ("", "/")}
    return usual | {url, clean_feed_url(url)}


def _keys(podcast: Record) -> set[str]:
    return {*(podcast.get("url_keys") or ()), url_key(podcast.get("feed_url") or "")}


def _note(podcast_id: Id, ping: Ping, now: datetime) -> UpdateOne:
    last_ping = {"at": now, "reason": ping.reason, "medium": ping.medium}
    return UpdateOne({"_id": podcast_id}, {"$set": {"last_ping": last_ping}})


def _follow_live(services: Services, podcast_id: Id, ping: Ping) -> None:
    if ping.reason == "liveEnd":
        earlier = {"_id": podcast_id, "live_announced_at": {"$lte": ping.at}}
        services.podcasts.update_one(earlier, {"$unset": {"live_announced_at": 1}})
    # After a long stop the stream may be over. The sync announces it if it is not.
    elif ping.reason == "live" and clock.now() - ping.at < LIVE_PING_COVERS:
        _announce(services, podcast_id, ping)


def _announce(services: Services, podcast_id: Id, ping: Ping) -> None:
    # The id comes from the block, so reading that again adds nothing to the log.
    event_id = xxh3_128_hexdigest(f"{podcast_id}:{ping.block}".encode())
    event = podcast_event("podcast.live", podcast_id, title=None, start=None) | {"event_id": event_id}
    while podcast := services.podcasts.find_one({"_id": podcast_id}, _LIVE):
        journal.catch_up(services, podcast)
        if _is_known_live(podcast, ping):
            return
        with suppress(journal.ConflictError):
            journal.commit(services, podcast, Change(events=[event]), fields={"live_announced_at": ping.at})
            journal.settle(services, podcast)
            return


def _is_known_live(podcast: Record, ping: Ping) -> bool:
    """If the feed still lists an earlier stream as live, the sync tells whether there is a new one."""
    announced = ping.at - (podcast.get("live_announced_at") or EPOCH) < LIVE_PING_COVERS
    return announced or any(item["status"] == "live" for item in podcast.get("live_items") or ())
