"""Remove a podcast with its episodes and favourites."""

import sys

import click

from podsync.catalogue.editing import remove_podcast
from podsync.catalogue.finding import find_podcast
from podsync.errors import PodsyncError, UsageError
from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_json


@click.command()
@click.argument("name", metavar="ID")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@json_option
def command(name: str, yes: bool, as_json: bool) -> None:
    """Remove a podcast for good. ID is its id or its feed URL."""
    with connected() as services:
        podcast = find_podcast(services, name)
        if not yes:
            _confirm(plain(podcast.get("title") or podcast["_id"]))
        episodes = remove_podcast(services, podcast["_id"])
    if as_json:
        print_json({"id": podcast["_id"], "episodes_removed": episodes})
    else:
        print(f"Removed {podcast['_id']} and its {episodes} episodes")


def _confirm(title: str) -> None:
    click.echo(f"Remove {title} and all its episodes? [y/N] ", nl=False, err=True)
    if not (answer := sys.stdin.readline()):
        raise UsageError("nothing was removed: there is nobody to ask, so give --yes")
    if answer.strip().lower() not in ("y", "yes"):
        raise PodsyncError("nothing was removed")
