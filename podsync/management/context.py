"""The services that a command works with."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from podsync.services import Services
from podsync.settings import Settings, load_settings
from podsync.stack import service_urls
from podsync.store.migrations import migrate, require_migrated


@contextmanager
def connected(*, migrated: bool = True, settings: Settings | None = None) -> Iterator[Services]:
    """The local stack is ours to migrate; any other database must have been migrated by its operator."""
    settings = settings or load_settings()
    with service_urls(settings) as with_urls, closing(Services(with_urls)) as services:
        services.check_urls()
        if migrated and settings.mongo_url:
            require_migrated(services)
        elif migrated:
            migrate(services)
        yield services
