"""Run everything on this machine: the services, a worker, beat, the server and Flower."""

import json
import os
import shlex
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from podsync import jobs
from podsync.management.context import connected
from podsync.management.launcher import child_environment
from podsync.management.live_progress import show_progress
from podsync.management.output import print_fields
from podsync.settings import Settings, load_settings, variable
from podsync.stack.processes import LOOPBACK, free_port, python_module
from podsync.stack.sample import sample_feeds
from podsync.stack.supervisor import Supervisor
from podsync.store.migrations import migrate_patiently

SERVER_PORT, FLOWER_PORT = 8000, 5555
# The sample takes no other setting from the user, so it cannot reach their databases, webhook or Sentry.
KEPT_IN_SAMPLE = ("api_token", "admin_token", "local_services", "log_level")
SAMPLE_CLOCK = {"dispatch_seconds": 1, "favorite_interval_seconds": 5, "interval_seconds": 10}


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option("--sample", is_flag=True, help="Sync a few made-up feeds, offline, into a throwaway database.")
def command(sources: tuple[str, ...], sample: bool) -> None:
    """Run everything on this machine: the services, a worker, beat, the server and Flower.

    Each SOURCE (a feed URL, an OPML file, a list of URLs, or - for standard input) is added first.
    Ctrl-C stops it all.
    """
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as running:
        overrides: dict[str, object] = {}
        if sample:
            folder = running.enter_context(TemporaryDirectory(prefix="podsync-sample-"))
            overrides = _sample_settings(folder, fast=not sources)
            sources += tuple(running.enter_context(sample_feeds()))
        _run(sources, overrides)


def _sample_settings(folder: str, *, fast: bool) -> dict[str, object]:
    """Only our own feeds are checked every few seconds; with real ones, the usual intervals hold."""
    defaults = {name: "" for name in Settings.model_fields if name not in KEPT_IN_SAMPLE}
    return {**defaults, "data_dir": folder, "allowed_networks": LOOPBACK, **(SAMPLE_CLOCK if fast else {})}


def _run(sources: Sequence[str], overrides: Mapping[str, object]) -> None:
    settings = load_settings(os.environ | {variable(name): str(value) for name, value in overrides.items()})
    with connected(migrated=False, settings=settings) as services:
        migrate_patiently(services.settings)
        services.redis.ping()
        environment = child_environment(services.settings, overrides)
        if sources:
            _add(sources, environment)
        with Supervisor(environment, settings.data_dir / "logs") as supervisor:
            _start(supervisor, settings.data_dir if overrides else None)
            services.jobs.wake(jobs.DISPATCH)
            show_progress(services, supervisor.require_all_running)


def _add(sources: Sequence[str], environment: Mapping[str, str]) -> None:
    """Goes on when only some entries are bad; the command has named them."""
    add = python_module("podsync.management", "add_podcasts", "--json", "--", *sources)
    result = subprocess.run(add, env=environment, stdout=subprocess.PIPE, close_fds=False)
    added = [entry for entry in json.loads(result.stdout or "[]") if entry.get("id")]
    if result.returncode and not added:
        raise click.exceptions.Exit(result.returncode)
    refused = " Some entries were refused, as shown above." if result.returncode else ""
    print(f"Podcasts added: {sum(entry['created'] for entry in added)} of {len(added)}.{refused}")


def _start(supervisor: Supervisor, sample_folder: Path | None) -> None:
    server, flower_port = f"{LOOPBACK}:{free_port(SERVER_PORT)}", free_port(FLOWER_PORT)
    supervisor.start("runworker")
    supervisor.start("runbeat")
    supervisor.start("runserver", server)
    supervisor.start("runflower", "--port", str(flower_port))
    places = {
        "Dashboard": f"http://{server}/admin/",
        "API": f"http://{server}/podcasts",
        "Flower": f"http://{LOOPBACK}:{flower_port}/",
        "Logs": str(supervisor.logs),
    }
    if sample_folder:
        places["Try"] = f"PODSYNC_DATA_DIR={shlex.quote(str(sample_folder))} podsync list_podcasts"
    print_fields(places)
    print("Ctrl-C stops everything.\n", flush=True)
