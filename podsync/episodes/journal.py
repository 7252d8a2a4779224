"""Writes a podcast's episodes and events all or nothing, on a MongoDB without transactions.

A change takes effect when it is stored in its podcast, by one write that checks the podcast's revision
(and a sync's lease token). Applying it afterwards may be repeated by anyone, however late: new episodes
carry their ids, updates yield to a higher fence, and events carry theirs. Every writer applies the stored
change before it makes its own, so a crash loses nothing and a frozen worker can undo nothing.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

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
from podsync.store.duplicates import ignoring_duplicates
from podsync.turns import computing
from podsync.units import DAY

type Part = dict[str, bytes]  # updates, inserts and events, each as BSON documents end to end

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
    with computing:
        head, *overflow = _parts(change)
    journal = {"id": new_id(), "at": clock.now(), "head": head, "overflow": len(overflow)}
    for number, part in enumerate(overflow):
        stored = {"journal_id": journal["id"], "number": number, "created_at": journal["at"], "part": part}
        services.collection(JournalPart).insert_one(stored)
    written = fields | {"revision": next_revision(podcast), "journal": journal}
    unchanged = {"_id": podcast["_id"], "revision": podcast.get("revision")} | (guard or {})
    if not services.podcasts.update_one(unchanged, {"$set": written}).matched_count:
        _drop_overflow(services, journal)
        raise ConflictError("another writer changed the podcast first")
    podcast.update(written)
    _apply(services, podcast, overflow)


def catch_up(services: Services, podcast: Record) -> None:
    """Applies the change that another writer stored and may not have finished."""
    if journal := podcast.get("journal"):
        # Parts are dropped only once all are applied, so it is no loss if some are missing.
        parts = services.collection(JournalPart).find({"journal_id": journal["id"]}, sort=[("number", 1)])
        _apply(services, podcast, (row["part"] for row in parts) if journal["overflow"] else [])


def is_owed(podcast: Record) -> bool:
    """Whether it holds a change that we have not applied, which must then be neither cleared nor replaced."""
    return bool(podcast.get("journal")) and not podcast["journal"].get("applied")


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
    now, owed = clock.now(), []
    abandoned = {"journal.at": {"$lt": clock.after(now, -services.settings.dispatch_seconds)}}
    for podcast in services.podcasts.find(abandoned, {"journal": 1, "revision": 1}, batch_size=10):
        try:
            catch_up(services, podcast)
            settle(services, podcast)
        except BulkWriteError:
            owed.append(podcast["journal"]["id"])  # its own syncs report the refusal
    orphans = {"created_at": {"$lt": clock.after(now, -DAY)}, "journal_id": {"$nin": owed}}
    services.collection(JournalPart).delete_many(orphans)


def _parts(change: Change) -> Iterator[Part]:
    """In order: an update may free a key for an insert, and events come after what they tell of."""
    part: dict[str, list[bytes]] = {}
    size = 0
    for kind, rows in [("updates", change.updates), ("inserts", change.inserts), ("events", change.events)]:
        for row in map(bson.encode, rows):
            if size > PART_BYTES:
                yield _joined(part)
                part, size = {}, 0
            part.setdefault(kind, []).append(row)
            size += len(row)
    yield _joined(part)


def _joined(part: dict[str, list[bytes]]) -> Part:
    return {kind: b"".join(rows) for kind, rows in part.items()}


def _apply(services: Services, podcast: Record, overflow: Iterable[Part]) -> None:
    older = {"fence": {"$not": {"$gte": podcast["revision"]}}}
    for part in chain([podcast["journal"]["head"]], overflow):
        if updates := bson.decode_all(part.get("updates", b""), DECODED):
            writes = [UpdateOne({"_id": row["_id"]} | older, row["update"]) for row in updates]
            with ignoring_duplicates():
                services.episodes.bulk_write(writes, ordered=False)
        if inserts := bson.decode_all(part.get("inserts", b""), DEFAULT_RAW_BSON_OPTIONS):
            with ignoring_duplicates():
                services.episodes.insert_many(inserts, ordered=False)
        if events := bson.decode_all(part.get("events", b""), DECODED):
            log.append(services, events)
    _drop_overflow(services, podcast["journal"])
    podcast["journal"] = podcast["journal"] | {"applied": True}


def _drop_overflow(services: Services, journal: Record) -> None:
    if journal["overflow"]:
        services.collection(JournalPart).delete_many({"journal_id": journal["id"]})
