"""Show health and capacity."""

import click

from podsync.cadence.explain import duration
from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_fields, print_json, print_table
from podsync.monitoring.problems import counted, percent
from podsync.monitoring.status import read_status
from podsync.store.documents import Record


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Show health and capacity. Exits with 0 whenever it could report, problems or not."""
    with connected() as services:
        status = read_status(services)
    if as_json:
        print_json(status)
        return
    for problem in status["problems"]:
        click.secho(f"! {plain(problem)}", fg="red")
    if status["healthy"]:
        click.secho("No problems.", fg="green")
    print()
    print_fields(_summary(status))
    _print_tables(status)


def _summary(status: Record) -> dict[str, str]:
    counts, backfill, webhooks = status["counts"], status["backfill"], status["webhooks"]
    states = ("active", "in_failure_wait", "paused", "gone", "local")
    parts = "".join(f", {counts[state]:,} {state.replace('_', ' ')}" for state in states if counts[state])
    return {
        "podcasts": f"{counts['total']:,}{parts}{_if_estimated(counts)}",
        "episodes": f"{counts['episodes']:,}",
        "coverage": _coverage(status["coverage"]),
        "favourites": f"{counts['favorites']:,}, {status['late_favorites']['count']:,} late",
        "failing": f"{status['failures']['count']:,} ({percent(status['failures']['share'])})",
        "capacity": _capacity(status["capacity"]),
        "dispatcher": _dispatcher(status["dispatcher"]),
        "backfill": f"{backfill['waiting']:,} waiting",
        "webhooks": f"{counted(webhooks['pending'], 'event')} waiting" if webhooks["enabled"] else "off",
    }


def _if_estimated(figures: Record) -> str:
    return " (estimated)" if figures["estimated"] else ""


def _coverage(coverage: Record) -> str:
    if not coverage["active"]:
        return "no active podcast"
    parts = f"{coverage['checked']:,} checked, {coverage['late']:,} late, {coverage['new']:,} new"
    return f"{percent(coverage['share'])}: {parts}{_if_estimated(coverage)}"


def _capacity(capacity: Record) -> str:
    limit, demand = capacity["limit_per_minute"], capacity["demand_per_minute"]
    return f"{demand:,.1f} of {limit:,.10g} feeds a minute; the limit needed is {capacity['limit_needed']}"


def _dispatcher(dispatcher: Record) -> str:
    seconds = dispatcher["seconds_since_tick"]
    last = "has never run" if seconds is None else f"last ran {duration(seconds)} ago"
    return f"{'on' if dispatcher['enabled'] else 'off'}, {last}"


def _print_tables(status: Record) -> None:
    queues, failures = status["queues"].items(), status["failures"]
    late = [*status["late_favorites"]["worst"], *status["coverage"]["worst"]]
    tables = {
        ("queue", "length", "age"): [(name, q["length"], duration(q["age_seconds"])) for name, q in queues],
        ("cause", "failing"): [row.values() for row in failures["by_cause"]],
        ("host", "failing"): [row.values() for row in failures["by_host"]],
        ("podcast", "late by"): [(podcast["id"], duration(podcast["seconds_late"])) for podcast in late],
    }
    for columns, rows in tables.items():
        if rows:
            print()
            print_table(columns, rows)
