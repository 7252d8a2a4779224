"""The pings in a Hive block. Pure. Anyone can write to the chain, so nothing in it is taken on trust."""

import json
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from podsync.errors import UsageError
from podsync.urls import clean_feed_url

_ID = re.compile("podping|pp_([A-Za-z]{1,30})_([A-Za-z]{1,30})")
_WORD = re.compile("[A-Za-z]{1,30}")


@dataclass(frozen=True, slots=True)
class Block:
    number: int
    at: datetime
    operations: list[Any]


@dataclass(frozen=True, slots=True)
class Ping:
    url: str = field(repr=False)  # as it was written
    reason: str
    medium: str
    block: int
    at: datetime


def pings_in(block: Block, trusted: Container[str]) -> Iterator[Ping]:
    for operation in block.operations:
        match operation:
            case ["custom_json", value] | {"type": "custom_json_operation", "value": value}:
                yield from _read(value, block, trusted)


def _read(operation: Any, block: Block, trusted: Container[str]) -> Iterator[Ping]:
    match operation:
        case {"id": str(name), "required_posting_auths": list(accounts), "json": str(text)}:
            named = _ID.fullmatch(name)
            if named and any(isinstance(account, str) and account in trusted for account in accounts):
                payload = _decode(text)
                medium = _word(payload.get("medium")) or named[1] or "podcast"
                reason = _word(payload.get("reason")) or named[2] or "update"
                yield from (Ping(url, reason, medium, block.number, block.at) for url in _urls(payload))


def _decode(text: str) -> dict[str, Any]:
    try:
        payload = json.loads(text)
    except ValueError, RecursionError:
        return {}
    return payload if isinstance(payload, dict) else {}


def _word(value: Any) -> str | None:
    """The `feed_update` of old versions is none, and so becomes `update`."""
    return value if isinstance(value, str) and _WORD.fullmatch(value) else None


def _urls(payload: dict[str, Any]) -> Iterator[str]:
    listed = payload.get("iris") or payload.get("urls") or payload.get("url")
    for url in listed if isinstance(listed, list) else [listed]:
        if isinstance(url, str):
            with suppress(UsageError):
                clean_feed_url(url)
                yield url
