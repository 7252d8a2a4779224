"""Make a podcast a favourite, or withdraw that."""

import click

from podsync.catalogue import favorites
from podsync.catalogue.finding import find_podcast, podcast_view
from podsync.dispatch.on_demand import refresh_stale
from podsync.management.context import connected
from podsync.management.output import json_option, print_json


@click.command()
@click.argument("name", metavar="ID")
@click.option("--off", is_flag=True, help="Withdraw the command line's favourite.")
@json_option
def command(name: str, off: bool, as_json: bool) -> None:
    """The command line is one more subscriber: a podcast is a favourite while anyone has it."""
    with connected() as services:
        podcast_id = find_podcast(services, name)["_id"]
        if off:
            favorites.remove_favorite(services, podcast_id, favorites.COMMAND_LINE)
        else:
            favorites.add_favorite(services, [podcast_id], favorites.COMMAND_LINE)
        podcast = find_podcast(services, str(podcast_id))
        refresh_stale(services, [] if off else [podcast])
    if as_json:
        print_json(podcast_view(podcast))
    elif off and podcast.get("is_favorite"):
        print(f"{podcast_id} is still a favourite of other subscribers")
    else:
        print(f"{podcast_id} is {'not ' if off else ''}a favourite")
