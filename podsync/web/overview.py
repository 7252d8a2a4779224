"""What the operator's pages read. Each read is bounded, whatever the size of the catalogue."""

from contextlib import suppress

from podsync import clock
from podsync.catalogue.finding import find_podcast, index_new_podcasts, matching
from podsync.errors import NotFoundError
from podsync.ids import parse_id
from podsync.monitoring.samples import latest_sample, read_samples
from podsync.monitoring.status import read_status
from podsync.services import Services
from podsync.store.documents import Record
from podsync.units import HOUR
from podsync.web.charts import POINTS, Timeline
from podsync.web.paging import MOST_INDEXED_AT_ONCE
from podsync.web.views import STATE_FIELDS

WINDOWS = {"15m": 0.25, "1h": 1, "6h": 6, "24h": 24, "7d": 7 * 24, "30d": 30 * 24}  # in hours
MOST_LISTED = 100
MOST_LATE = 6
ROW_FIELDS = STATE_FIELDS | dict.fromkeys(("title", "feed_host", "private"), 1)
FAILING = {"episode_sync_status": {"$in": ["failing", "unavailable"]}}


def dashboard(services: Services, window: str | None) -> Record:
    status, window = read_status(services), window or _fitting_window(services)
    samples = read_samples(services, hours=WINDOWS[window], most=POINTS)
    timeline = Timeline(samples, clock.now(), WINDOWS[window], status["dispatcher"]["tick_seconds"])
    charts = {"charts": timeline.charts(), "window": window, "windows": WINDOWS}
    return charts | {"status": status, "late": _most_late(services, status)}


def _fitting_window(services: Services) -> str:
    """A day, or less while there is less to show."""
    for name in ("15m", "1h", "6h"):
        if not latest_sample(services, clock.after(clock.now(), -WINDOWS[name] * HOUR)):
            return name
    return "24h"


def _most_late(services: Services, status: Record) -> list[Record]:
    worst = [*status["late_favorites"]["worst"], *status["coverage"]["worst"]]
    seconds = {row["id"]: row["seconds_late"] for row in worst}
    found = services.podcasts.find({"_id": {"$in": [*seconds, *map(parse_id, seconds)]}}, ROW_FIELDS)
    rows = [podcast | {"seconds_late": seconds[str(podcast["_id"])]} for podcast in found]
    return sorted(rows, key=lambda row: (not row.get("is_favorite"), -row["seconds_late"]))[:MOST_LATE]


def find_podcasts(services: Services, search: str, cause: str, host: str, *, failing: bool) -> list[Record]:
    """Private ones too. One more than is listed shows that there are more."""
    options: Record = {"limit": MOST_LISTED + 1, "batch_size": MOST_LISTED + 2}
    if search:
        return _search(services, search, options)
    if not (cause or host or failing):
        return services.podcasts.find({}, ROW_FIELDS, sort=[("created_at", -1)], **options).to_list()
    filters = {name: value for name, value in [("episode_sync_error", cause), ("feed_host", host)] if value}
    return services.podcasts.find(FAILING | filters, ROW_FIELDS, hint="status", **options).to_list()


def _search(services: Services, text: str, options: Record) -> list[Record]:
    """By id, feed URL, host or words."""
    with suppress(NotFoundError):
        return [find_podcast(services, text)]
    index_new_podcasts(services, most=MOST_INDEXED_AT_ONCE)
    found = services.podcasts.find({"feed_host": text.lower()}, ROW_FIELDS, **options).to_list()
    found = found or services.podcasts.find(matching(text), ROW_FIELDS, hint="search", **options).to_list()
    return sorted(found, key=lambda podcast: str(podcast.get("title")).casefold())
