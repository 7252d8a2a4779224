"""Sync the due feeds, or the ones named, here and now."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict

import click

from podsync.dispatch.on_demand import enqueue_by_hand
from podsync.errors import UsageError
from podsync.history.first_fetch import read_first_pages
from podsync.ids import Id
from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_json
from podsync.management.stoppable import stoppable_syncer
from podsync.store.documents import Record
from podsync.store.documents.podcasts import SYNC_STATUSES
from podsync.sync.result import Result
from podsync.sync.round import Round
from podsync.sync.selection import select
from podsync.sync.summary import Summary

POSITIVE = click.IntRange(min=1)


@click.command()
@click.argument("names", nargs=-1, metavar="[ID]...")
@click.option("--all", "everything", is_flag=True, help="Every podcast that is not gone or paused.")
@click.option("--host", help="Those at this host.")
@click.option("--status", type=click.Choice(SYNC_STATUSES, case_sensitive=False), help="Those in this state.")
@click.option("--force", is_flag=True, help="Bypass validators and fingerprints.")
@click.option("--enqueue", is_flag=True, help="Hand at most 500 to the workers instead.")
@click.option("--max-feeds", type=POSITIVE, help="Take at most this many.")
@click.option("--max-seconds", type=click.FloatRange(0, 1e9, min_open=True), help="Stop after this long.")
@click.option("--concurrency", type=POSITIVE, help="Feeds at once.")
@click.option("--max-pages", type=POSITIVE, default=1, help="Pages to read at a podcast's first fetch.")
@json_option
def command(
    names: tuple[str, ...],
    everything: bool,
    host: str | None,
    status: str | None,
    force: bool,
    enqueue: bool,
    max_feeds: int | None,
    max_seconds: float | None,
    concurrency: int | None,
    max_pages: int,
    as_json: bool,
) -> None:
    """Sync the due feeds, or those named or selected whether due or not. An ID may be a feed URL."""
    selected = bool(everything or host or status)
    if names and selected:
        raise UsageError("name podcasts, or select them with --all, --host or --status, but not both")
    with connected() as services:
        podcasts = select(services, names, everything=everything, host=host, status=status)
        summary = Summary(left=[podcast["_id"] for podcast in podcasts[max_feeds or len(podcasts) :]])
        podcasts = podcasts[:max_feeds]
        if enqueue:
            ids = [podcast["_id"] for podcast in podcasts]
            summary.note_enqueued(ids, enqueue_by_hand(services, ids, force=force))
        else:
            with (
                stoppable_syncer(services, max_seconds) as syncer,
                _progress(len(podcasts), summary.add) as on_result,
            ):
                round_ = Round(syncer, on_result, due_only=not (names or selected), force=force)
                summary.note_stopped(
                    round_.run(podcasts, concurrency or services.settings.worker_concurrency)
                )
                read_first_pages(syncer, _first_fetched(podcasts), max_pages - 1)
    _print(summary, as_json)
    if summary.went_wrong:
        raise SystemExit(1)


def _first_fetched(podcasts: list[Record]) -> list[Id]:
    return [podcast["_id"] for podcast in podcasts if not podcast.get("last_episode_sync_success_at")]


@contextmanager
def _progress(total: int, collect: Callable[[Result], None]) -> Iterator[Callable[[Result], None]]:
    with click.progressbar(
        length=total, show_pos=True, file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:

        def on_result(result: Result) -> None:
            collect(result)
            bar.update(1)

        yield on_result


def _print(summary: Summary, as_json: bool) -> None:
    if as_json:
        print_json({name: value for name, value in asdict(summary).items() if value is not None})
        return
    for report in summary.report:
        print(plain(f"{report.podcast_id}  {report.code}: {report.message}"))
    counts = {"checked": summary.checked, "changed": summary.changed, "failed": summary.failed}
    counts = counts if summary.enqueued is None else {"enqueued": summary.enqueued}
    print(", ".join(f"{count} {name}" for name, count in (counts | {"left": len(summary.left)}).items()))
