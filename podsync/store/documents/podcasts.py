"""Podcasts and who favours them."""

from mongoengine import (
    BinaryField,
    BooleanField,
    DateTimeField,
    DictField,
    DynamicField,
    FloatField,
    IntField,
    ListField,
    ObjectIdField,
    StringField,
)

from podsync.store.documents.base import NOT_BLANK, Base

SYNC_STATUSES = ("pending", "ok", "failing", "unavailable")
HISTORY_STATUSES = ("pending", "running", "complete", "source_limited", "failed")


def _where_set(field: str, name: str) -> dict[str, object]:
    return {"name": name, "fields": [field], "sparse": True}


class Podcast(Base):
    """Any field but `feed_url` may be missing, since the app may insert podcasts itself.

    The show's details (`podsync.parse.SHOW_DETAIL_FIELDS`) are stored beside these.
    """

    feed_url = StringField()
    title = StringField()
    guid = StringField()
    current_guid = StringField()
    podcast_index_id = IntField()
    is_favorite = BooleanField(default=False)
    favorite_by_subscribers = BooleanField()
    changed_at = DateTimeField()
    created_at = DateTimeField()
    last_http_status = IntField()
    gone = BooleanField(default=False)
    local = BooleanField(default=False)
    paused = BooleanField(default=False)
    private = BooleanField(default=False)
    private_while_blocked = BooleanField()  # only the feed's block tag makes it private
    live_items = ListField(DictField())
    live_announced_at = DateTimeField()  # by a ping

    feed_host = StringField()
    previous_feed_urls = ListField(StringField())
    same_as = DynamicField()  # the podcast that held this URL first
    url_keys = ListField(StringField())  # the URLs, old and current, that lead to this podcast
    move_unannounced = BooleanField()
    declared_move = DictField()  # {url, retry_at}: a move that the feed declares and we could not verify

    next_episode_sync_at = DateTimeField()
    last_episode_sync_attempt_at = DateTimeField()
    last_episode_sync_success_at = DateTimeField()
    last_episode_sync_duration_ms = IntField()
    episode_sync_interval_seconds = FloatField()  # the gap promised at the last success
    episode_sync_promised_since = DateTimeField()  # favourited or resumed: lateness counts from here
    episode_sync_reason = StringField()
    episode_sync_not_before = DateTimeField()  # the host's Retry-After
    episode_sync_put_off_until = DateTimeField()  # the limits moved its check, and it may be late meanwhile
    episode_sync_again = BooleanField()  # something asked for a sync while one was running
    cadence = DictField()

    episode_sync_lease_token = StringField()
    episode_sync_lease_until = DateTimeField()
    episode_sync_lease_state = StringField(choices=("queued", "urgent", "running"))

    episode_sync_etag = StringField()
    episode_sync_last_modified = StringField()
    episode_sync_reader = StringField()  # who made the validators and fingerprints; unset to bypass them
    episode_sync_full_at = DateTimeField()  # when to bypass them next
    body_digest = BinaryField()
    show_digest = BinaryField()
    show_fields = ListField(StringField())  # the details that came from the feed, and so are ours to clear
    listing = BinaryField()

    episode_sync_status = StringField(choices=SYNC_STATUSES, default="pending")
    episode_sync_error = StringField()
    episode_sync_error_message = StringField()
    consecutive_episode_sync_failures = IntField(default=0)
    consecutive_not_found = IntField()
    failing_since = DateTimeField()
    latest_episode_publish_date = DateTimeField()
    upcoming_publish_date = DateTimeField()  # a listed date that was still ahead, and will be the latest
    recent_runs = ListField(DictField())

    announce_after = DateTimeField()  # an unknown episode older than this is not news
    revision = IntField()  # grows with each change to the episodes, and fences it
    migration_revision = IntField()  # the last one that changed most of the feed at once
    journal = DictField()  # the newest change, until it is known to be applied
    search_terms = ListField(StringField())

    history_backfill_status = StringField(choices=HISTORY_STATUSES)
    history_backfill_next_url = StringField()
    history_backfill_started_at = DateTimeField()
    history_backfill_completed_at = DateTimeField()
    history_earliest_publish_date = DateTimeField()
    history_backfill_due_at = DateTimeField()  # set while the backfill has work left
    history_backfill_reason = StringField()
    history_missing_episodes = IntField()
    history_is_slim = BooleanField()  # so the history is read again when slim mode is turned off
    history_walk = DictField()
    first_page = DictField()  # {next_url, prev_archive_url, complete, items}, as the feed last said

    websub_offer = DictField()  # {hub, topic}, as the feed last said
    websub_due_at = DateTimeField()  # set while the subscription needs attention
    push_proven_until = DateTimeField()
    last_ping = DictField()  # {at, reason, medium}

    meta = {
        "collection": "podcasts",
        "indexes": [
            {
                "name": "due",
                "fields": [
                    "is_favorite",
                    "paused",
                    "gone",
                    "local",
                    "next_episode_sync_at",
                    "episode_sync_lease_until",
                ],
                "partialFilterExpression": {"feed_url": NOT_BLANK},
            },
            {
                "name": "leased",
                "fields": ["episode_sync_lease_until"],
                "partialFilterExpression": {"episode_sync_lease_token": NOT_BLANK},
            },
            {
                "name": "url_keys",
                "fields": ["url_keys"],
                "unique": True,
                "partialFilterExpression": {"url_keys": NOT_BLANK},
            },
            {"name": "feed_url", "fields": ["feed_url"]},
            {"name": "status", "fields": ["episode_sync_status", "episode_sync_error", "feed_host"]},
            {"name": "host", "fields": ["feed_host"]},
            {"name": "newest", "fields": ["-created_at"]},
            {"name": "search", "fields": ["search_terms", "private", "same_as", "id"]},
            _where_set("episode_sync_put_off_until", "put_off"),
            _where_set("same_as", "same_as"),
            _where_set("journal.at", "journal"),
            _where_set("history_backfill_due_at", "backfill_due"),
            {
                "name": "backfill_lane",
                "fields": ["history_walk.lane", "history_backfill_due_at"],
                "partialFilterExpression": {"history_backfill_due_at": {"$exists": True}},
            },
            _where_set("websub_due_at", "websub_due"),
        ],
    }


class Favorite(Base):
    id = ObjectIdField(primary_key=True)
    podcast_id = DynamicField(required=True)
    subscriber = StringField(required=True)

    meta = {
        "collection": "podcast_favorites",
        "indexes": [{"name": "subscriber", "fields": ["podcast_id", "subscriber"], "unique": True}],
    }
