"""From stored documents to what the app sees. Pure."""

import re
from collections.abc import Iterable

from podsync import clock
from podsync.catalogue.explaining import explain
from podsync.clock import EPOCH
from podsync.dispatch import leases
from podsync.dispatch.due import is_active, is_stale
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.urls import derive_guid, url_key
from podsync.web import replies

# What the views and the decision to refresh read.
STATE_FIELDS = dict.fromkeys(
    [
        *("feed_url", "previous_feed_urls", "local", "paused", "gone", "is_favorite", "private"),
        *("episode_sync_status", "episode_sync_error", "consecutive_episode_sync_failures"),
        *("last_episode_sync_attempt_at", "last_episode_sync_success_at", "next_episode_sync_at"),
        *("episode_sync_interval_seconds", "episode_sync_not_before", leases.UNTIL, leases.STATE),
        *("latest_episode_publish_date", "history_backfill_status", "history_earliest_publish_date"),
    ],
    1,
)
PODCAST_FIELDS = STATE_FIELDS | {
    name: 1 for name in ("current_guid", *replies.Podcast.model_fields) if name not in ("id", "sync")
}
EPISODE_FIELDS = {name: 1 for name in replies.Episode.model_fields if name != "id"}

SHORTEST_TOKEN = 6


def sync_state(podcast: Record, settings: Settings, *, asked: bool) -> replies.Sync:
    now = clock.now()
    return replies.Sync(
        status=str(podcast.get("episode_sync_status") or "pending"),
        error=podcast.get("episode_sync_error"),
        stale=is_stale(podcast, now, settings),
        refreshing=asked or (podcast.get(leases.UNTIL) or EPOCH) > now,
        last_success_at=podcast.get("last_episode_sync_success_at"),
        next_sync_at=(podcast.get("next_episode_sync_at") or now) if is_active(podcast) else None,
        latest_episode_publish_date=podcast.get("latest_episode_publish_date"),
        history_status=str(podcast.get("history_backfill_status") or "pending"),
        history_earliest_publish_date=podcast.get("history_earliest_publish_date"),
    )


def podcast_reply(podcast: Record, sync: replies.Sync) -> replies.Podcast:
    [shown] = without_feed_links([podcast], podcast)
    return replies.Podcast.model_validate(shown | {"guid": _safe_guid(podcast), "sync": sync})


def admin_reply(podcast: Record, settings: Settings) -> replies.AdminPodcast:
    state = {
        "sync": sync_state(podcast, settings, asked=False),
        "next_check_reason": explain(podcast).next_check,
    }
    return replies.AdminPodcast.model_validate(podcast | state)


def without_feed_links(records: Iterable[Record], podcast: Record) -> list[Record]:
    """Many feeds give their own address as the `link` of the show or of an episode."""
    keys = set(map(url_key, _addresses(podcast)))
    extended = tuple(f"{key}&" for key in keys)
    # Any long part of a private feed's path or query may be its token.
    parts = [part for key in keys for part in re.split("[/?&=;.]", re.sub("^[^/?]*", "", key))]
    tokens = [part for part in parts if len(part) >= SHORTEST_TOKEN and podcast.get("private")]

    def leads_to_feed(link: object) -> bool:
        if not isinstance(link, str):
            return False
        key = url_key(link)
        return key in keys or key.startswith(extended) or any(token in link for token in tokens)

    return [record | {"link": None} if leads_to_feed(record.get("link")) else record for record in records]


def _safe_guid(podcast: Record) -> object:
    """A guid that is a hash of a secret URL would let its reader test guesses at that URL."""
    guid = podcast.get("guid")
    if not podcast.get("private"):
        return guid
    is_declared = guid == podcast.get("current_guid")
    return guid if is_declared and guid not in set(map(derive_guid, _addresses(podcast))) else None


def _addresses(podcast: Record) -> list[str]:
    return [url for url in (podcast.get("feed_url"), *(podcast.get("previous_feed_urls") or ())) if url]
