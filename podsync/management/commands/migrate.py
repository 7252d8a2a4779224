"""Build the indexes and bring the data to this release's format."""

from contextlib import closing

import click

from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_json
from podsync.services import Services
from podsync.settings import Settings
from podsync.store.migrations import FORMAT_VERSION, Step, migrate


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    def announce(step: Step) -> None:
        click.echo(plain(step.description), err=as_json)

    with connected(migrated=False) as usual, closing(Services(_patient(usual.settings))) as services:
        steps = migrate(services, dry_run=dry_run, announce=announce)
    if as_json:
        print_json({"format": FORMAT_VERSION, "dry_run": dry_run, "steps": map(str, steps)})
    elif steps and dry_run:
        click.echo("That is the plan. Nothing was written.")
    else:
        click.echo(f"The database is up to date (format {FORMAT_VERSION}).")


def _patient(settings: Settings) -> Settings:
    """An index on a large collection can take longer than any query should."""
    url = str(settings.mongo_url)
    if "sockettimeoutms" in url.lower():
        return settings
    return settings.model_copy(update={"mongo_url": f"{url}{'&' if '?' in url else '?'}socketTimeoutMS=0"})
