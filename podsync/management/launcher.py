"""Runs Celery's command line on our app, in place of the command that asked for it."""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

from podsync.settings import Settings, load_settings, variable
from podsync.stack.processes import python_module, spawn


def run_celery(arguments: Sequence[str], *, overrides: Mapping[str, object] = {}) -> NoReturn:
    """`overrides` are settings by field name."""
    settings = load_settings()
    command = python_module("tasks", *arguments)
    if settings.mongo_url:
        os.execve(sys.executable, command, child_environment(settings, overrides))

    from podsync.management.context import connected  # slow to import, and wasted on an exec

    # This process stays, to keep the local stack up.
    with connected(settings=settings) as services:
        sys.exit(_run_and_pass_signals(command, child_environment(services.settings, overrides)))


def child_environment(settings: Settings, overrides: Mapping[str, object]) -> dict[str, str]:
    """Leaves out CELERY_* variables: they are for the app's own Celery, and would win over our settings."""
    values = {**overrides, "mongo_url": settings.mongo_url, "redis_url": settings.redis_url}
    ours = {variable(name): str(value) for name, value in values.items()}
    # With an arena each, every thread would keep the memory of the largest feed that it has read.
    return (
        {"MALLOC_ARENA_MAX": "1"}
        | ours
        | {
            name: value
            for name, value in os.environ.items()
            if name.upper() not in ours and not name.startswith("CELERY_")
        }
    )


def _run_and_pass_signals(command: Sequence[str], environment: Mapping[str, str]) -> int:
    child = spawn(command, env=environment)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(number, lambda received, _: child.send_signal(received))
    signal.signal(signal.SIGHUP, lambda *_: child.terminate())
    status = child.wait()
    return status if status >= 0 else 128 - status
