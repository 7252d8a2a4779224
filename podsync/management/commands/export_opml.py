"""Write the public podcasts as OPML."""

import sys

import click

from podsync.catalogue.opml import write_opml
from podsync.dispatch.due import FALSE, FETCHABLE
from podsync.management.context import connected


@click.command()
def command() -> None:
    """Write OPML to standard output. Private and local podcasts are left out."""
    exported = FETCHABLE | {"private": FALSE, "same_as": None}
    with connected() as services:
        podcasts = services.podcasts.find(exported, {"_id": 0, "feed_url": 1, "title": 1}, batch_size=5000)
        feeds = ((podcast["feed_url"], podcast.get("title")) for podcast in podcasts)
        sys.stdout.buffer.writelines(piece.encode() for piece in write_opml(feeds))
