"""The app's feed of events."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict, Field

from podsync.events.reading import read_events
from podsync.web.errors import documented
from podsync.web.routes.common import Limit, services_of

router = APIRouter(tags=["App"], responses=documented(401, 403, 410, 422, 503))


class Event(BaseModel):
    """Each type has further fields, the same as in its webhook."""

    model_config = ConfigDict(extra="allow")

    id: str = Field(description="A repeat of an event has the same id.")
    type: str = Field(examples=["episode.added"])
    podcast_id: str
    created_at: datetime


class EventPage(BaseModel):
    events: list[Event]
    next_cursor: str = Field(description="Send it as `after` in the next poll, also if there were no events.")


@router.get("/events")
def list_events(
    request: Request,
    after: Annotated[str | None, Query(description="The last `next_cursor`. Without it, the oldest.")] = None,
    cursor: Annotated[str | None, Query(description="Another name for `after`, as in the lists.")] = None,
    limit: Limit = 100,
) -> EventPage:
    """What happened, oldest first and without gaps. A cursor whose events are no longer kept gets 410."""
    events, next_cursor = read_events(services_of(request), after or cursor, limit)
    return EventPage.model_validate({"events": events, "next_cursor": next_cursor})
