"""Run a worker, for every queue or for the named ones."""

import os

import click

from podsync.jobs import QUEUES
from podsync.management.launcher import run_celery


@click.command()
@click.option(
    "--queue", "queues", type=click.Choice(QUEUES), multiple=True, help="Serve this queue. Repeatable."
)
@click.option(
    "--concurrency", type=click.IntRange(min=1), help="Jobs at once [default: PODSYNC_WORKER_CONCURRENCY]."
)
def command(queues: tuple[str, ...], concurrency: int | None) -> None:
    names = list(dict.fromkeys(queues))
    node = f"{'-'.join(names) or 'worker'}-{os.getpid()}@%h"
    run_celery(
        [
            "--quiet",
            "worker",
            f"--hostname={node}",
            f"--queues={','.join(names or QUEUES)}",
            "--without-gossip",
            "--without-mingle",
        ],
        overrides={"worker_concurrency": concurrency} if concurrency else {},
    )
