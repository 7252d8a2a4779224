"""A podcast's two steps at the Podcast Index: finding the show, then reading its episodes."""

from podsync.episodes.model import View
from podsync.history.index_client import IndexClient, IndexFeed
from podsync.history.overlap import runs_beside, shares_an_episode
from podsync.history.paging import titles_agree
from podsync.history.walk import Walk
from podsync.limits import Visit
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.documents import Record
from podsync.sync.merge import merge
from podsync.sync.syncer import Syncer
from podsync.urls import url_key


def may_ask_index(podcast: Record, settings: Settings) -> bool:
    return bool(settings.podcast_index_key) and not podcast.get("private")


def ask_index(syncer: Syncer, visit: Visit, podcast: Record, walk: Walk) -> Walk:
    """Makes at most one request. Raises FeedError if the Index is to be tried again."""
    services = syncer.services
    if not may_ask_index(podcast, services.settings):
        return _done(walk)
    client = IndexClient(services.settings, syncer.fetcher, visit)
    # The operator may have set another id since the show was found.
    if walk.index_id and podcast.get("podcast_index_id") in (None, walk.index_id):
        return _read_episodes(services, client, podcast, walk, walk.index_id)
    return _find(client, podcast, walk.but(index_id=None, index_total=None))


def _find(client: IndexClient, podcast: Record, walk: Walk) -> Walk:
    if index_id := podcast.get("podcast_index_id"):
        if found := client.find(id=index_id, guid=None):
            return walk.but(
                index_id=index_id, index_total=found.total, index_doubted=not _looks_ours(podcast, found)
            )
        return _done(walk, "the Podcast Index has no show with this podcast_index_id")
    guids = [*dict.fromkeys(filter(None, map(podcast.get, ("current_guid", "guid"))))][walk.lookups :]
    if guids and (found := client.find(id=None, guid=guids[0])):
        return walk.but(
            index_id=found.id, index_total=found.total, index_doubted=not _looks_ours(podcast, found)
        )
    return walk.but(lookups=walk.lookups + 1) if guids[1:] else _done(walk)


def _looks_ours(podcast: Record, found: IndexFeed) -> bool:
    """Feeds copy guids from templates and from each other."""
    same_url = url_key(podcast["feed_url"]) in map(url_key, found.urls)
    return same_url or titles_agree(podcast.get("title"), found.title)


def _read_episodes(
    services: Services, client: IndexClient, podcast: Record, walk: Walk, index_id: int
) -> Walk:
    items = client.episodes(index_id)
    if walk.index_doubted and podcast.get("podcast_index_id"):
        if runs_beside(services, podcast["_id"], items):
            return _done(walk.but(index_total=None, gap="this podcast_index_id belongs to another show"))
    elif walk.index_doubted and not shares_an_episode(services, podcast["_id"], items):
        return _done(walk.but(index_total=None), "the Podcast Index has another show under this guid")
    merge(services, podcast["_id"], items, View.INDEX)
    without_id = {"_id": podcast["_id"], "podcast_index_id": None}
    services.podcasts.update_one(without_id, {"$set": {"podcast_index_id": index_id}})
    return _done(walk)


def _done(walk: Walk, *notes: str) -> Walk:
    return walk.but(lane=None, index_done=True, notes=walk.notes + notes)
