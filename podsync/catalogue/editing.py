"""An operator's changes to a podcast."""

from collections.abc import Sequence

from podsync import clock
from podsync.catalogue.addresses import holder_of, login_of, set_address
from podsync.dispatch import leases
from podsync.errors import PodsyncError, UsageError
from podsync.fetch.credentials import Credentials
from podsync.ids import Id
from podsync.jobs import WEBSUB
from podsync.services import Services
from podsync.store.documents import Favorite, Record
from podsync.store.documents.push import LEAVING, Subscription
from podsync.urls import url_key


class UrlTakenError(PodsyncError):
    """Another podcast has the URL."""


def change_url(services: Services, podcast: Record, url: str) -> None:
    """A fresh start at a clean URL. A sync that is reading the old one loses its lease."""
    holder = holder_of(services, url, {"_id": 1})
    if holder and holder["_id"] != podcast["_id"]:
        raise UrlTakenError(f"podcast {holder['_id']} already has that feed URL")
    fresh_start = leases.NO_LEASE | {
        "next_episode_sync_at": clock.now(),
        "episode_sync_promised_since": clock.now(),
        "episode_sync_reason": "Checked at once, because its URL was changed.",
        "episode_sync_not_before": None,
        "consecutive_episode_sync_failures": 0,
        "consecutive_not_found": 0,
        "declared_move": None,
        "gone": False,
        "local": False,
    }
    one, abandoned = {"_id": podcast["_id"]}, podcast.get("feed_url")
    is_undo = url in (podcast.get("previous_feed_urls") or ())
    set_address(services, podcast, url, one, fresh_start)
    # Going back shows the other URL to have been a mistake, so it must be free for its own show.
    if is_undo and abandoned and url_key(abandoned) != url_key(url):
        services.podcasts.update_one(
            one, {"$pull": {"url_keys": url_key(abandoned), "previous_feed_urls": abandoned}}
        )


def set_paused(services: Services, podcast_id: Id, *, paused: bool) -> None:
    one = {"_id": podcast_id}
    if paused:
        services.podcasts.update_one(one, {"$set": {"paused": True}})
        services.podcasts.update_one(one | leases.NOT_STARTED, {"$set": leases.NO_LEASE})
    else:
        resumed = {"paused": False, "episode_sync_promised_since": clock.now()}
        services.podcasts.update_one(one | {"paused": True}, {"$set": resumed})


def make_private(services: Services, podcast_ids: Sequence[Id]) -> None:
    fields = {"private": True, "private_while_blocked": False}
    services.podcasts.update_many({"_id": {"$in": list(podcast_ids)}}, {"$set": fields})


def set_private(services: Services, podcast: Record, *, private: bool) -> None:
    if private:
        make_private(services, [podcast["_id"]])
        return
    if podcast.get("private_while_blocked"):
        raise UsageError("it stays private while its feed blocks directories")
    if podcast.get("feed_url") and login_of(Credentials(services.settings.credentials_file), podcast):
        raise UsageError("it stays private while PODSYNC_CREDENTIALS_FILE has a login for it")
    # The next sync reads the whole feed, and so finds a block tag that made no difference until now.
    services.podcasts.update_one(
        {"_id": podcast["_id"]}, {"$set": {"private": False, "episode_sync_reader": None}}
    )


def set_index_id(services: Services, podcast_id: Id, index_id: int) -> None:
    services.podcasts.update_one({"_id": podcast_id}, {"$set": {"podcast_index_id": index_id}})


def remove_podcast(services: Services, podcast_id: Id) -> int:
    """Returns how many episodes went with it. Interrupted, it can be run again."""
    one, its = {"_id": podcast_id}, {"podcast_id": podcast_id}
    stopped = leases.NO_LEASE | {"paused": True, "episode_sync_reader": None}
    services.podcasts.update_one(one, {"$set": stopped})
    removed = services.episodes.delete_many(its).deleted_count
    services.collection(Favorite).delete_many(its)
    services.podcasts.update_many({"same_as": podcast_id}, {"$unset": {"same_as": 1}})
    services.podcasts.delete_one(one)
    services.collection(Subscription).update_many(its, {"$set": LEAVING})
    # A writer may have added some meanwhile. One that is later still finds no podcast, and tidies up itself.
    removed += services.episodes.delete_many(its).deleted_count
    if services.settings.public_url:
        services.jobs.wake(WEBSUB)
    return removed
