"""What the routes return. These fields are an allow-list: nothing else of a document gets out."""

from datetime import datetime
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, GetPydanticSchema
from pydantic_core import core_schema

from podsync.web import details


def _or_else(default: object) -> GetPydanticSchema:
    """The app may have stored a value of another type, and that must not cost the whole reply."""
    return GetPydanticSchema(
        lambda source, handler: core_schema.with_default_schema(
            handler(source), default=default, on_error="default"
        )
    )


_LENIENT = _or_else(None)
Id = Annotated[str, BeforeValidator(str)]
Text = Annotated[str | None, _LENIENT]
Time = Annotated[datetime | None, _LENIENT]
Number = Annotated[int | float | None, _LENIENT]
Flag = Annotated[bool, _or_else(False)]
Words = Annotated[list[str] | None, _LENIENT]
Cursor = Annotated[str | None, Field(description="Send it as `cursor` for the next page. Null on the last.")]


class _Described(BaseModel):
    id: Id = Field(validation_alias="_id")
    title: Text = None
    subtitle: Text = None
    description: Text = Field(None, description="Sanitised HTML. Every other text is plain.")
    link: Text = None
    image_url: Text = None
    author: Text = None
    explicit: Annotated[bool | None, _LENIENT] = None
    categories: Words = None
    keywords: Words = None
    gone: Flag = False
    persons: Annotated[list[details.Person] | None, _LENIENT] = None
    locations: Annotated[list[details.Location] | None, _LENIENT] = None
    funding: Annotated[list[details.Funding] | None, _LENIENT] = None
    value: Annotated[list[details.Value] | None, _LENIENT] = None
    txt: Annotated[list[details.Txt] | None, _LENIENT] = None
    images: Annotated[list[details.Image] | None, _LENIENT] = None
    license: Annotated[details.License | None, _LENIENT] = None


class Episode(_Described):
    podcast_id: Id
    guid: Text = None
    publish_date: Time = None
    duration_seconds: Number = None
    enclosure_url: Text = None
    enclosure_type: Text = None
    enclosure_length: Number = None
    missed_at: Time = Field(None, description="Since when the feed no longer lists it.")
    blocked: Flag = Field(False, description="The feed asks directories to leave this episode out.")
    episode_type: Text = None
    episode_number: Number = None
    episode_display: Text = None
    season_number: Number = None
    season_name: Text = None
    chapters_url: Text = None
    chapters_type: Text = None
    chapters: Annotated[list[details.Chapter] | None, _LENIENT] = None
    transcripts: Annotated[list[details.Transcript] | None, _LENIENT] = None
    soundbites: Annotated[list[details.Soundbite] | None, _LENIENT] = None
    alternate_enclosures: Annotated[list[details.AlternateEnclosure] | None, _LENIENT] = None


class Sync(BaseModel):
    status: str = Field(description="`pending`, `ok`, `failing` or `unavailable`.")
    error: Text = Field(description="The code of the last check's failure.")
    stale: bool = Field(description="The last success is older than the podcast's interval.")
    refreshing: bool = Field(description="A check is under way, or has just been asked for.")
    last_success_at: Time
    next_sync_at: Time = Field(description="Null for a podcast that is local, paused or gone.")
    latest_episode_publish_date: Time
    history_status: str = Field(description="`pending`, `running`, `complete`, `source_limited` or `failed`.")
    history_earliest_publish_date: Time


class Podcast(_Described):
    guid: Text = Field(None, description="Null for a private podcast if it could be derived from its URL.")
    podcast_index_id: Number = None
    is_favorite: Flag = False
    private: Flag = False
    local: Flag = False
    paused: Flag = False
    changed_at: Time = None
    language: Text = None
    copyright: Text = None
    show_type: Text = None
    medium: Text = None
    complete: Flag = False
    locked: Flag = False
    trailers: Annotated[list[details.Trailer] | None, _LENIENT] = None
    podroll: Annotated[list[details.RemoteItem] | None, _LENIENT] = None
    live_items: Annotated[list[details.LiveItem] | None, _LENIENT] = None
    update_frequency: Annotated[details.UpdateFrequency | None, _LENIENT] = None
    sync: Sync


class PodcastPage(BaseModel):
    podcasts: list[Podcast]
    next_cursor: Cursor


class EpisodePage(BaseModel):
    episodes: list[Episode]
    next_cursor: Cursor
    sync: Sync


class Run(BaseModel):
    at: Time = None
    outcome: Text = None
    http_status: Number = None
    duration_ms: int = 0
    added: int = 0
    updated: int = 0
    error: Text = None
    codes: list[str] = []


class AdminPodcast(Podcast):
    """Only `/admin` returns this."""

    feed_url: Text = None
    previous_feed_urls: Words = None
    same_as: Id | None = Field(None, description="The podcast that had this feed URL first.")
    episode_sync_error_message: Text = None
    consecutive_episode_sync_failures: Number = 0
    last_http_status: Number = None
    next_check_reason: str
    history_backfill_reason: Text = None
    recent_runs: Annotated[list[Run] | None, _LENIENT] = None
