"""Serve the HTTP API and the operator's pages."""

import click

from podsync.logs import configure_logging
from podsync.management.context import connected
from podsync.monitoring.sentry import init_sentry
from podsync.settings import load_settings
from podsync.web.server import permitted_address, serve


@click.command()
@click.argument("address", metavar="[HOST:PORT]", default="")
def command(address: str) -> None:
    """Serve the HTTP API and the operator's pages, by default on 127.0.0.1:8000.

    An address that other machines can reach needs PODSYNC_API_TOKEN or PODSYNC_ADMIN_TOKEN.
    """
    settings = load_settings()
    host, port = permitted_address(address, settings)
    with connected(settings=settings) as services:
        configure_logging(settings)
        init_sentry(settings)
        serve(services, host, port)
