"""Send events to the webhook receiver again, or deal with those that it refuses."""

from datetime import UTC, datetime

import click

from podsync.errors import PodsyncError, UsageError
from podsync.events.reading import position_before, seek
from podsync.management.context import connected
from podsync.management.output import json_option, print_json, print_table
from podsync.push.webhooks import replay
from podsync.services import Services
from podsync.settings import variable

COLUMNS = ["id", "created_at", "attempts", "next_attempt_at", "error"]


def _parse_time(text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise click.BadParameter("give a date or a time, such as 2027-01-31 or 2027-01-31T18:00") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@click.command()
@click.option(
    "--since", type=_parse_time, metavar="TIME", help="From this ISO date or time on (UTC unless it says)."
)
@click.option("--after", metavar="CURSOR", help="Those that follow this cursor; 0 for all that are kept.")
@click.option("--refused", is_flag=True, help="Those that the receiver refused, without their wait.")
@click.option("--list", "show", is_flag=True, help="Only list those that the receiver refused.")
@click.option("--discard", metavar="ID", multiple=True, help="Stop sending this refused event. Repeatable.")
@json_option
def command(
    since: datetime | None,
    after: str | None,
    refused: bool,
    show: bool,
    discard: tuple[str, ...],
    as_json: bool,
) -> None:
    """Send events to the webhook receiver again, with the ids that they had. A worker does the sending."""
    if sum(map(bool, (since, after, refused, show, discard))) != 1:
        raise UsageError("give one of --since, --after, --refused, --list and --discard")
    with connected() as services:
        if show:
            _list(services, as_json)
        elif discard:
            _report("discarded", _discard(services, discard), as_json)
        else:
            _report("queued", _queue(services, since, after), as_json)


def _list(services: Services, as_json: bool) -> None:
    if as_json:
        print_json(replay.refused(services))
    else:
        print_table(COLUMNS, ([retry[column] for column in COLUMNS] for retry in replay.refused(services)))


def _discard(services: Services, event_ids: tuple[str, ...]) -> int:
    if not (count := replay.discard(services, [event_id.strip() for event_id in event_ids])):
        raise PodsyncError("no refused event has such an id; --list shows them")
    return count


def _queue(services: Services, since: datetime | None, after: str | None) -> int:
    if not services.settings.webhook_url:
        raise UsageError(f"{variable('webhook_url')} is not set, so there is nowhere to send events")
    if since:
        return replay.replay_after(services, position_before(services, since))
    if not after:
        return replay.retry_refused(services)
    position, _ = seek(services, after)
    return replay.replay_after(services, position)


def _report(verb: str, count: int, as_json: bool) -> None:
    if as_json:
        print_json({verb: count})
    else:
        print(f"{count:,} {'event' if count == 1 else 'events'} {verb}")
