"""WebSub subscriptions, refused webhooks, and how far webhooks and Podping have got."""

from mongoengine import BooleanField, DateTimeField, DynamicField, IntField, ListField, StringField

from podsync.clock import EPOCH
from podsync.store.documents.base import Base

# Set on a subscription, this has the hub told to end it.
LEAVING = {"state": "leaving", "due_at": EPOCH}


class Subscription(Base):
    """One callback URL. A renewal is a new subscription, so the old one holds until that is verified."""

    token = StringField(primary_key=True)  # the end of the callback URL
    podcast_id = DynamicField(required=True)
    hub = StringField(required=True)
    topic = StringField(required=True)
    callback = StringField(required=True)
    secret = StringField(required=True)
    private = BooleanField()  # the topic is a secret
    trusted = BooleanField()  # otherwise a push only triggers a fetch
    state = StringField(choices=("pending", "active", "refused", "leaving", "left"))
    attempt = IntField()  # of the requests since the last that was verified
    renew_at = DateTimeField()  # when to ask the hub again
    due_at = DateTimeField(required=True)  # when to unsubscribe if it is leaving, or else to forget it

    meta = {
        "collection": "podcast_websub_subscriptions",
        "indexes": [{"name": "podcast", "fields": ["podcast_id"]}, {"name": "due", "fields": ["due_at"]}],
    }


class WebhookRetry(Base):
    """An event that the receiver did not take, set aside so that later ones can pass."""

    position = IntField(primary_key=True)
    event_id = StringField(required=True)
    created_at = DateTimeField(required=True)  # the event's
    attempts = IntField(required=True)
    error = StringField()
    due_at = DateTimeField(required=True)

    meta = {"collection": "podcast_webhook_retries", "indexes": [{"name": "due", "fields": ["due_at"]}]}


class PushProgress(Base):
    name = StringField(primary_key=True, choices=("webhooks", "podping"))
    position = IntField()  # the last event delivered or set aside, or the last block read

    lock_token = StringField()
    locked_until = DateTimeField()
    failures = IntField()  # in a row
    paused_until = DateTimeField()

    block_at = DateTimeField()
    accounts = ListField(StringField())  # whose pings are trusted
    waiting = ListField(DynamicField())  # podcasts whose last ping is being held back

    meta = {"collection": "podcast_push_progress"}
