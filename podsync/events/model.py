"""Making events. They hold no feed or media URL, since those can hold tokens."""

from datetime import datetime
from typing import Any, Protocol

from podsync.ids import Id, new_token


class Titled(Protocol):
    title: str | None
    publish_date: datetime | None


def podcast_event(kind: str, podcast_id: Id, **fields: Any) -> dict[str, Any]:
    return {"event_id": new_token(), "type": kind, "podcast_id": podcast_id, **fields}


def episode_event(kind: str, podcast_id: Id, episode_id: Id, episode: Titled) -> dict[str, Any]:
    return podcast_event(
        kind, podcast_id, episode_id=episode_id, title=episode.title, publish_date=episode.publish_date
    )
