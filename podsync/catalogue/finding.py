"""Looking podcasts and episodes up, and the forms in which an operator sees them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import batched

from pymongo import UpdateOne

from podsync import clock
from podsync.catalogue.addresses import holder_of
from podsync.catalogue.terms import query_terms, search_terms
from podsync.dispatch.due import due, put_off, seconds_late
from podsync.errors import NotFoundError, UsageError
from podsync.ids import Id, any_form
from podsync.services import Services
from podsync.store.documents import Record
from podsync.urls import clean_feed_url, host_of

_MACHINERY = (
    *(
        "listing",
        "journal",
        "revision",
        "cadence",
        "body_digest",
        "show_digest",
        "show_fields",
        "search_terms",
    ),
    *("url_keys", "episode_sync_reader", "episode_sync_again", "move_unannounced", "history_walk"),
    *("migration_revision", "history_is_slim", "favorite_by_subscribers", "episode_sync_put_off_until"),
)
PODCAST_FIELDS = dict.fromkeys(_MACHINERY, 0)
EPISODE_FIELDS = dict.fromkeys(("details_digest", "fence", "pushed_at"), 0)
NEWEST_EPISODE_FIRST = [("publish_date", -1), ("_id", -1)]

_PODCAST_DEFAULTS: Record = {
    **dict.fromkeys(("feed_url", "title", "guid", "current_guid", "podcast_index_id", "changed_at")),
    **dict.fromkeys(("is_favorite", "gone", "local", "paused", "private"), False),
    "episode_sync_status": "pending",
    "consecutive_episode_sync_failures": 0,
    **dict.fromkeys(("episode_sync_error", "last_http_status", "latest_episode_publish_date")),
    **dict.fromkeys(("next_episode_sync_at", "last_episode_sync_attempt_at", "last_episode_sync_success_at")),
    **dict.fromkeys(
        ("last_episode_sync_duration_ms", "episode_sync_lease_token", "episode_sync_lease_until")
    ),
    **dict.fromkeys(("episode_sync_etag", "episode_sync_last_modified")),
    "history_backfill_status": "pending",
    **dict.fromkeys(("history_backfill_next_url", "history_backfill_started_at")),
    **dict.fromkeys(("history_backfill_completed_at", "history_earliest_publish_date")),
}
_EPISODE_DEFAULTS: Record = {
    **dict.fromkeys(("dedupe_key", "guid", "title", "description", "publish_date", "duration_seconds")),
    **dict.fromkeys(("enclosure_url", "enclosure_type", "enclosure_length", "missed_at")),
    "gone": False,
}


def find_podcast(services: Services, name: str) -> Record:
    """By id, or by a feed URL that it has or had."""
    name = name.strip()
    if podcast := services.podcasts.find_one({"_id": any_form(name)}, PODCAST_FIELDS):
        return podcast
    with suppress(UsageError):
        url = clean_feed_url(name)
        if podcast := holder_of(services, url, PODCAST_FIELDS):
            return podcast
        raise NotFoundError(f"no podcast has that feed URL at {host_of(url)}; add it with add_podcasts")
    raise NotFoundError(
        f"no podcast has the id {name!r}" if name.isalnum() else "that is no podcast's id or URL"
    )


def list_podcasts(
    services: Services, *, status: str | None = None, overdue: bool = False, search: str | None = None
) -> Iterator[Record]:
    """Newest first."""
    now, query = clock.now(), selection(status=status)
    if search is not None:
        index_new_podcasts(services)
        query |= matching(search)
    if overdue:
        query |= {
            "$or": [kind(now, favorite=favorite) for kind in (due, put_off) for favorite in (True, False)]
        }
    fields = PODCAST_FIELDS | {"recent_runs": 0}
    podcasts = services.podcasts.find(
        query, fields, sort=[("created_at", -1)], batch_size=1000, allow_disk_use=True
    )
    return (p for p in podcasts if not overdue or seconds_late(p, now, services.settings) > 0)


def selection(*, status: str | None = None, host: str | None = None) -> Record:
    query: Record = {}
    if status:
        query["episode_sync_status"] = {"$in": [None, status]} if status == "pending" else status
    if host:
        # One that the app inserted has no host until its first sync, so the caller checks again.
        query["feed_host"] = {"$in": [None, host]}
    return query


def matching(search: str) -> Record:
    """Podcasts whose title or author has a word that starts with each word of the search."""
    # The index is walked for the first term, and the longest is likely the rarest.
    return {"search_terms": {"$all": sorted(query_terms(search), key=len, reverse=True)}}


def index_new_podcasts(services: Services, most: int = 0) -> None:
    """Makes the podcasts that the app inserted itself searchable."""
    podcasts = services.podcasts.find(
        {"search_terms": None}, {"title": 1, "author": 1}, hint="search", limit=most
    )
    for batch in batched(podcasts, 1000, strict=False):
        terms = [(p["_id"], search_terms(p.get("title"), p.get("author"))) for p in batch]
        writes = [
            UpdateOne({"_id": id_, "search_terms": None}, {"$set": {"search_terms": t}}) for id_, t in terms
        ]
        services.podcasts.bulk_write(writes, ordered=False)


def episodes_of(podcast_id: Id) -> Record:
    return {"podcast_id": podcast_id, "duplicate_of": None}


def list_episodes(services: Services, podcast_id: Id) -> Iterator[Record]:
    return services.episodes.find(
        episodes_of(podcast_id), EPISODE_FIELDS, sort=NEWEST_EPISODE_FIRST, batch_size=500
    )


def podcast_view(podcast: Record) -> Record:
    return _view(podcast, _PODCAST_DEFAULTS)


def episode_view(episode: Record) -> Record:
    return _view(episode, _EPISODE_DEFAULTS)


def _view(record: Record, defaults: Record) -> Record:
    view = {"id": None, **defaults, **record}
    view["id"] = view.pop("_id")
    return view
