"""What the routes share."""

from typing import Annotated

from fastapi import Path, Query, Request, Security
from fastapi.security import HTTPBearer

from podsync.errors import NotFoundError
from podsync.ids import any_form
from podsync.services import Services
from podsync.store.documents import Record
from podsync.web.refresher import Refresher

PodcastId = Annotated[str, Path(max_length=256, description="The podcast's id.")]
Limit = Annotated[int, Query(ge=1, le=500, description="The most rows to return.")]
Cursor = Annotated[str | None, Query(max_length=1024, description="The `next_cursor` of the page before.")]

# These only describe. `podsync.web.guard` does the checking.
API_TOKEN = Security(HTTPBearer(scheme_name="api_token", description="Either token.", auto_error=False))
ADMIN_TOKEN = Security(HTTPBearer(scheme_name="admin_token", auto_error=False))


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def refresher_of(request: Request) -> Refresher:
    refresher: Refresher = request.app.state.refresher
    return refresher


def load_podcast(services: Services, podcast_id: str, fields: Record) -> Record:
    """By id alone: a feed URL in a path would end up in the logs of proxies."""
    if podcast := services.podcasts.find_one({"_id": any_form(podcast_id)}, fields):
        return podcast
    raise NotFoundError("no podcast has that id")
