"""What a good answer leaves on its podcast for later: validators, dates, and work for others. Pure."""

from datetime import datetime

from podsync.clock import EPOCH
from podsync.episodes import listing
from podsync.episodes.listing import Row
from podsync.fetch import Response, rules
from podsync.parse.model import Show
from podsync.store.documents import Record
from podsync.sync.show import websub_offer

UNFINISHED_HISTORY = (None, "pending", "running")
MOST_NEW_AT_ONCE = 5


def validators(response: Response, now: datetime) -> Record:
    etag, last_modified = rules.validators(response.headers, now)
    return {"episode_sync_etag": etag, "episode_sync_last_modified": last_modified}


def dates(podcast: Record, rows: list[Row], now: datetime, *, whole: bool = True) -> Record:
    """Only a whole listing can move the latest date back."""
    fields: Record = {"upcoming_publish_date": listing.upcoming(rows, now)} if whole else {}
    latest, earliest = listing.latest(rows, now), listing.earliest(rows)
    if latest and (whole or latest > (podcast.get("latest_episode_publish_date") or EPOCH)):
        fields["latest_episode_publish_date"] = latest
    if earliest:
        fields["history_earliest_publish_date"] = min(
            earliest, podcast.get("history_earliest_publish_date") or earliest
        )
    return fields


def links(
    podcast: Record, show: Show, response: Response, items: int, now: datetime, *, slim: bool
) -> Record:
    fields: Record = {
        "first_page": {
            "next_url": show.next_url,
            "prev_archive_url": show.prev_archive_url,
            "complete": show.history_complete,
            "items": items,
        }
    }
    due = {"history_backfill_status": "pending", "history_backfill_due_at": now}
    status, before = podcast.get("history_backfill_status"), podcast.get("first_page")
    if not before:
        fields |= due if status in UNFINISHED_HISTORY else {}
    elif (podcast.get("history_is_slim") and not slim) or _is_outdated(status, before, fields["first_page"]):
        fields |= due | {"history_walk": {}, "history_backfill_next_url": None, "history_is_slim": False}
    offer = websub_offer(show, podcast["feed_url"], response.headers)
    if offer != podcast.get("websub_offer"):
        fields |= {"websub_offer": offer, "websub_due_at": now}
    return fields


def _is_outdated(status: str | None, before: Record, page: Record) -> bool:
    """Whether a history was judged before the feed linked older pages, or before it raised its cap."""
    if status == "running" or _has_link(before):
        return False
    return _has_link(page) or (
        status == "source_limited" and page["items"] > before["items"] + MOST_NEW_AT_ONCE
    )


def _has_link(page: Record) -> bool:
    return bool(page["next_url"] or page["prev_archive_url"])
