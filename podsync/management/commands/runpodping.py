"""Follow Podping, and have the podcasts that it names synced at once."""

import logging
import signal
import threading
from contextlib import closing

import click

from podsync.errors import UsageError
from podsync.logs import configure_logging
from podsync.management.context import connected
from podsync.monitoring.sentry import init_sentry
from podsync.push.podping.follower import Follower
from podsync.settings import load_settings, variable

log = logging.getLogger("podsync.podping")


@click.command()
def command() -> None:
    settings, stopped = load_settings(), threading.Event()
    if not settings.podping_nodes:
        raise UsageError(f"{variable('podping_nodes')} names no node")
    configure_logging(settings)
    init_sentry(settings)
    with connected(settings=settings) as services, closing(Follower(services, stopped)) as follower:
        for number in (signal.SIGTERM, signal.SIGINT):
            # Setting an event takes its lock, which the interrupted thread may hold.
            signal.signal(number, lambda *_: threading.Thread(target=stopped.set).start())
        log.info("podping_started")
        follower.run()
        log.info("podping_stopped")
