"""Episodes, the events about them, and the overflow of the journal that writes both."""

from mongoengine import (
    BinaryField,
    BooleanField,
    DateTimeField,
    DictField,
    DynamicField,
    IntField,
    ObjectIdField,
    StringField,
)

from podsync.store.documents.base import NOT_BLANK, Base


class Episode(Base):
    """The other details (`podsync.parse.EPISODE_DETAIL_FIELDS`) are stored beside these."""

    podcast_id = DynamicField(required=True)
    dedupe_key = StringField()
    guid = StringField()
    title = StringField()
    description = StringField()
    publish_date = DateTimeField()
    duration_seconds = IntField()
    enclosure_url = StringField()
    enclosure_type = StringField()
    enclosure_length = IntField()
    missed_at = DateTimeField()
    gone = BooleanField(default=False)
    duplicate_of = DynamicField()
    source = StringField(choices=("feed", "push", "history", "podcast_index"), default="feed")
    created_at = DateTimeField()

    pushed_at = DateTimeField()
    details_digest = BinaryField()
    fence = IntField()  # the podcast's revision that last wrote this

    meta = {
        "collection": "episodes",
        "indexes": [
            {
                "name": "dedupe_key",
                "fields": ["podcast_id", "dedupe_key"],
                "unique": True,
                "partialFilterExpression": {"dedupe_key": NOT_BLANK},
            },
            {
                "name": "guid",
                "fields": ["podcast_id", "guid"],
                "partialFilterExpression": {"guid": NOT_BLANK},
            },
            {"name": "newest", "fields": ["podcast_id", "-publish_date", "-id"]},
        ],
    }


class Event(Base):
    """The fields of each type are stored beside these."""

    position = IntField(primary_key=True)  # 1, 2, 3, ... without gaps
    event_id = StringField(required=True)
    type = StringField(required=True)
    podcast_id = DynamicField(required=True)
    created_at = DateTimeField(required=True)

    meta = {
        "collection": "podcast_events",
        "indexes": [{"name": "event_id", "fields": ["event_id"], "unique": True}],
    }


class JournalPart(Base):
    """A piece of a change that is too large to sit in its podcast."""

    journal_id = ObjectIdField(required=True)
    number = IntField(required=True)
    created_at = DateTimeField(required=True)
    part = DictField(required=True)

    meta = {
        "collection": "podcast_journal",
        "indexes": [{"name": "parts", "fields": ["journal_id", "number"]}],
    }
