"""Reading the page at a podcast's cursor."""

from podsync.catalogue.addresses import login_of
from podsync.episodes.model import View
from podsync.errors import FeedError
from podsync.fetch import Request
from podsync.history import paging
from podsync.history.overlap import shares_an_episode
from podsync.history.walk import Walk
from podsync.limits import Visit
from podsync.parse import Feed, parse_feed
from podsync.services import Services
from podsync.store.documents import Record
from podsync.sync.merge import merge
from podsync.sync.syncer import Syncer
from podsync.turns import memory_for
from podsync.urls import host_of


def read_page(syncer: Syncer, visit: Visit, podcast: Record, walk: Walk) -> Walk:
    """Makes at most one request. Raises FeedError if the page is to be tried again."""
    if not walk.cursor:  # the app cleared it, which starts the walk afresh
        return Walk()
    services = syncer.services
    request = Request(walk.cursor, login=login_of(syncer.credentials, podcast), attempts=1)
    try:
        response = syncer.fetcher.fetch(request, visit)
        with memory_for(response.body):
            page = parse_feed(response.body, response.url, slim=services.settings.slim)
            _store(services, podcast, page, walk)
    except FeedError as error:
        if not paging.is_for_good(error, walk.cursor, podcast["feed_url"]):
            raise
        return paging.without_page(walk, cause_of(error, walk))
    return paging.after_page(walk, page, response.url, services.settings.backfill_max_pages)


def cause_of(error: FeedError, walk: Walk) -> str:
    """Names a page by number and host, since its URL can hold a token."""
    source = f"page {walk.pages + 2} at {host_of(walk.cursor)}" if walk.cursor else "the Podcast Index"
    return f"{error.code}: {source}: {error}"


def _store(services: Services, podcast: Record, page: Feed, walk: Walk) -> None:
    is_ours = paging.is_same_show(podcast, page.show)
    if is_ours is None:
        is_ours = not page.episodes or shares_an_episode(services, podcast["_id"], page.episodes)
    if not is_ours:
        raise FeedError("other_show", "it belongs to another show, so nothing was taken from it")
    merge(services, podcast["_id"], page.episodes, View.HISTORY, walk_start=walk.start)
    if any(problem.code == "cut_off" for problem in page.problems):
        raise FeedError("cut_off", "the document ends early")
