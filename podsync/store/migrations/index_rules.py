"""Decides which indexes to build and to drop. Pure. An index is a record as `listIndexes` gives it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from podsync.store.documents import NOT_BLANK, Record

PARTIAL, EXPIRY = "partialFilterExpression", "expireAfterSeconds"
LANGUAGE_FIELD = "language_override"


@dataclass(slots=True)
class IndexPlan:
    drop_first: list[Record] = field(default_factory=list)
    build: list[Record] = field(default_factory=list)
    # Dropped once their successors stand, so that the app's queries are not left without an index.
    drop_last: list[Record] = field(default_factory=list)
    # The part of `build` that is the app's.
    successors: list[Record] = field(default_factory=list)


def plan_indexes(
    existing: Sequence[Record],
    wanted: Sequence[Record],
    own_fields: Collection[str],
    *,
    episodes: bool,
    owed: Sequence[Record] = (),
) -> IndexPlan:
    """Ours get exactly our names, which queries use as hints. An interrupted run left the `owed` unbuilt."""
    plan, successors = IndexPlan(), list(owed)
    our_names = {model["name"] for model in wanted}
    for index in existing:
        if any(is_same(index, model) for model in wanted):
            continue
        if (episodes and EXPIRY in index) or any(_identity(index) == _identity(model) for model in wanted):
            plan.drop_first.append(index)
            continue
        successor = _successor(index, own_fields, episodes)
        # A collection can have only one text index, so that cannot wait for its successor.
        if index["name"] in our_names or (successor and "_fts" in index["key"]):
            plan.drop_first.append(index)
        elif successor:
            plan.drop_last.append(index)
        else:
            continue
        if all(_keys(model) != _keys(index) for model in wanted):
            successors.append(successor or index)
    standing = [index for index in existing if index not in plan.drop_first]
    plan.successors = _unbuilt(successors, standing, our_names)
    plan.build = [model for model in wanted if not any(is_same(index, model) for index in standing)]
    plan.build += plan.successors
    return plan


def is_same(index: Record, other: Record) -> bool:
    options = ("name", "hidden", EXPIRY)
    return _identity(index) == _identity(other) and all(
        index.get(name) == other.get(name) for name in options
    )


def _unbuilt(indexes: Sequence[Record], standing: Sequence[Record], reserved: set[str]) -> list[Record]:
    """Those that do not stand yet, each with a name that is free."""
    unbuilt: list[Record] = []
    for index in indexes:
        others = [*standing, *unbuilt]
        if all(_identity(index) != _identity(other) for other in others):
            name = index["name"]
            while name in reserved or any(name == other["name"] for other in others):
                name += "_app"
            unbuilt.append(index | {"name": name})
    return unbuilt


def _successor(index: Record, own_fields: Collection[str], episodes: bool) -> Record | None:
    """What replaces an index of the app's that would refuse our writes, or None if it can stay."""
    fields, partial = list(index["key"]), index.get(PARTIAL, {})
    if index.get(LANGUAGE_FIELD) == "language":
        # MongoDB would take a feed's language for the index's own, and refuse those that it does not know.
        return {name: value for name, value in index.items() if name != "v"} | {
            LANGUAGE_FIELD: "text_language"
        }
    if "_id" in fields or "_fts" in fields:
        return None
    base = {name: index[name] for name in ("key", "name", "collation", PARTIAL) if name in index}
    if episodes and "guid" in fields and (index.get("unique") or not partial):
        return base | {PARTIAL: partial | {"guid": NOT_BLANK}}
    if not index.get("unique"):
        return None
    foreign = [name for name in fields if name.partition(".")[0] not in own_fields]
    if not foreign:
        return base
    # Our documents lack the app's fields, so the app keeps its rule for the documents that have them.
    if any(name in partial for name in foreign) or (index.get("sparse") and foreign == fields):
        return None
    return base | {"unique": True, PARTIAL: partial | {name: {"$exists": True} for name in foreign}}


def _identity(index: Record) -> tuple[Any, ...]:
    """MongoDB takes indexes that agree in these for the same index, whatever their names."""
    flags = bool(index.get("unique")), bool(index.get("sparse"))
    return _keys(index), flags, index.get(PARTIAL), index.get("collation"), index.get(LANGUAGE_FIELD)


def _keys(index: Record) -> list[tuple[str, Any]]:
    return list(index["key"].items())
