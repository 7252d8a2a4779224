"""Run Flower, with each queue's length and age."""

import click

from podsync.management.launcher import run_celery


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=5555, show_default=True)
@click.option(
    "--address",
    default="127.0.0.1",
    show_default=True,
    help="Any address but loopback needs PODSYNC_ADMIN_TOKEN, which is the password.",
)
def command(port: int, address: str) -> None:
    run_celery(["flower", f"--port={port}", f"--address={address}"])
