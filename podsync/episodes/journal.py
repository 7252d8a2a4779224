"""Writes a podcast's episodes and events all or nothing, on a MongoDB without transactions.

A change takes effect when it is stored in its podcast, by one write that checks the podcast's revision
(and a sync's lease token). Applying it afterwards may be repeated by anyone, however late: new episodes
carry their ids, updates yield to a higher fence, and events carry theirs. Every writer applies the stored
change before it makes its own, so a crash loses nothing and a frozen worker can undo nothing.
"""

import bson
from bson.codec_options import CodecOptions
from bson.raw_bson import DEFAULT_RAW_BSON_OPTIONS
from pymongo import UpdateOne
from pymongo.errors import BulkWriteError

from podsync import clock
from podsync.episodes.changes import Change
from podsync.errors import PodsyncError
from podsync.events import log
from podsync.ids import new_id
from podsync.services import Services
from podsync.store.documents import JournalPart, Record
from podsync.store.duplicates import raise_unless_duplicates

PART_BYTES = 2**20
DECODED: CodecOptions[Record] = CodecOptions(tz_aware=True)


class ConflictError(PodsyncError):
    """Someone else changed the podcast first. Nothing was written."""


def next_revision(podcast: Record) -> int:
    return int(podcast.get("revision") or 0) + 1


def commit(
    services: Services, podcast: Record, change: Change, *, fields: Record, guard: Record | None = None
) -> None:
    """Makes the change, and sets `fields` of the podcast with it. `podcast` is brought up to date.

    The caller has caught up, and afterwards clears the journal by `settle` or in a write of its own.
    """
    sections = [b"".join(map(bson.encode, rows)) for rows in (change.updates, change.inserts, change.events)]
    data = b"".join(sections)
    journal = {
        "id": new_id(),
        "at": clock.now(),
        "sizes": [len(section) for section in sections],
        "head": data[:PART_BYTES],
    }
    _store_overflow(services, journal, data)
    written = fields | {"revision": next_revision(podcast), "journal": journal}
    unchanged = {"_id": podcast["_id"], "revision": podcast.get("revision")} | (guard or {})
    if not services.podcasts.update_one(unchanged, {"$set": written}).matched_count:
        _drop_overflow(services, journal)
        raise ConflictError("another writer changed the podcast first")
    podcast.update(written)
    _apply(services, podcast, data)


def catch_up(services: Services, podcast: Record) -> None:
    """Applies the change that another writer stored and may not have finished."""
    if not (journal := podcast.get("journal")):
        return
    data = journal["head"]
    if _overflows(journal):
        parts = services.collection(JournalPart).find({"journal_id": journal["id"]}, sort=[("number", 1)])
        data = b"".join([data, *(part["data"] for part in parts)])
    # Parts are dropped only once the change is applied.
    if len(data) == sum(journal["sizes"]):
        _apply(services, podcast, data)


def settle(services: Services, podcast: Record) -> None:
    """Forgets an applied change, unless a newer one took its place."""
    if not podcast.pop("journal", None):
        return
    mine = {"_id": podcast["_id"], "revision": podcast["revision"]}
    if not services.podcasts.update_one(mine, {"$unset": {"journal": 1}}).matched_count:
        drop_orphans(services, podcast)


def drop_orphans(services: Services, podcast: Record) -> None:
    """A podcast may be removed while its episodes are being written."""
    if not services.podcasts.find_one({"_id": podcast["_id"]}, {"_id": 1}):
        services.episodes.delete_many({"podcast_id": podcast["_id"]})


def recover_abandoned(services: Services) -> None:
    """Finishes the changes of writers that died."""
    now = clock.now()
    abandoned = {"journal.at": {"$lt": clock.after(now, -services.settings.dispatch_seconds)}}
    for podcast in services.podcasts.find(abandoned, {"journal": 1, "revision": 1}, batch_size=10):
        catch_up(services, podcast)
        settle(services, podcast)
    services.collection(JournalPart).delete_many({"created_at": {"$lt": clock.after(now, -86400)}})


def _apply(services: Services, podcast: Record, data: bytes) -> None:
    journal = podcast["journal"]
    updates_end = journal["sizes"][0]
    inserts_end = updates_end + journal["sizes"][1]
    older = {"fence": {"$not": {"$gte": podcast["revision"]}}}
    try:
        if updates := bson.decode_all(data[:updates_end], DECODED):
            writes = [UpdateOne({"_id": row["_id"]} | older, row["update"]) for row in updates]
            services.episodes.bulk_write(writes, ordered=False)
    except BulkWriteError as error:
        raise_unless_duplicates(error)
    try:
        if inserts := bson.decode_all(data[updates_end:inserts_end], DEFAULT_RAW_BSON_OPTIONS):
            services.episodes.insert_many(inserts, ordered=False)
    except BulkWriteError as error:
        raise_unless_duplicates(error)
    if events := bson.decode_all(data[inserts_end:], DECODED):
        log.append(services, events)
    _drop_overflow(services, journal)


def _overflows(journal: Record) -> bool:
    return bool(sum(journal["sizes"]) > len(journal["head"]))


def _store_overflow(services: Services, journal: Record, data: bytes) -> None:
    if _overflows(journal):
        common = {"journal_id": journal["id"], "created_at": journal["at"]}
        services.collection(JournalPart).insert_many(
            common | {"number": number, "data": data[start : start + PART_BYTES]}
            for number, start in enumerate(range(PART_BYTES, len(data), PART_BYTES))
        )


def _drop_overflow(services: Services, journal: Record) -> None:
    if _overflows(journal):
        services.collection(JournalPart).delete_many({"journal_id": journal["id"]})
