"""What `podsync up` shows while it runs: a table on a terminal, plain lines anywhere else."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import NoReturn

from pymongo.errors import ConnectionFailure
from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from podsync import clock
from podsync.management.output import plain
from podsync.services import Services
from podsync.store.documents import Record

ROWS = 12
REFRESH_SECONDS = 0.5
# On a large catalogue, looking takes at most this share of the time.
LOOKING_SHARE = 0.05
ATTEMPT = "last_episode_sync_attempt_at"
FIELDS = ("title", "feed_host", "episode_sync_status", "episode_sync_error", "next_episode_sync_at", ATTEMPT)


@dataclass(frozen=True, slots=True)
class Row:
    """Equal rows tell the same news."""

    podcast_id: str
    name: str
    status: str
    episodes: int
    newest: str
    next_check: datetime | None = field(compare=False)


@dataclass(frozen=True, slots=True)
class Snapshot:
    totals: str
    rows: list[Row]


def show_progress(services: Services, require_health: Callable[[], None]) -> NoReturn:
    """Runs until `require_health` or a signal raises."""
    console = Console()
    if not console.is_terminal or console.is_dumb_terminal:
        _follow(services, require_health, PlainLines().show)
    with Live(console=console, auto_refresh=False) as live:
        _follow(services, require_health, lambda snapshot: live.update(_table(snapshot), refresh=True))


def _follow(
    services: Services, require_health: Callable[[], None], show: Callable[[Snapshot], None]
) -> NoReturn:
    next_look = 0.0
    while True:
        require_health()
        if (began := time.monotonic()) >= next_look:
            with suppress(ConnectionFailure):  # the workers outlast a restart of MongoDB, so we do too
                show(_look(services))
            next_look = began + min((time.monotonic() - began) / LOOKING_SHARE, 10)
        time.sleep(REFRESH_SECONDS)


def _look(services: Services) -> Snapshot:
    groups = services.podcasts.aggregate([{"$sortByCount": {"$ifNull": ["$episode_sync_status", "pending"]}}])
    counts = {group["_id"]: group["count"] for group in groups}
    statuses = "".join(f", {count:,} {plain(status)}" for status, count in sorted(counts.items()))
    episodes = services.episodes.estimated_document_count()
    totals = f"Podcasts: {sum(counts.values()):,}{statuses}. Episodes: {episodes:,}."
    recent = services.podcasts.find({ATTEMPT: {"$ne": None}}, FIELDS, sort=[(ATTEMPT, -1)], limit=ROWS)
    return Snapshot(totals, sorted((_row(services, podcast) for podcast in recent), key=lambda row: row.name))


def _row(services: Services, podcast: Record) -> Row:
    own = {"podcast_id": podcast["_id"]}
    newest = services.episodes.find_one(own, {"title": 1}, sort=[("publish_date", -1)]) or {}
    return Row(
        podcast_id=str(podcast["_id"]),
        name=plain(podcast.get("title") or podcast.get("feed_host")),
        status=plain(podcast.get("episode_sync_error") or podcast.get("episode_sync_status")),
        episodes=services.episodes.count_documents(own),
        newest=plain(newest.get("title")),
        next_check=podcast.get("next_episode_sync_at"),
    )


def _table(snapshot: Snapshot) -> Table:
    table = Table(
        box=None, caption=Text(snapshot.totals), caption_justify="left", pad_edge=False, expand=True
    )
    for heading, ratio in [("Podcast", 1), ("Status", 0), ("Episodes", 0), ("Newest", 1), ("Next check", 0)]:
        table.add_column(heading, no_wrap=True, ratio=ratio or None)
    for row in snapshot.rows:
        status = Text(row.status, style="green" if row.status == "ok" else "red")
        table.add_row(
            Text(row.name), status, f"{row.episodes:,}", Text(row.newest), _countdown(row.next_check)
        )
    return table


def _countdown(moment: datetime | None) -> str:
    if moment is None:
        return "-"
    seconds = (moment - clock.now()).total_seconds()
    if seconds < 1:
        return "now"
    return f"in {seconds:.0f} s" if seconds < 120 else f"in {seconds / 60:.0f} min"


class PlainLines:
    """Prints only what changed."""

    def __init__(self) -> None:
        self._totals = ""
        self._rows: dict[str, Row] = {}

    def show(self, snapshot: Snapshot) -> None:
        for row in snapshot.rows:
            if self._rows.get(row.podcast_id) != row:
                self._rows[row.podcast_id] = row
                print(
                    f"{row.name}: {row.status}, episodes: {row.episodes:,}, newest: {row.newest}", flush=True
                )
        if snapshot.totals != self._totals:
            self._totals = snapshot.totals
            print(snapshot.totals, flush=True)
