"""Run the clock that starts each round of dispatch."""

import click

from podsync.management.launcher import run_celery


@click.command()
def command() -> None:
    run_celery(["beat"])
