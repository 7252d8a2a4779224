"""Runs Celery's command line on our app, in place of the command that asked for it."""

import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NoReturn

from podsync.management.context import connected
from podsync.settings import Settings, load_settings, variable
from podsync.stack import service_urls
from podsync.stack.processes import python_module, spawn


def run_celery(
    arguments: Sequence[str], *, overrides: Mapping[str, object] = {}, migrated: bool = False
) -> NoReturn:
    """`overrides` are settings by field name. With `migrated`, an unmigrated database is refused first."""
    settings = load_settings()
    command = python_module("tasks", *arguments)
    with service_urls(settings) as with_urls:
        if migrated or not settings.mongo_url:
            with connected(settings=settings):
                pass
        environment = child_environment(with_urls, overrides)
        if settings.mongo_url:
            os.execve(sys.executable, command, environment)
        # This process stays, to keep the local stack up.
        sys.exit(_run_and_pass_signals(command, environment))


def child_environment(settings: Settings, overrides: Mapping[str, object]) -> dict[str, str]:
    values = {"mongo_url": settings.mongo_url, "redis_url": settings.redis_url, **overrides}
    ours = {variable(name): str(value) for name, value in values.items()}
    return {name: value for name, value in os.environ.items() if name.upper() not in ours} | ours


def _run_and_pass_signals(command: Sequence[str], environment: Mapping[str, str]) -> int:
    child = spawn(command, env=environment)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(number, lambda received, _: child.send_signal(received))
    signal.signal(signal.SIGHUP, lambda *_: child.terminate())
    status = child.wait()
    return status if status >= 0 else 128 - status
