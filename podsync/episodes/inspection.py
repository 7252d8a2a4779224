"""What a first sync of a document would store, without storing it."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from podsync.clock import EPOCH
from podsync.episodes.changes import ALWAYS_PRESENT, CORE_FIELDS
from podsync.episodes.model import Match, View
from podsync.episodes.reconcile import reconcile
from podsync.parse import Feed, Problem, parse_feed
from podsync.urls import derive_guid


@dataclass(frozen=True, slots=True)
class Inspection:
    podcast: dict[str, Any] | None
    episodes: list[dict[str, Any]]  # newest first
    report: list[Problem]


def inspect(body: bytes, url: str) -> Inspection:
    feed = parse_feed(body, url)
    matches = reconcile(feed.episodes, [], View.WHOLE).matches
    matches.sort(key=lambda match: match.item.publish_date or EPOCH, reverse=True)
    show = asdict(feed.show)
    show |= show.pop("details") | {"private": show.pop("blocked"), "feed_url": url or None}
    show["guid"] = feed.show.guid or (derive_guid(url) if url else None)
    return Inspection(show, list(map(_episode, matches)), feed.problems + _identity_problems(feed, matches))


def _episode(match: Match) -> dict[str, Any]:
    core = {name: getattr(match.item, name) for name in CORE_FIELDS}
    return {"dedupe_key": match.key, **core, **ALWAYS_PRESENT, **match.item.details}


def _identity_problems(feed: Feed, matches: list[Match]) -> list[Problem]:
    guids = Counter(match.item.guid for match in matches)
    counts = {
        ("no_guid", "without a GUID, so known by the media URL"): guids.pop(None, 0),
        ("shared_guid", "with the GUID of another episode; all are kept"): guids.total() - len(guids),
        ("repeated_item", "with the GUID and media URL of another, so one episode with it"): (
            sum(1 for fingerprint in feed.fingerprints if feed.items[fingerprint]) - len(matches)
        ),
    }
    problems = [Problem(code, f"{n} item{'s' * (n > 1)} {what}") for (code, what), n in counts.items() if n]
    return problems if matches else [Problem("empty_feed", "the feed has no item with media")]
