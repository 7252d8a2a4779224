"""Fill in a podcast's history, here and now."""

import sys

import click

from podsync.catalogue.explaining import explain
from podsync.catalogue.finding import episodes_of, find_podcast, podcast_view
from podsync.dispatch.due import is_active
from podsync.errors import PodsyncError
from podsync.history import request_backfill
from podsync.history.by_hand import follow
from podsync.history.requesting import mark_due
from podsync.history.walk import DUE_AT, REASON, STATUS
from podsync.jobs import BACKFILL
from podsync.management.context import connected
from podsync.management.output import json_option, plain, print_fields, print_json
from podsync.management.stoppable import stoppable_syncer
from podsync.store.documents import Record
from podsync.sync.round import Round
from podsync.sync.selection import select
from podsync.sync.summary import Summary
from podsync.sync.syncer import Syncer


@click.command()
@click.argument("name", metavar="ID")
@click.option("--enqueue", is_flag=True, help="Hand it to the workers instead.")
@click.option("--restart", is_flag=True, help="Read every page again, from the first.")
@json_option
def command(name: str, enqueue: bool, restart: bool, as_json: bool) -> None:
    """Read a podcast's older pages, then the Podcast Index. ID is its id or its feed URL."""
    with connected() as services:
        [chosen] = select(services, [name])
        if not enqueue:
            with stoppable_syncer(services) as syncer:
                _backfill(syncer, chosen, restart)
        elif is_active(find_podcast(services, name)):
            request_backfill(services, chosen["_id"], restart=restart)
        else:
            raise PodsyncError("the workers leave a paused or gone podcast alone; run this without --enqueue")
        podcast = find_podcast(services, str(chosen["_id"]))
        episodes = services.episodes.count_documents(episodes_of(podcast["_id"]))
    if as_json:
        print_json(podcast_view(podcast) | {"episode_count": episodes})
    else:
        history = explain(podcast).history
        print_fields(
            {"id": podcast["_id"], "title": podcast.get("title"), "episodes": episodes, "history": history}
        )
    if not enqueue:
        _require_ended(podcast)


def _backfill(syncer: Syncer, podcast: Record, restart: bool) -> None:
    services, podcast_id = syncer.services, podcast["_id"]
    if not mark_due(services, podcast_id, restart=restart):
        _sync_first(syncer, podcast)
    # If this command is killed, or meets an outage, the workers go on from there.
    services.jobs.wake(BACKFILL)
    hidden = not sys.stderr.isatty()
    with click.progressbar(
        follow(syncer, podcast_id),
        item_show_func=lambda walk: walk and (f"page {walk.pages + 2}" if walk.cursor else "Podcast Index"),
        file=sys.stderr,
        hidden=hidden,
    ) as steps:
        for _ in steps:
            pass


def _sync_first(syncer: Syncer, podcast: Record) -> None:
    summary = Summary()
    summary.note_stopped(Round(syncer, summary.add, due_only=False, force=True).run([podcast], 1))
    if not syncer.services.podcasts.find_one(
        {"_id": podcast["_id"], "first_page": {"$ne": None}}, {"_id": 1}
    ):
        causes = "; ".join(f"{report.code}: {report.message}" for report in summary.report)
        raise PodsyncError(f"the history starts from the feed, which was not read whole ({causes})")


def _require_ended(podcast: Record) -> None:
    reason = podcast.get(REASON)
    if podcast.get(STATUS) == "failed":
        raise PodsyncError(f"the backfill failed: {reason}")
    if due_at := podcast.get(DUE_AT):
        who = f"the workers go on from {plain(due_at)}" if is_active(podcast) else "run this again to go on"
        raise PodsyncError(f"the backfill is not finished ({reason or 'stopped'}); {who}")
