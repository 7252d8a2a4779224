"""Show a podcast's state, why its next check is when it is, and its recent runs."""

import click

from podsync.catalogue.explaining import explain
from podsync.catalogue.finding import episodes_of, find_podcast, podcast_view
from podsync.management.context import connected
from podsync.management.output import json_option, print_fields, print_json, print_table

RARE_FIELDS = {"same feed as": "same_as", "unverified move": "declared_move"}
RUN_COLUMNS = ["at", "outcome", "http_status", "duration_ms", "added", "updated", "codes"]


@click.command()
@click.argument("name", metavar="ID")
@json_option
def command(name: str, as_json: bool) -> None:
    """Show one podcast. ID is its id or its feed URL."""
    with connected() as services:
        podcast = find_podcast(services, name)
        episodes = services.episodes.count_documents(episodes_of(podcast["_id"]))
    why = explain(podcast)
    view = podcast_view(podcast) | {"episode_count": episodes, "next_check_reason": why.next_check}
    if as_json:
        print_json(view)
        return
    flags = [name for name in ("is_favorite", "private", "paused", "gone", "local") if view[name]]
    print_fields(
        {
            "id": view["id"],
            "title": view["title"],
            "feed": view["feed_url"],
            "flags": [flag.removeprefix("is_") for flag in flags],
            "status": why.status,
            "episodes": episodes,
            "latest episode": view["latest_episode_publish_date"],
            "last success": view["last_episode_sync_success_at"],
            "next check": view["next_episode_sync_at"] if why.is_scheduled else None,
            "why": why.next_check,
            "history": why.history,
        }
        | {label: view[name] for label, name in RARE_FIELDS.items() if view.get(name)}
    )
    if runs := podcast.get("recent_runs"):
        print()
        print_table(RUN_COLUMNS, ([run.get(column) for column in RUN_COLUMNS] for run in runs))
