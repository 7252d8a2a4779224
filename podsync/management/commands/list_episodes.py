"""List a podcast's episodes, newest first."""

from datetime import timedelta

import click

from podsync.catalogue.finding import episode_view, find_podcast, list_episodes
from podsync.management.context import connected
from podsync.management.output import json_option, print_json, print_table
from podsync.store.documents import Record


@click.command()
@click.argument("name", metavar="ID")
@json_option
def command(name: str, as_json: bool) -> None:
    """List a podcast's episodes, retained and gone ones too. ID is its id or its feed URL."""
    with connected() as services:
        views = map(episode_view, list_episodes(services, find_podcast(services, name)["_id"]))
        if as_json:
            print_json(views)
        else:
            print_table(["id", "published", "length", "state", "title"], map(_row, views))


def _row(episode: Record) -> list[object]:
    seconds = episode["duration_seconds"]
    state = "gone" if episode["gone"] else "retained" if episode["missed_at"] else "ok"
    length = timedelta(seconds=seconds) if isinstance(seconds, int) else seconds
    return [episode["id"], episode["publish_date"], length, state, episode["title"]]
