"""Which podcasts an operator means."""

from collections.abc import Iterable, Sequence

from podsync import clock
from podsync.catalogue.finding import find_podcast, selection
from podsync.dispatch import leases
from podsync.dispatch.due import ACTIVE, EARLIEST_FIRST, EITHER, due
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
    to_enqueue: int = 0,
) -> list[Record]:
    """Those named; or the active ones that are selected, most overdue first; or else the due ones.

    With `to_enqueue`, a selection is cut to that many, and leaves out those that the workers have already.
    """
    if names:
        named = [_named(services, name) for name in names]
        return list({podcast["_id"]: podcast for podcast in named}.values())
    now = clock.now()
    free = leases.free(now) if to_enqueue else {}
    if everything or host or status:
        host = host_of(clean_feed_url(host if "://" in host else f"http://{host}")) if host else None
        query = ACTIVE | {"is_favorite": EITHER} | selection(status=status, host=host) | free
        podcasts = [p for p in _find(services, query, to_enqueue) if host in (None, host_of(p["feed_url"]))]
    else:
        available = free or leases.free_or(now, "queued", "urgent")
        queries = [due(now, favorite=favorite) | available for favorite in (True, False)]
        podcasts = [podcast for query in queries for podcast in _find(services, query, to_enqueue)]
    return podcasts[: to_enqueue or None]


def _find(services: Services, query: Record, most: int) -> Iterable[Record]:
    return services.podcasts.find(query, FIELDS, sort=EARLIEST_FIRST, limit=most, allow_disk_use=True)


def _named(services: Services, name: str) -> Record:
    podcast = find_podcast(services, name)
    if podcast.get("local") or not podcast.get("feed_url"):
        raise PodsyncError(f"podcast {podcast['_id']} is local, so there is no feed to fetch")
    return podcast
