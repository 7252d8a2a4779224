"""Ids. Ours are wholly random, so that one id says nothing about another."""

import os

from bson import ObjectId

type Id = ObjectId | str  # the app may insert podcasts with ids of its own


def new_id() -> ObjectId:
    return ObjectId(os.urandom(12))


def new_token() -> str:
    return os.urandom(16).hex()


def parse_id(text: str) -> Id:
    return ObjectId(text) if ObjectId.is_valid(text) else text


def any_form(text: str) -> dict[str, list[Id]]:
    """A condition on `_id`. Text that looks like an ObjectId may still be an app's string id."""
    return {"$in": [parse_id(text), text]}
