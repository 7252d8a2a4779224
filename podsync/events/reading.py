"""Reading the event log by cursor, and forgetting its old end.

A cursor is the last position read and the start of that event's id, since a restore uses positions again.
"""

import re
from bisect import bisect_left
from datetime import datetime

from pymongo import ReadPreference
from pymongo.read_concern import ReadConcern

from podsync import clock
from podsync.errors import PodsyncError, UsageError
from podsync.events.log import last_position
from podsync.services import Services
from podsync.store.documents import Record

_CURSOR = re.compile("[0-9]{1,18}(?:-[0-9a-f]{1,8})?")


class CursorExpiredError(PodsyncError):
    """The log does not hold what follows the cursor."""


def read_events(services: Services, after: str | None, limit: int) -> tuple[list[Record], str]:
    """The events that follow the cursor, or the oldest without one, and the cursor for the next poll."""
    if not after:
        events = read_from(services, 0, limit)
        return list(map(public_form, events)), _cursor_of(events[-1]) if events else "0"
    position, found = seek(services, after, limit + 1)
    if found and found[0]["_id"] > position + 1:
        raise CursorExpiredError("the events after this cursor are no longer kept; start again without one")
    events = [event for event in found if event["_id"] > position][:limit]
    return list(map(public_form, events)), _cursor_of(events[-1]) if events else after


def _cursor_of(event: Record) -> str:
    return f"{event['_id']}-{event['event_id'][:8]}"


def seek(services: Services, cursor: str, limit: int = 1) -> tuple[int, list[Record]]:
    """The cursor's position and the events kept from there on, if the cursor is of this log."""
    if not _CURSOR.fullmatch(cursor):
        raise UsageError("that is not a cursor; pass the next_cursor of an earlier answer")
    position = int(cursor.partition("-")[0])
    found = read_from(services, position, limit)
    is_ahead = not found and position > last_position(services)
    is_another = "-" in cursor and found and found[0]["_id"] == position and _cursor_of(found[0]) != cursor
    if is_ahead or is_another:
        raise CursorExpiredError(
            "the cursor is not of this log, as after a restore; start from the oldest event"
        )
    return position, found


def read_from(services: Services, position: int, limit: int) -> list[Record]:
    """An unbroken run of stored events, from the first that is kept at or after `position`."""
    # A failover can undo an event that only the primary has, and its position would go to another.
    log = services.events.with_options(
        read_concern=ReadConcern("majority"), read_preference=ReadPreference.PRIMARY
    )
    found = log.find({"_id": {"$gte": position}}, sort=[("_id", 1)], limit=limit, batch_size=limit).to_list()
    # Pruning can overtake the read.
    return [event for number, event in enumerate(found) if event["_id"] == found[0]["_id"] + number]


def public_form(event: Record) -> Record:
    ids = {name: str(event[name]) for name in ("podcast_id", "episode_id") if name in event}
    fields = {name: value for name, value in event.items() if name not in ("_id", "event_id")}
    return {"id": event["event_id"]} | fields | ids


def position_before(services: Services, moment: datetime) -> int:
    """The position that the kept events from `moment` on follow. It bisects, so it needs no index."""

    def is_recent(position: int) -> bool:
        event = services.events.find_one({"_id": position}, {"created_at": 1})
        return event is not None and event["created_at"] >= moment

    if not (oldest := services.events.find_one({}, {"created_at": 1}, sort=[("_id", 1)])):
        return 0
    first = int(oldest["_id"])
    if oldest["created_at"] >= moment:
        return first - 1
    return first - 1 + bisect_left(range(first, last_position(services) + 1), True, key=is_recent)


def prune_events(services: Services) -> int:
    """Returns how many went. The newest always stays, so that positions never restart."""
    cutoff = clock.after(clock.now(), -services.settings.event_retention_seconds)
    recent = services.events.find_one({"created_at": {"$gte": cutoff}}, {"_id": 1}, sort=[("_id", 1)])
    if recent:
        kept = recent["_id"]
    else:
        # Events may have been added since, so the newest is looked for among the old ones.
        old = services.events.find_one({"created_at": {"$lt": cutoff}}, {"_id": 1}, sort=[("_id", -1)])
        kept = old["_id"] if old else 0
    return services.events.delete_many({"_id": {"$lt": kept}}).deleted_count
