"""Add podcasts from URLs, OPML files or lists of URLs."""

from collections.abc import Iterator

import click

from podsync.catalogue import editing, favorites
from podsync.catalogue.adding import Added, add_podcasts
from podsync.errors import UsageError
from podsync.management.context import connected
from podsync.management.feed_sources import FeedSources
from podsync.management.output import json_option, print_json, print_table


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--favorite", is_flag=True, help="Make them favourites.")
@click.option("--private", is_flag=True, help="Keep them out of search, exports and outside lookups.")
@click.option("--podcast-index-id", type=click.IntRange(1, 2**63 - 1), help="Its id in the Podcast Index.")
@json_option
def command(
    sources: tuple[str, ...], favorite: bool, private: bool, podcast_index_id: int | None, as_json: bool
) -> None:
    """Add podcasts. A SOURCE is a feed URL, an OPML file, a file of URLs, or - for standard input.

    Nothing is fetched. A line that cannot be used is reported, and the rest are added.
    """
    feeds = FeedSources(sources)
    if podcast_index_id and feeds.count() > 1:
        raise UsageError("--podcast-index-id names one show, so give one feed with it")
    with connected() as services:

        def added() -> Iterator[Added]:
            for batch in add_podcasts(services, feeds, private=private):
                ids = list(dict.fromkeys(podcast.id for podcast in batch))
                if favorite:
                    favorites.add_favorite(services, ids, favorites.COMMAND_LINE)
                if private:
                    editing.make_private(services, ids)
                if podcast_index_id:
                    editing.set_index_id(services, ids[0], podcast_index_id)
                yield from batch

        if as_json:
            print_json({"id": new.id, "feed_url": new.feed_url, "created": new.created} for new in added())
        else:
            rows = ((new.id, "added" if new.created else "known", new.feed_url) for new in added())
            print_table(["id", "result", "feed"], rows)
    if feeds.refused:
        raise SystemExit(1)
