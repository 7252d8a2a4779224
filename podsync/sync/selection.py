"""Which podcasts an operator means."""

from collections.abc import Sequence

from podsync import clock
from podsync.catalogue.finding import find_podcast, selection
from podsync.dispatch import leases
from podsync.dispatch.due import ACTIVE, EARLIEST_FIRST, due
from podsync.errors import PodsyncError
from podsync.services import Services
from podsync.store.documents import Record
from podsync.urls import clean_feed_url, host_of

FIELDS = {"feed_url": 1, "last_episode_sync_success_at": 1}


def select(
    services: Services,
    names: Sequence[str] = (),
    *,
    everything: bool = False,
    host: str | None = None,
    status: str | None = None,
) -> list[Record]:
    """Those named; or the active ones that are selected, most overdue first; or else the due ones."""
    if names:
        return list(
            {podcast["_id"]: podcast for podcast in (_named(services, name) for name in names)}.values()
        )
    if everything or host or status:
        host = host_of(clean_feed_url(host if "://" in host else f"http://{host}")) if host else None
        query = ACTIVE | selection(status=status, host=host)
        podcasts = services.podcasts.find(query, FIELDS, sort=EARLIEST_FIRST, allow_disk_use=True)
        return [podcast for podcast in podcasts if host in (None, host_of(podcast["feed_url"]))]
    now = clock.now()
    available = leases.free_or(now, "queued", "urgent")
    queries = [due(now, favorite=favorite) | available for favorite in (True, False)]
    return [
        p for query in queries for p in services.podcasts.find(query, FIELDS, sort=EARLIEST_FIRST, hint="due")
    ]


def _named(services: Services, name: str) -> Record:
    podcast = find_podcast(services, name)
    if podcast.get("local") or not podcast.get("feed_url"):
        raise PodsyncError(f"podcast {podcast['_id']} is local, so there is no feed to fetch")
    return podcast
