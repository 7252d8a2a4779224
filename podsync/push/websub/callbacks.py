"""What a hub sends to a callback: challenges, denials and pushes."""

import logging
from collections.abc import Mapping

from podsync import clock
from podsync.catalogue.addresses import holder_of
from podsync.dispatch.due import is_active
from podsync.dispatch.on_demand import sync_soon
from podsync.episodes.model import View
from podsync.errors import FeedError, NotFoundError
from podsync.parse import Show, parse_feed
from podsync.push import proof
from podsync.push.websub import rules
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.push import Subscription
from podsync.sync.merge import merge
from podsync.turns import memory_for
from podsync.urls import host_of, url_key

log = logging.getLogger("podsync.websub")

LONGEST_CHALLENGE = 2048
NEEDED_FIELDS = dict.fromkeys(
    ("feed_url", "title", "current_guid", "same_as", "private", "paused", "gone", "local", "websub_offer"), 1
)


def note(event: str, subscription: Record, level: int = logging.INFO, **fields: object) -> None:
    where = {"podcast_id": str(subscription["podcast_id"]), "host": host_of(subscription["hub"])}
    log.log(level, event, extra=where | fields)


def answer(services: Services, token: str, query: Mapping[str, str]) -> str | None:
    """The body that a challenge or a denial gets, or None if we asked for no such thing."""
    subscriptions, mode = services.collection(Subscription), query.get("hub.mode")
    subscription = subscriptions.find_one({"_id": token})
    if not subscription or query.get("hub.topic") != subscription["topic"]:
        return None
    if mode == "denied":
        _deny(services, subscription)
        return ""
    if not 0 < len(challenge := query.get("hub.challenge", "")) <= LONGEST_CHALLENGE:
        return None
    if mode == "unsubscribe":
        left = {"_id": token, "state": {"$in": ["leaving", "left"]}}
        return challenge if subscriptions.delete_one(left).deleted_count else None
    lease = rules.granted_lease(query.get("hub.lease_seconds"))
    return challenge if mode == "subscribe" and lease and _activate(services, subscription, lease) else None


def _activate(services: Services, subscription: Record, lease: int) -> bool:
    """A hub may confirm an active subscription again, as when our first answer was lost."""
    now, podcast = clock.now(), {"_id": subscription["podcast_id"]}
    if not services.podcasts.find_one(podcast, {"_id": 1}):
        return False
    renew_at, ends_at = (
        clock.after(now, rules.renewal_after(lease, services.settings)),
        clock.after(now, lease),
    )
    asked = {"_id": subscription["_id"], "state": {"$in": ["pending", "active"]}}
    active = {"state": "active", "attempt": 0, "renew_at": renew_at, "due_at": ends_at}
    if not services.collection(Subscription).update_one(asked, {"$set": active}).matched_count:
        return False
    services.podcasts.update_one(podcast, {"$min": {"websub_due_at": renew_at}})
    proof.extend(services, subscription["podcast_id"], ends_at)
    note("websub_subscribed", subscription, lease_seconds=lease)
    return True


def _deny(services: Services, subscription: Record) -> None:
    wait, now = rules.longest_wait(services.settings), clock.now()
    refused = {"state": "refused", "renew_at": clock.after(now, wait), "due_at": clock.after(now, 2 * wait)}
    live = {"_id": subscription["_id"], "state": {"$in": ["pending", "active"]}}
    if services.collection(Subscription).update_one(live, {"$set": refused}).matched_count:
        podcast_id = subscription["podcast_id"]
        services.podcasts.update_one({"_id": podcast_id}, {"$min": {"websub_due_at": refused["renew_at"]}})
        proof.withdraw(services, podcast_id)
        note("websub_denied", subscription, logging.WARNING)


def find_active(services: Services, token: str) -> Record | None:
    running = {"_id": token, "state": "active", "due_at": {"$gt": clock.now()}}
    return services.collection(Subscription).find_one(running)


def receive(services: Services, subscription: Record, body: bytes, signature: str | None) -> None:
    """Raises NotFoundError if the podcast is gone."""
    if rules.is_signed(body, signature, subscription["secret"]):
        outcome = _take(services, subscription, body)
    else:
        outcome = "bad_signature"
    services.counters.add(f"pushes:{outcome}")
    note("websub_push", subscription, outcome=outcome)


def _take(services: Services, subscription: Record, body: bytes) -> str:
    if not (podcast := services.podcasts.find_one({"_id": subscription["podcast_id"]}, NEEDED_FIELDS)):
        raise NotFoundError("the podcast was removed")
    if not is_active(podcast):
        return "ignored"
    is_offered = podcast.get("websub_offer") == {name: subscription[name] for name in ("hub", "topic")}
    if is_offered and subscription["trusted"] and _store(services, subscription, podcast, body):
        return "stored"
    sync_soon(services, [podcast["_id"]])
    return "fetched"


def _store(services: Services, subscription: Record, podcast: Record, body: bytes) -> bool:
    """Whether the push told all, so that no fetch is needed."""
    with memory_for(body):
        try:
            feed = parse_feed(body, podcast["feed_url"], slim=services.settings.slim)
        except FeedError:
            return False
        if not (feed.episodes and _is_its_own(services, podcast, subscription["topic"], feed.show)):
            return False
        merged = merge(services, podcast["_id"], feed.episodes, View.PUSH, show=feed.show)
    services.counters.add("episodes_added", merged.added)
    services.counters.add("episodes_updated", merged.updated)
    if merged.added:
        proof.grant(services, [podcast["_id"]], subscription["due_at"])
    return not (merged.undecided or feed.partial or feed.show.new_feed_url or feed.show.blocked)


def _is_its_own(services: Services, podcast: Record, topic: str, show: Show) -> bool:
    """A feed can name any topic: a copy names its original, and a paid feed often names the free one."""
    if show.guid and podcast.get("current_guid") not in (None, show.guid):
        return False
    if url_key(topic) == url_key(podcast["feed_url"]):
        return True
    if podcast.get("private") or not show.title or show.title != podcast.get("title"):
        return False
    holder = holder_of(services, topic, {"_id": 1})
    return not holder or holder["_id"] in (podcast["_id"], podcast.get("same_as"))
