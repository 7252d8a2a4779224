"""The operator's routes."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from podsync.catalogue import editing
from podsync.catalogue.finding import PODCAST_FIELDS
from podsync.dispatch.on_demand import MOST_BY_HAND, enqueue_by_hand
from podsync.history import request_backfill
from podsync.monitoring.status import read_status
from podsync.store.documents import Record
from podsync.sync.selection import select
from podsync.urls import clean_feed_url
from podsync.web import views
from podsync.web.errors import documented
from podsync.web.replies import AdminPodcast, Id
from podsync.web.routes.common import PodcastId, load_podcast, services_of

router = APIRouter(prefix="/admin", tags=["Admin"], responses=documented(401, 403, 503))

FORCE = "Fetch and read the whole feed, even if it seems unchanged."
_EXACT = ConfigDict(extra="forbid", strict=True)


class Selection(BaseModel):
    """With nothing selected, the podcasts that are due."""

    model_config = _EXACT

    ids: list[str] = Field(
        default=[], max_length=MOST_BY_HAND, description="These, whatever else is selected."
    )
    all: bool = Field(default=False, description="Every active podcast, most overdue first.")
    host: str | None = None
    status: Literal["pending", "ok", "failing", "unavailable"] | None = None
    force: bool = Field(default=False, description=FORCE)


class Changes(BaseModel):
    model_config = _EXACT

    feed_url: str | None = Field(None, description="The id and the episodes stay.")
    paused: bool | None = None
    private: bool | None = None


class Enqueued(BaseModel):
    enqueued: int = Field(description="Those that are queued or being checked already are not counted.")
    ids: list[Id]


class Removed(BaseModel):
    id: Id
    episodes_removed: int


@router.get("/status")
def system_status(request: Request) -> dict[str, Any]:
    """What `podsync status --json` prints."""
    return read_status(services_of(request))


@router.post("/sync", status_code=202, responses=documented(400, 404, 409, 413, 422))
def sync_podcasts(request: Request, body: Selection | None = None) -> Enqueued:
    """Hands at most 500 podcasts to the workers. Call it again for the next 500."""
    services, chosen = services_of(request), body or Selection()
    podcasts = select(
        services,
        chosen.ids,
        everything=chosen.all,
        host=chosen.host,
        status=chosen.status,
        to_enqueue=MOST_BY_HAND,
    )
    ids = enqueue_by_hand(services, [podcast["_id"] for podcast in podcasts], force=chosen.force)
    return Enqueued.model_validate({"enqueued": len(ids), "ids": ids})


@router.post("/podcasts/{id}/sync", status_code=202, responses=documented(404, 409, 422))
def sync_podcast(
    request: Request, id: PodcastId, force: Annotated[bool, Query(description=FORCE)] = False
) -> Enqueued:
    """Has the podcast checked next, even if it is not due, or is paused or gone."""
    return sync_podcasts(request, Selection(ids=[str(_load(request, id)["_id"])], force=force))


@router.post("/podcasts/{id}/backfill", status_code=202, responses=documented(404, 409, 422))
def backfill_podcast(
    request: Request,
    id: PodcastId,
    restart: Annotated[bool, Query(description="Start from the first page instead of resuming.")] = False,
) -> AdminPodcast:
    """Has the podcast's history filled in."""
    services = services_of(request)
    [podcast] = select(services, [str(_load(request, id)["_id"])])  # refuses a local one
    request_backfill(services, podcast["_id"], restart=restart)
    return views.admin_reply(_load(request, id), services.settings)


@router.patch("/podcasts/{id}", responses=documented(400, 404, 409, 413, 422))
def update_podcast(request: Request, id: PodcastId, body: Changes) -> AdminPodcast:
    """Changes the fields that are given. If another podcast has the feed URL, nothing changes."""
    services, podcast = services_of(request), _load(request, id)
    if body.feed_url is not None:
        editing.change_url(services, podcast, clean_feed_url(body.feed_url))
    if body.paused is not None:
        editing.set_paused(services, podcast["_id"], paused=body.paused)
    if body.private is not None:
        editing.set_private(services, podcast, private=body.private)
    return views.admin_reply(_load(request, id), services.settings)


@router.delete("/podcasts/{id}", responses=documented(404, 422))
def remove_podcast(request: Request, id: PodcastId) -> Removed:
    """Deletes the podcast, its episodes and its favourites."""
    return Removed(
        id=id, episodes_removed=editing.remove_podcast(services_of(request), _load(request, id)["_id"])
    )


def _load(request: Request, podcast_id: str) -> Record:
    return load_podcast(services_of(request), podcast_id, PODCAST_FIELDS)
