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
    if not podcast.get("first_page") and podcast.get("history_backfill_status") in UNFINISHED_HISTORY:
        fields |= {"history_backfill_status": "pending", "history_backfill_due_at": now}
    if podcast.get("history_is_slim") and not slim:
        fields |= {
            "history_backfill_status": "pending",
            "history_backfill_due_at": now,
            "history_is_slim": False,
        }
        fields |= {"history_walk": {}, "history_backfill_next_url": None}
    offer = websub_offer(show, podcast["feed_url"], response.headers)
    if offer != podcast.get("websub_offer"):
        fields |= {"websub_offer": offer, "websub_due_at": now}
    return fields
