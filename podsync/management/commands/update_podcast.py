"""Change a podcast's feed URL, or pause or resume it."""

import click

from podsync.catalogue import editing
from podsync.catalogue.finding import find_podcast, podcast_view
from podsync.errors import UsageError
from podsync.management.context import connected
from podsync.management.output import json_option, print_fields, print_json
from podsync.urls import clean_feed_url


@click.command()
@click.argument("name", metavar="ID")
@click.option("--feed-url", metavar="URL", help="Fetch this URL from now on. The id and the episodes stay.")
@click.option("--pause/--resume", "paused", default=None, help="A paused podcast is never due.")
@click.option(
    "--private/--public", "private", default=None, help="A private one is left out of search and exports."
)
@json_option
def command(
    name: str, feed_url: str | None, paused: bool | None, private: bool | None, as_json: bool
) -> None:
    """Change a podcast. ID is its id or its feed URL."""
    if feed_url is None and paused is None and private is None:
        raise UsageError("nothing to change: give --feed-url, --pause, --resume, --private or --public")
    url = None if feed_url is None else clean_feed_url(feed_url)
    with connected() as services:
        podcast = find_podcast(services, name)
        if url:
            editing.change_url(services, podcast, url)
        if paused is not None:
            editing.set_paused(services, podcast["_id"], paused=paused)
        if private is not None:
            editing.set_private(services, podcast, private=private)
        view = podcast_view(find_podcast(services, str(podcast["_id"])))
    if as_json:
        print_json(view)
    else:
        print_fields({field: view[field] for field in ("id", "title", "feed_url", "paused", "private")})
