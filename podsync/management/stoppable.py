"""The syncer of a command that works here and now."""

import signal
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager

from podsync.logs import configure_logging
from podsync.services import Services
from podsync.sync.syncer import Syncer


@contextmanager
def stoppable_syncer(services: Services, max_seconds: float | None = None) -> Iterator[Syncer]:
    """A signal or the deadline stops it, so that leases are released and the summary is still printed."""
    configure_logging(services.settings.model_copy(update={"log_level": "warning"}))
    with closing(Syncer(services)) as syncer:
        deadline = threading.Timer(max_seconds or threading.TIMEOUT_MAX, syncer.gate.stop)
        deadline.daemon = True
        deadline.start()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: syncer.gate.stop())
        yield syncer
