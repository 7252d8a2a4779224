"""The app, and what the tasks of one process share."""

import atexit
import gc
import threading
from contextlib import closing
from functools import cache
from typing import Any

from celery import Celery, signals
from pymongo.errors import PyMongoError

import celeryconfig
from podsync.errors import PodsyncError
from podsync.fetch.credentials import Credentials
from podsync.logs import configure_logging, scrub
from podsync.services import Services
from podsync.settings import load_settings
from podsync.stack import with_service_urls
from podsync.store.migrations import require_migrated
from podsync.sync.syncer import Syncer

settings = with_service_urls(load_settings())
app = Celery("podsync", fixups=[])
app.config_from_object(celeryconfig)

_first_use = threading.Lock()


@cache
def _syncer() -> Syncer:
    services = Services(settings)
    atexit.register(services.close)
    return Syncer(services, slots=settings.worker_concurrency)


def syncer() -> Syncer:
    """Made at first use, so after a fork if the pool forks."""
    with _first_use:
        return _syncer()


def services() -> Services:
    return syncer().services


@signals.setup_logging.connect
def _log_as_json(**_: Any) -> None:
    configure_logging(settings)


@signals.worker_init.connect
def _refuse_unless_ready(**_: Any) -> None:
    try:
        Credentials(settings.credentials_file).load()
        with closing(Services(settings)) as trial:
            trial.check_urls()
            require_migrated(trial)
    except (PodsyncError, PyMongoError) as error:
        raise SystemExit(f"podsync: the worker cannot start: {scrub(str(error))}") from None


@signals.worker_ready.connect
def _collect_less_often(**_: Any) -> None:
    """A sync makes many objects and few cycles, and what the imports made never dies."""
    gc.freeze()
    gc.set_threshold(20_000)


@signals.worker_shutting_down.connect
def _release_jobs(**_: Any) -> None:
    """Fetches are cut and their podcasts stay due, so a worker stops within moments."""
    threading.Thread(target=lambda: syncer().gate.stop()).start()
