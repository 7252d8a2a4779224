"""What the routes share."""

from typing import Annotated

from fastapi import Path, Query, Request, Response
from pydantic import BaseModel

from podsync.errors import NotFoundError
from podsync.ids import any_form
from podsync.services import Services
from podsync.store.documents import Record
from podsync.web.refresher import Refresher

PodcastId = Annotated[str, Path(max_length=256, description="The podcast's id.")]
Limit = Annotated[int, Query(ge=1, le=500, description="The most rows to return.")]
Cursor = Annotated[str | None, Query(max_length=1024, description="The `next_cursor` of the page before.")]


def services_of(request: Request) -> Services:
    services: Services = request.app.state.services
    return services


def refresher_of(request: Request) -> Refresher:
    refresher: Refresher = request.app.state.refresher
    return refresher


def json_reply(reply: BaseModel) -> Response:
    """Given a model, FastAPI would go to a thread a second time to check it."""
    return Response(reply.model_dump_json(), media_type="application/json")


def load_podcast(services: Services, podcast_id: str, fields: Record) -> Record:
    """By id alone: a feed URL in a path would end up in the logs of proxies."""
    if podcast := services.podcasts.find_one({"_id": any_form(podcast_id)}, fields):
        return podcast
    raise NotFoundError("no podcast has that id")
