"""Judge whether podsync has run well enough to go live."""

import click

from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_json
from podsync.monitoring.rollout import rollout_report
from podsync.monitoring.samples import RETENTION_HOURS


@click.command()
@click.option("--hours", type=float, default=24, show_default=True, help="The window. It may be a fraction.")
@json_option
def command(hours: float, as_json: bool) -> None:
    """Judge the last hours of running. Exits with 1 unless every criterion held throughout."""
    if not 0 < hours <= RETENTION_HOURS:
        raise click.BadParameter(f"must be above 0 and at most {RETENTION_HOURS}", param_hint="--hours")
    with connected() as services:
        report = rollout_report(services, hours)
    if as_json:
        print_json(report)
    else:
        for criterion in report["criteria"]:
            verdict = click.style("pass", "green") if criterion["passed"] else click.style("FAIL", "red")
            click.echo(f"{verdict}  {criterion['name']:13}  {plain(criterion['detail'])}")
        print(f"\nThe gate {'passed' if report['passed'] else 'failed'}.")
    if not report["passed"]:
        raise click.exceptions.Exit(1)
