"""How the backfill and the webhooks are getting on."""

from datetime import datetime

from podsync.monitoring.notes import Note, Notes, write_note
from podsync.monitoring.survey import READER_MOST
from podsync.monitoring.thresholds import backfill_stall_limit
from podsync.push.webhooks import backlog
from podsync.services import Services
from podsync.store.documents import Record

DUE_AT = "history_backfill_due_at"


def backfill_state(services: Services, notes: Notes, now: datetime) -> Record:
    """A long line is normal. It is stuck when its head does not move."""
    head, noted = _backfill_head(services, now), notes["backfill"]
    stalled = noted.age(now) if head and head == noted.value else 0
    waiting = services.podcasts.count_documents({DUE_AT: {"$lte": now}}, limit=READER_MOST) if head else 0
    return {
        "waiting": waiting,
        "stalled_seconds": stalled,
        "stuck": stalled > backfill_stall_limit(services.settings),
    }


def note_backfill_progress(services: Services, notes: Notes, now: datetime) -> None:
    if (head := _backfill_head(services, now)) != notes["backfill"].value:
        write_note(services, "backfill", Note(now, head))


def _backfill_head(services: Services, now: datetime) -> Record:
    return services.podcasts.find_one({DUE_AT: {"$lte": now}}, [DUE_AT], sort=[(DUE_AT, 1)]) or {}


def webhook_state(services: Services) -> Record:
    pending, oldest = backlog(services)
    return {"enabled": bool(services.settings.webhook_url), "pending": pending, "oldest_seconds": oldest}
