"""Decides which indexes to build and to drop. Pure. An index is a record as `listIndexes` gives it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from podsync.store.documents import NOT_BLANK, Record

PARTIAL, EXPIRY = "partialFilterExpression", "expireAfterSeconds"


@dataclass(slots=True)
class IndexPlan:
    drop_first: list[Record] = field(default_factory=list)
    build: list[Record] = field(default_factory=list)
    # Dropped once their successors stand, so that the app's queries are never without an index.
    drop_last: list[Record] = field(default_factory=list)


def plan_indexes(
    existing: Sequence[Record], wanted: Sequence[Record], own_fields: Collection[str], *, episodes: bool
) -> IndexPlan:
    plan, needed = IndexPlan(), list(wanted)
    for index in existing:
        ours = next((model for model in wanted if _identity(model) == _identity(index)), None)
        if episodes and EXPIRY in index:
            plan.drop_first.append(index)
        elif ours:
            if index.get("hidden") or index.get(EXPIRY) != ours.get(EXPIRY):
                plan.drop_first.append(index)
        elif successor := _successor(index, own_fields, episodes):
            plan.drop_last.append(index)
            if all(_keys(model) != _keys(index) for model in wanted):
                needed.append(successor)
    standing = [_identity(index) for index in existing if index not in plan.drop_first]
    names = {index["name"] for index in existing}
    for index in needed:
        if _identity(index) not in standing:
            standing.append(_identity(index))
            plan.build.append(index | {"name": _claim_name(index["name"], names)})
    return plan


def _successor(index: Record, own_fields: Collection[str], episodes: bool) -> Record | None:
    """What replaces an index of the app's that would refuse our writes, or None if it can stay."""
    fields, partial = list(index["key"]), index.get(PARTIAL, {})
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
    return _keys(index), flags, index.get(PARTIAL), index.get("collation")


def _keys(index: Record) -> list[tuple[str, Any]]:
    return list(index["key"].items())


def _claim_name(name: str, taken: set[str]) -> str:
    """Never a name in use, so that a second run's late drop cannot hit an index that we just built."""
    while name in taken:
        name += "_podsync"
    taken.add(name)
    return name
