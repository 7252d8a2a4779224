"""How the backfill, the webhooks and the Podping listener are getting on."""

from collections.abc import Mapping
from datetime import datetime

from podsync.dispatch.due import ACTIVE
from podsync.history.walk import DUE_AT, EARLIEST_DUE
from podsync.monitoring.notes import Note, Notes, write_note
from podsync.monitoring.survey import READER_MOST
from podsync.monitoring.thresholds import backfill_stall_limit
from podsync.push.webhooks import backlog
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import PushProgress

type Counters = Mapping[str, float]


def backfill_state(services: Services, counters: Counters, notes: Notes, now: datetime) -> Record:
    """A long line is normal. It is stuck when nothing moves."""
    position, noted = _backfill_position(services, counters, now), notes["backfill"]
    stalled = noted.age(now) if position and position == noted.value else 0
    return {
        "waiting": _waiting(services, now) if position else 0,
        "stalled_seconds": stalled,
        "stuck": stalled > backfill_stall_limit(services.settings),
    }


def note_backfill_progress(services: Services, counters: Counters, notes: Notes, now: datetime) -> None:
    if (position := _backfill_position(services, counters, now)) != notes["backfill"].value:
        write_note(services, "backfill", Note(now, position))


def _in_line(now: datetime) -> Record:
    return ACTIVE | {DUE_AT: {"$lte": now}}


def _waiting(services: Services, now: datetime) -> int:
    return services.podcasts.count_documents(_in_line(now), limit=READER_MOST, hint="backfill_due")


def _backfill_position(services: Services, counters: Counters, now: datetime) -> Record:
    """The head of the line and the work done so far; empty when nothing waits."""
    head = services.podcasts.find_one(_in_line(now), [DUE_AT], sort=EARLIEST_DUE, hint="backfill_due")
    steps = sum(total for name, total in counters.items() if name.startswith("backfill"))
    return head | {"steps": steps} if head else {}


def webhook_state(services: Services) -> Record:
    pending, oldest = backlog(services)
    return {"enabled": bool(services.settings.webhook_url), "pending": pending, "oldest_seconds": oldest}


def podping_state(services: Services, now: datetime) -> Record:
    progress = services.collection(PushProgress).find_one({"_id": "podping"}, ["block_at"]) or {}
    read_until = progress.get("block_at")
    return {"lag_seconds": max(0, (now - read_until).total_seconds()) if read_until else None}
