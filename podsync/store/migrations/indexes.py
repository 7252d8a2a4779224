"""The steps that put each collection's indexes right."""

from typing import NamedTuple

from pymongo.collection import Collection

from podsync.parse import EPISODE_DETAIL_FIELDS, SHOW_DETAIL_FIELDS
from podsync.services import Services
from podsync.store.documents import DOCUMENTS, Base, Episode, Podcast, Record, index_models
from podsync.store.migrations.episode_keys import KEYLESS_INDEX
from podsync.store.migrations.index_rules import EXPIRY, IndexPlan, is_same, plan_indexes
from podsync.store.migrations.record import owed_indexes, record_owed_indexes
from podsync.store.migrations.step import Step

DETAIL_FIELDS = {Episode: EPISODE_DETAIL_FIELDS, Podcast: SHOW_DETAIL_FIELDS}


class IndexSteps(NamedTuple):
    early_drops: list[Step]
    builds: list[Step]
    late_drops: list[Step]
    builds_unique_key: bool


def index_steps(services: Services) -> IndexSteps:
    early, builds, late, builds_unique_key = [], [], [], False
    owed = owed_indexes(services)
    for document in DOCUMENTS:
        collection = services.collection(document)
        plan = _plan(document, _existing(collection), owed.get(collection.name, []))
        early += [_drop(services, collection, index, plan.successors) for index in plan.drop_first]
        builds += [_build(services, collection, plan)] if plan.build else []
        late += [_drop(services, collection, index, []) for index in plan.drop_last]
        builds_unique_key |= document is Episode and any(index.get("unique") for index in plan.build)
    return IndexSteps(early, builds, late, builds_unique_key)


def pending_index_steps(services: Services) -> list[Step]:
    steps = index_steps(services)
    return steps.early_drops + steps.builds + steps.late_drops


def _existing(collection: Collection[Record]) -> list[Record]:
    return [index.to_dict() for index in collection.list_indexes()]  # type: ignore[attr-defined]


def _plan(document: type[Base], existing: list[Record], owed: list[Record]) -> IndexPlan:
    wanted = [model.document for model in index_models(document)]
    wanted += [KEYLESS_INDEX] if document is Episode else []
    own_fields = {*document._fields, *DETAIL_FIELDS.get(document, ())}
    return plan_indexes(existing, wanted, own_fields, episodes=document is Episode, owed=owed)


def _build(services: Services, collection: Collection[Record], plan: IndexPlan) -> Step:
    def build() -> None:
        # One command, so that the server reads the collection once for all of them.
        services.db.command("createIndexes", collection.name, indexes=plan.build)
        if plan.successors:
            record_owed_indexes(services, collection.name, [])

    return Step(
        f"Build indexes on {collection.name}: {', '.join(index['name'] for index in plan.build)}", build
    )


def _drop(services: Services, collection: Collection[Record], index: Record, owed: list[Record]) -> Step:
    def drop() -> None:
        if owed:
            record_owed_indexes(services, collection.name, owed)
        # Another run may have put one of ours under this name since.
        if any(is_same(index, current) for current in _existing(collection)):
            collection.drop_index(index["name"])

    kind = "TTL" if EXPIRY in index else "replaced"
    return Step(f"Drop the {kind} index {index['name']} on {collection.name}", drop)
