"""List the podcasts, newest first."""

import click

from podsync.catalogue.finding import list_podcasts, podcast_view
from podsync.management.context import connected
from podsync.management.output import json_option, print_json, print_table
from podsync.store.documents.podcasts import SYNC_STATUSES

COLUMNS = {
    "id": "id",
    "status": "episode_sync_status",
    "error": "episode_sync_error",
    "latest episode": "latest_episode_publish_date",
    "title": "title",
    "feed": "feed_url",
}


@click.command()
@click.option(
    "--status", type=click.Choice(SYNC_STATUSES, case_sensitive=False), help="Only those in this state."
)
@click.option("--overdue", is_flag=True, help="Only those not checked within their interval.")
@click.option("--search", metavar="Q", help="Only those whose title or author has these words.")
@json_option
def command(status: str | None, overdue: bool, search: str | None, as_json: bool) -> None:
    """List the podcasts, newest first, private ones too."""
    with connected() as services:
        views = map(podcast_view, list_podcasts(services, status=status, overdue=overdue, search=search))
        if as_json:
            print_json(views)
        else:
            print_table(list(COLUMNS), ([view[field] for field in COLUMNS.values()] for view in views))
