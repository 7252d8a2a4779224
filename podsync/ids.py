"""Ids. Ours are wholly random, so that one id says nothing about another."""

import os
import re
from collections.abc import Iterator

from bson import ObjectId

type Id = ObjectId | str | int  # the app may insert podcasts with ids of its own


def new_id() -> ObjectId:
    return next(new_ids(1))


def new_ids(count: int) -> Iterator[ObjectId]:
    """From one system call, since each would hand the interpreter to another thread."""
    drawn = os.urandom(12 * count)
    return (ObjectId(drawn[start : start + 12]) for start in range(0, len(drawn), 12))


def new_token() -> str:
    return os.urandom(16).hex()


def parse_id(text: str) -> Id:
    return ObjectId(text) if ObjectId.is_valid(text) else text


def any_form(text: str) -> dict[str, list[Id]]:
    """A condition on `_id`. The same text may stand for an ObjectId, or for an app's string or number."""
    numbers = [int(text)] if re.fullmatch("[0-9]{1,18}", text) else []
    return {"$in": [parse_id(text), text, *numbers]}
