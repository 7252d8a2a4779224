"""Gives keys to the episodes that an app stored itself. Pure: a resumed run gives the same keys."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from podsync.episodes.keys import own_key, shared_key
from podsync.store.documents import Record

FIELDS = ("podcast_id", "dedupe_key", "guid", "enclosure_url", "publish_date")


def assign_keys(episodes: Sequence[Record]) -> Iterator[tuple[Any, Record]]:
    """Takes one podcast's episodes, and yields the id and the new field of each that lacks a key.

    Of copies, the one that has a key stays, else the lowest id. Of episodes that share a GUID, the one that
    has the GUID key keeps it, else the earliest gets it.
    """
    taken = {episode["dedupe_key"] for episode in episodes if _has_key(episode)}
    for (guid, file), (first, *copies) in sorted(
        _copies(episodes).items(), key=lambda pair: _age(pair[1][0])
    ):
        if not _has_key(first):
            key = own_key(guid, file)
            key = shared_key(guid, file) if guid and key in taken else key
            if key not in taken:
                taken.add(key)
                yield first["_id"], {"dedupe_key": key}
        yield from ((copy["_id"], {"duplicate_of": first["_id"]}) for copy in copies if not _has_key(copy))


def _copies(episodes: Sequence[Record]) -> dict[tuple[str, str], list[Record]]:
    groups: dict[tuple[str, str], list[Record]] = {}
    for episode in sorted(episodes, key=lambda episode: (not _has_key(episode), _id_order(episode))):
        guid, url = _text(episode.get("guid")), _text(episode.get("enclosure_url"))
        if guid or url:
            # With no file to compare, only the date can tell episodes of one GUID apart.
            groups.setdefault((guid, url or _text(episode.get("publish_date"))), []).append(episode)
    return groups


def _has_key(episode: Record) -> bool:
    return isinstance(key := episode.get("dedupe_key"), str) and key != ""


def _text(value: Any) -> str:
    return "" if value is None else str(value).strip()


def _age(episode: Record) -> tuple[Any, ...]:
    date = episode.get("publish_date")
    return date.timestamp() if isinstance(date, datetime) else float("inf"), _id_order(episode)


def _id_order(episode: Record) -> tuple[int, str]:
    """Orders numbers and object ids by value, and never fails on a mix of kinds."""
    text = str(episode["_id"])
    return len(text), text
