"""What the sampler keeps. Both collections are read by `_id` alone."""

from mongoengine import BooleanField, DateTimeField, DictField, FloatField, IntField, StringField

from podsync.store.documents.base import Base


class HealthSample(Base):
    """The state at one tick, and what happened since the sample before."""

    at = DateTimeField(primary_key=True)
    tick_seconds = FloatField()
    dispatch_enabled = BooleanField()
    active = IntField()
    coverage = FloatField()
    on_time = FloatField()
    late_favorites = IntField()
    failing_share = FloatField()
    queue_length = IntField()
    queue_age_seconds = FloatField()
    queue_age_limit_seconds = FloatField()

    seconds = FloatField()
    checks = IntField()
    failures = IntField()
    episodes_added = IntField()
    late_favorite_checks = IntField()
    totals = DictField()  # the running totals that those four are differences of

    meta = {"collection": "podcast_health_samples"}


class HealthNote(Base):
    """The latest of something: the census, the lateness, the backfill's progress, the alerts."""

    name = StringField(primary_key=True)
    at = DateTimeField()
    value = DictField()

    meta = {"collection": "podcast_health_notes"}
