"""Check the settings, the services and the indexes."""

from collections.abc import Callable
from typing import Any, NamedTuple

import click

from podsync.errors import PodsyncError
from podsync.fetch.credentials import Credentials
from podsync.management.context import connected
from podsync.management.failures import explain
from podsync.management.output import json_option, print_fields, print_json
from podsync.services import Services
from podsync.settings import Settings, load_settings, variable
from podsync.store.migrations import FORMAT_VERSION, pending_index_steps, require_migrated


class Finding(NamedTuple):
    name: str
    ok: bool
    message: str


@click.command()
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    settings = load_settings()
    with connected(migrated=not settings.mongo_url, settings=settings) as services:
        findings = _examine(services)
    ok = all(finding.ok for finding in findings)
    if as_json:
        checks = [finding._asdict() for finding in findings]
        print_json({"ok": ok, "settings": _shown(settings), "checks": checks})
    else:
        print_fields({variable(name): value for name, value in _shown(settings).items()})
        print()
        print_fields(
            {name: f"{'ok' if passed else 'PROBLEM'}: {message}" for name, passed, message in findings}
        )
    context.exit(0 if ok else 1)


def _shown(settings: Settings) -> dict[str, Any]:
    values = settings.model_dump(mode="json")
    secrets = [name for name, field in Settings.model_fields.items() if not field.repr and values[name]]
    return values | dict.fromkeys(secrets, "(hidden)")


def _examine(services: Services) -> list[Finding]:
    def run(name: str, check: Callable[[Services], str]) -> Finding:
        try:
            return Finding(name, True, check(services))
        except Exception as error:
            if not (failure := explain(error)):
                raise
            return Finding(name, False, failure.message)

    findings = [run("credentials", _credentials), run("redis", _redis), run("mongodb", _mongodb)]
    return [*findings, run("format", _format), run("indexes", _indexes)] if findings[-1].ok else findings


def _credentials(services: Services) -> str:
    path = services.settings.credentials_file
    return f"logins: {len(Credentials(path).load())}" if path else "no file is set"


def _redis(services: Services) -> str:
    about: Any = services.redis.info()
    return f"version {about.get('redis_version')}, eviction policy {about.get('maxmemory_policy')}"


def _mongodb(services: Services) -> str:
    services.podcasts.find_one({}, {"_id": 1})  # unlike a ping, this needs the login
    return f"version {services.db.client.server_info()['version']}, database {services.db.name}"


def _format(services: Services) -> str:
    require_migrated(services)
    return f"format {FORMAT_VERSION}"


def _indexes(services: Services) -> str:
    if steps := pending_index_steps(services):
        raise PodsyncError(f"Run `podsync migrate` to: {'; '.join(map(str, steps))}")
    return "all as they should be"
