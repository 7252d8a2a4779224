"""Build the indexes and bring the data to this release's format."""

import click

from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_json
from podsync.store.migrations import FORMAT_VERSION, Step, migrate_patiently


@click.command()
@click.option("--dry-run", is_flag=True, help="Show the plan and write nothing.")
@json_option
def command(dry_run: bool, as_json: bool) -> None:
    def announce(step: Step) -> None:
        click.echo(plain(step.description), err=as_json)

    with connected(migrated=False) as services:
        steps = migrate_patiently(services.settings, dry_run=dry_run, announce=announce)
    if as_json:
        print_json({"format": FORMAT_VERSION, "dry_run": dry_run, "steps": map(str, steps)})
    elif steps and dry_run:
        click.echo("That is the plan. Nothing was written.")
    else:
        click.echo(f"The database is up to date (format {FORMAT_VERSION}).")
