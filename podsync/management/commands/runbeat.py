"""Run the clock that starts each round of dispatch."""

import click

from podsync.management.launcher import run_celery


@click.command()
def command() -> None:
    # This scheduler keeps its state in memory; the default one writes a file.
    run_celery(["beat", "--scheduler=celery.beat:Scheduler"])
