"""What all backfills share."""

from mongoengine import DateTimeField, DictField, StringField

from podsync.store.documents.base import Base


class BackfillTurn(Base):
    """The only document. Whoever holds it may make the backfill's next request."""

    id = StringField(primary_key=True)
    token = StringField()
    until = DateTimeField()
    requested_at = DictField()  # by lane: when its latest request began

    meta = {"collection": "podcast_backfill_turn"}
