"""An operator's ways to have events sent again, or no more."""

from collections.abc import Iterator, Sequence

from podsync.clock import EPOCH
from podsync.events.log import last_position
from podsync.events.reading import position_before
from podsync.jobs import WEBHOOKS, Job
from podsync.push.webhooks.progress import FRESH_START, OURS, load
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import PushProgress, WebhookRetry


def replay_after(services: Services, position: int) -> int:
    """Sends the kept events that follow the position, and returns how many those are. It skips none."""
    position = max(position, position_before(services, EPOCH))
    _restart(services, {"$min": {"position": position}})
    return max(0, last_position(services) - position)


def retry_refused(services: Services) -> int:
    hurried = services.collection(WebhookRetry).update_many({}, {"$set": {"due_at": EPOCH}})
    _restart(services, {})
    return hurried.matched_count


def refused(services: Services) -> Iterator[Record]:
    for retry in services.collection(WebhookRetry).find({}, sort=[("_id", 1)]):
        fields = {name: retry[name] for name in ("created_at", "attempts", "error")}
        yield {"id": retry["event_id"], **fields, "next_attempt_at": retry["due_at"]}


def discard(services: Services, event_ids: Sequence[str]) -> int:
    return services.collection(WebhookRetry).delete_many({"event_id": {"$in": list(event_ids)}}).deleted_count


def _restart(services: Services, change: Record) -> None:
    """Takes the lock from a running job, which would write its own position back."""
    load(services)
    services.collection(PushProgress).update_one(OURS, {"$set": FRESH_START} | change)
    services.jobs.send([Job(WEBHOOKS)])
