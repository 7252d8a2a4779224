"""Ids. Ours are wholly random, so that one id says nothing about another."""

import os
import re

from bson import ObjectId

type Id = ObjectId | str | int  # the app may insert podcasts with ids of its own


def new_id() -> ObjectId:
    return ObjectId(os.urandom(12))


def new_token() -> str:
    return os.urandom(16).hex()


def parse_id(text: str) -> Id:
    return ObjectId(text) if ObjectId.is_valid(text) else text


def any_form(text: str) -> dict[str, list[Id]]:
    """A condition on `_id`. The same text may stand for an ObjectId, or for an app's string or number."""
    numbers = [int(text)] if re.fullmatch("[0-9]{1,18}", text) else []
    return {"$in": [parse_id(text), text, *numbers]}
