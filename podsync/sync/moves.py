"""Whether to believe a feed that says it has moved."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from podsync.episodes.model import Stored
from podsync.errors import FeedError, UsageError
from podsync.parse.model import Episode, Feed
from podsync.store.documents import Record
from podsync.urls import clean_feed_url, url_key


def declared_target(podcast: Record, declared: str | None, answered_at: str) -> str | None:
    """None when the feed points at itself, as many do, or back to where it just redirected from."""
    with suppress(UsageError):
        url = clean_feed_url(declared or "")
        upgrade = url.startswith("https:") and answered_at.startswith("http:")
        if upgrade or url_key(url) not in (url_key(podcast["feed_url"]), url_key(answered_at)):
            return url
    return None


def verify(
    podcast: Record, old_guid: str | None, old_episodes: Iterable[Episode | Stored], new: Feed, new_url: str
) -> None:
    """Raises FeedError with the reason unless the same show answers at the new URL and means to stay."""
    if not new.episodes:
        raise _refusal("the feed there has no episodes")
    if old_guid and new.show.guid and old_guid != new.show.guid:
        raise _refusal("the feed there has another podcast:guid")
    if not (old_guid and new.show.guid) and set(_marks(new.episodes)).isdisjoint(_marks(old_episodes)):
        raise _refusal("the feed there shares no episode with this one")
    visited = {url_key(url) for url in (podcast["feed_url"], *(podcast.get("previous_feed_urls") or ()))}
    if url_key(new.show.new_feed_url or new_url) in visited - {url_key(new_url)}:
        raise _refusal("the feed there declares a move back")


def _marks(episodes: Iterable[Episode | Stored]) -> Iterator[tuple[object, ...]]:
    for episode in episodes:
        marks = ("guid", episode.guid), ("url", episode.enclosure_url), (episode.title, episode.publish_date)
        yield from filter(all, marks)


def _refusal(reason: str) -> FeedError:
    return FeedError("move_unverified", reason)
