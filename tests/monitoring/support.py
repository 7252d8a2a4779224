"""Catalogues in a known state."""

from podsync import clock
from podsync.ids import new_id
from podsync.monitoring.sampler import sample_health
from podsync.store.documents.monitoring import HealthSample


def ago(seconds):
    return clock.after(clock.now(), -seconds)


def checked(seconds_ago=60, *, interval=3600, **fields):
    """A podcast as a good check leaves it."""
    podcast_id = new_id()
    return {
        "_id": podcast_id,
        "feed_url": f"http://127.0.0.1:9/{podcast_id}",
        "feed_host": "127.0.0.1",
        "created_at": ago(10**6),
        "episode_sync_status": "ok",
        "last_episode_sync_success_at": ago(seconds_ago),
        "episode_sync_interval_seconds": interval,
        "next_episode_sync_at": ago(seconds_ago - interval + 150),
    } | fields


def favorite(seconds_ago=60, **fields):
    return checked(seconds_ago, interval=900, is_favorite=True, **fields)


def failing(code="timeout", host="127.0.0.1", wait=100, **fields):
    failure = {"episode_sync_status": "failing", "episode_sync_error": code, "feed_host": host}
    waiting = {"consecutive_episode_sync_failures": 1, "next_episode_sync_at": ago(-wait)}
    return checked(9000) | failure | waiting | fields


def insert(system, *podcasts):
    return system.services.podcasts.insert_many(podcasts).inserted_ids


def stored_samples(system):
    return system.services.collection(HealthSample).find(sort=[("_id", 1)]).to_list()


def sample_at(system, monkeypatch, moment):
    with monkeypatch.context() as patch:
        patch.setattr(clock, "now", lambda: moment)
        sample_health(system.services)
