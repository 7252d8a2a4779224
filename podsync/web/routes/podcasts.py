"""The app's routes for podcasts and their episodes."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from podsync.catalogue import favorites
from podsync.catalogue.adding import add_podcasts
from podsync.store.documents import Record
from podsync.urls import clean_feed_url
from podsync.web import paging, views
from podsync.web.errors import documented
from podsync.web.replies import EpisodePage, Podcast, PodcastPage, Sync
from podsync.web.routes.common import (
    Cursor,
    Limit,
    PodcastId,
    json_reply,
    load_podcast,
    refresher_of,
    services_of,
)

router = APIRouter(tags=["App"], responses=documented(401, 403, 422, 503))

FAVORITE = "/podcasts/{id}/favorites/{subscriber:path}"
Subscriber = Annotated[str, Path(min_length=1, max_length=256, description="The app's id of a listener.")]


class NewPodcast(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    feed_url: str = Field(examples=["https://feeds.example/show.xml"])
    private: bool | None = Field(True, description="Only `false` makes a new podcast public.")


@router.get("/podcasts", response_model=PodcastPage)
def search_podcasts(
    request: Request,
    q: Annotated[str, Query(max_length=1000, description="Starts of words of the title or author.")] = "",
    cursor: Cursor = None,
    limit: Limit = 50,
) -> Response:
    """Public podcasts that match every word, or all of them without `q`. A search refreshes stale ones."""
    found, next_cursor = paging.podcast_page(services_of(request), q.strip(), cursor, limit)
    podcasts = [views.podcast_reply(p, _sync(request, p, refresh=bool(q.strip()))) for p in found]
    return json_reply(PodcastPage(podcasts=podcasts, next_cursor=next_cursor))


@router.post(
    "/podcasts",
    status_code=201,
    responses={200: {"model": Podcast, "description": "It was there already"}, **documented(400, 413)},
)
def add_podcast(request: Request, response: Response, body: NewPodcast) -> Podcast:
    """Adds a feed and has it fetched soon. A podcast that has the URL already is returned unchanged."""
    feeds = [(clean_feed_url(body.feed_url), None)]
    [[added]] = add_podcasts(services_of(request), feeds, private=body.private is not False)
    response.status_code = 201 if added.created else 200
    return open_podcast(request, str(added.id))


@router.get("/podcasts/{id}", responses=documented(404))
def open_podcast(request: Request, id: PodcastId) -> Podcast:
    """The stored podcast, private or not. A stale one is refreshed in the background."""
    podcast = load_podcast(services_of(request), id, views.PODCAST_FIELDS)
    return views.podcast_reply(podcast, _sync(request, podcast))


@router.get("/podcasts/{id}/episodes", response_model=EpisodePage, responses=documented(404))
def list_episodes(
    request: Request,
    id: PodcastId,
    cursor: Cursor = None,
    limit: Limit = 50,
    include_gone: Annotated[bool, Query(description="Also those that the host took out.")] = False,
) -> Response:
    """The stored episodes, newest first and undated last. A stale podcast is refreshed in the background."""
    services = services_of(request)
    podcast = load_podcast(services, id, views.STATE_FIELDS)
    found, next_cursor = paging.episode_page(
        services, podcast["_id"], cursor, limit, include_gone=include_gone
    )
    page = {"episodes": views.without_feed_links(found, podcast), "next_cursor": next_cursor}
    return json_reply(EpisodePage.model_validate(page | {"sync": _sync(request, podcast)}))


@router.put(FAVORITE, responses=documented(404))
def add_favorite(request: Request, id: PodcastId, subscriber: Subscriber) -> Podcast:
    """Safe to repeat. A favourite is checked more often, and a stale one is refreshed in the background."""
    services = services_of(request)
    favorites.add_favorite(services, [load_podcast(services, id, {"_id": 1})["_id"]], subscriber)
    return open_podcast(request, id)


@router.delete(FAVORITE, responses=documented(404))
def remove_favorite(request: Request, id: PodcastId, subscriber: Subscriber) -> Podcast:
    """Safe to repeat. The podcast stays a favourite while another subscriber has it."""
    services = services_of(request)
    favorites.remove_favorite(services, load_podcast(services, id, {"_id": 1})["_id"], subscriber)
    podcast = load_podcast(services, id, views.PODCAST_FIELDS)
    return views.podcast_reply(podcast, _sync(request, podcast, refresh=False))


def _sync(request: Request, podcast: Record, *, refresh: bool = True) -> Sync:
    asked = refresh and refresher_of(request).ask([podcast])
    return views.sync_state(podcast, services_of(request).settings, asked=asked)
