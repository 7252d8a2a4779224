"""Sends each due podcast to the lane that it needs next, or concludes it. In batches, with no request."""

import logging
from collections.abc import Sequence
from datetime import datetime

from pymongo import UpdateOne

from podsync import clock
from podsync.history import paging
from podsync.history.index_lane import may_ask_index
from podsync.history.verdict import Tally, judge
from podsync.history.walk import (
    CURSOR,
    DUE_AT,
    EARLIEST_DUE,
    LANE,
    STATUS,
    WALK,
    Walk,
    ending,
    going_on,
    unmoved,
)
from podsync.ids import Id
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.documents import Record

log = logging.getLogger(__name__)

BATCH = 250
_FIELDS = dict.fromkeys(("feed_url", "first_page", "revision", "private", STATUS, CURSOR, WALK), 1)


def triage(services: Services, among: Record) -> int:
    """Returns how many podcasts it took, at most BATCH. Safe to run twice at once."""
    now = clock.now()
    waiting = among | {LANE: None, DUE_AT: {"$lte": now}}
    podcasts = services.podcasts.find(waiting, _FIELDS, sort=EARLIEST_DUE, limit=BATCH).to_list()
    if not podcasts:
        return 0
    walks = {podcast["_id"]: _routed(podcast, services.settings) for podcast in podcasts}
    tallies = _tallies(services, [podcast_id for podcast_id, walk in walks.items() if not walk.lane])
    writes = []
    for podcast in podcasts:
        walk, tally = walks[podcast["_id"]], tallies.get(podcast["_id"], Tally())
        update = going_on(walk, now) if walk.lane else _conclusion(services, podcast, walk, tally, now)
        if podcast.get(STATUS) != "running":
            update["$set"]["history_backfill_started_at"] = now
        writes.append(UpdateOne(unmoved(podcast), update, hint="_id_"))
    services.podcasts.bulk_write(writes, ordered=False)
    return len(podcasts)


def _routed(podcast: Record, settings: Settings) -> Walk:
    walk = Walk.of(podcast)
    if not walk.pages_done:
        walk = paging.begin(podcast, walk)
    if walk.pages_done and not walk.index_done and may_ask_index(podcast, settings):
        return walk.but(lane="index")
    return walk


def _conclusion(services: Services, podcast: Record, walk: Walk, tally: Tally, now: datetime) -> Record:
    verdict = judge(walk, podcast.get("first_page") or {}, tally)
    services.counters.add(f"backfills:{verdict.status}")
    if verdict.reason:
        about = {"podcast_id": str(podcast["_id"]), "status": verdict.status, "cause": verdict.reason}
        log.info("backfill_ended", extra=about)
    # A later request reads the pages again only if some were missing.
    kept = Walk(pages=walk.pages, pages_done=True) if walk.pages and not walk.gap else Walk()
    update = ending(kept, verdict.status, verdict.reason)
    update["$set"] |= {"history_backfill_completed_at": now, "history_missing_episodes": verdict.missing}
    return update


def _tallies(services: Services, podcast_ids: Sequence[Id]) -> dict[Id, Tally]:
    if not podcast_ids:
        return {}
    sums = {
        "_id": "$podcast_id",
        "stored": {"$sum": 1},
        "numbered": {"$sum": {"$toInt": {"$isNumber": "$episode_number"}}},
        "first_number": {"$min": _if_number("$episode_number")},
        "first_season": {"$min": _if_number("$season_number")},
    }
    episodes = {"podcast_id": {"$in": podcast_ids}, "duplicate_of": None}
    rows = services.episodes.aggregate([{"$match": episodes}, {"$group": sums}], batchSize=BATCH + 1)
    return {row.pop("_id"): Tally(**row) for row in rows}


def _if_number(field: str) -> Record:
    """An episode that the app stored itself may hold anything."""
    return {"$convert": {"input": field, "to": "double", "onError": None}}
