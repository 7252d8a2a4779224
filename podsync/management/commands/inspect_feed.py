"""Show what podsync reads in a feed, and what is wrong with it."""

import os
from contextlib import closing
from pathlib import Path

import click

from podsync.episodes.inspection import Inspection, inspect
from podsync.errors import FeedError, UsageError
from podsync.fetch import Fetcher, Request
from podsync.fetch.credentials import Credentials
from podsync.fetch.rules import too_large
from podsync.management.output import json_option, plain, print_fields, print_json, print_table
from podsync.parse import Problem
from podsync.settings import Settings, load_settings
from podsync.urls import clean_feed_url

EPISODES_SHOWN = 10


@click.command()
@click.argument("source", metavar="URL|FILE")
@json_option
def command(source: str, as_json: bool) -> None:
    """Read a feed as a sync would, and explain it. Needs no database and stores nothing."""
    try:
        inspection = inspect(*_read(source, load_settings()))
    except FeedError as error:
        inspection = Inspection(None, [], [Problem(error.code, str(error))])
    if as_json:
        print_json(inspection)
    else:
        _explain(inspection)
    if inspection.podcast is None:
        raise SystemExit(1)


def _read(source: str, settings: Settings) -> tuple[bytes, str]:
    if os.path.exists(source):
        try:
            with Path(source).open("rb") as file:
                body = file.read(settings.max_feed_bytes + 1)
        except OSError as error:
            raise UsageError(f"{source} cannot be read: {error.strerror}") from None
        if len(body) > settings.max_feed_bytes:
            raise too_large(settings.max_feed_bytes)
        return body, ""
    try:
        url = clean_feed_url(source)
    except UsageError as error:
        raise UsageError(str(error) if ":" in source else f"{source}: there is no such file") from None
    with closing(Fetcher(settings)) as fetcher:
        response = fetcher.fetch(Request(url, login=Credentials(settings.credentials_file).login_for(url)))
    return response.body, response.url


def _explain(inspection: Inspection) -> None:
    if podcast := inspection.podcast:
        shown = ("title", "author", "language", "guid", "private", "new_feed_url", "next_url", "hubs")
        print_fields(
            {name: podcast[name] for name in shown if podcast.get(name)}
            | {"episodes": len(inspection.episodes)}
        )
        print()
    if episodes := inspection.episodes:
        columns = ["publish_date", "duration_seconds", "title", "enclosure_url"]
        print_table(columns, ([episode[name] for name in columns] for episode in episodes[:EPISODES_SHOWN]))
        more = len(episodes) - EPISODES_SHOWN
        print(f"and {more} more; --json shows all, with every field\n" if more > 0 else "")
    for problem in inspection.report:
        print(plain(f"{problem.code}: {f'{problem.place}: ' if problem.place else ''}{problem.message}"))
    if not inspection.report:
        print("No problems found.")
