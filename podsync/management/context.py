"""The services that a command works with."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from pymongo.errors import InvalidURI

from podsync.errors import UsageError
from podsync.services import Services
from podsync.settings import Settings, load_settings, variable
from podsync.stack import service_urls
from podsync.store.migrations import migrate, require_migrated


@contextmanager
def connected(*, migrated: bool = True, settings: Settings | None = None) -> Iterator[Services]:
    """The local stack is ours to migrate; any other database must have been migrated by its operator."""
    settings = settings or load_settings()
    with service_urls(settings) as with_urls, closing(Services(with_urls)) as services:
        _open_clients(services)
        if migrated and settings.mongo_url:
            require_migrated(services)
        elif migrated:
            migrate(services)
        yield services


def _open_clients(services: Services) -> None:
    """Waits for no server. The drivers' own words are left out, since they can quote part of a password."""
    for client, setting in [("db", "mongo_url"), ("redis", "redis_url")]:
        try:
            getattr(services, client)
        except ValueError, InvalidURI:
            advice = "Check its host, port and options, and percent-encode the password."
            raise UsageError(f"{variable(setting)} is not a valid URL. {advice}") from None
