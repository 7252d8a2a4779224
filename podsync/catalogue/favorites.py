"""A podcast is a favourite while any subscriber has it."""

from collections.abc import Sequence

from podsync import clock
from podsync.dispatch.due import FALSE, reached
from podsync.ids import Id, new_id
from podsync.services import Services
from podsync.store.documents import Favorite
from podsync.store.duplicates import ignoring_duplicates

COMMAND_LINE = "podsync:command-line"


def add_favorite(services: Services, podcast_ids: Sequence[Id], subscriber: str) -> None:
    rows = [
        {"_id": new_id(), "podcast_id": podcast_id, "subscriber": subscriber} for podcast_id in podcast_ids
    ]
    with ignoring_duplicates():
        services.collection(Favorite).insert_many(rows, ordered=False)
    _promote(services, podcast_ids)


def remove_favorite(services: Services, podcast_id: Id, subscriber: str) -> None:
    favorites, others = services.collection(Favorite), {"podcast_id": podcast_id}
    favorites.delete_one(others | {"subscriber": subscriber})
    if favorites.find_one(others):
        return
    # One that the app itself marked as a favourite is not a listener's to withdraw.
    ours = {} if subscriber == COMMAND_LINE else {"favorite_by_subscribers": True}
    withdrawn = {"is_favorite": False, "favorite_by_subscribers": False}
    services.podcasts.update_one({"_id": podcast_id} | ours, {"$set": withdrawn})
    # Someone may have favourited it between the look and the write.
    if favorites.find_one(others):
        _promote(services, [podcast_id])


def _promote(services: Services, podcast_ids: Sequence[Id]) -> None:
    """Brings the next check forward to the favourites' interval, but cuts no failure wait short."""
    now, interval = clock.now(), services.settings.favorite_interval_seconds
    promise = {
        "is_favorite": True,
        "favorite_by_subscribers": True,
        "episode_sync_promised_since": now,
        "episode_sync_interval_seconds": interval,
    }
    sooner = {"$add": [{"$ifNull": ["$last_episode_sync_success_at", now]}, round(interval * 1000 / 2)]}
    reschedule = {
        "next_episode_sync_at": {"$min": [{"$ifNull": ["$next_episode_sync_at", now]}, sooner]},
        "episode_sync_reason": "Checked again soon, because it has become a favourite.",
    }
    chosen = {"_id": {"$in": list(podcast_ids)}, "is_favorite": FALSE}
    healthy = {
        "consecutive_episode_sync_failures": {"$in": [None, 0]},
        "episode_sync_not_before": reached(now),
    }
    services.podcasts.update_many(chosen | healthy, [{"$set": promise | reschedule}])
    services.podcasts.update_many(chosen, {"$set": promise})
