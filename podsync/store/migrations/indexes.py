"""The steps that put each collection's indexes right."""

from functools import partial
from typing import NamedTuple

from pymongo.collection import Collection
from pymongo.errors import OperationFailure

from podsync.parse import EPISODE_DETAIL_FIELDS, SHOW_DETAIL_FIELDS
from podsync.services import Services
from podsync.store.documents import DOCUMENTS, Base, Episode, Podcast, Record, index_models
from podsync.store.migrations.episode_keys import KEYLESS_INDEX
from podsync.store.migrations.index_rules import EXPIRY, IndexPlan, plan_indexes
from podsync.store.migrations.step import Step

INDEX_NOT_FOUND = 27
DETAIL_FIELDS = {Episode: EPISODE_DETAIL_FIELDS, Podcast: SHOW_DETAIL_FIELDS}


class IndexSteps(NamedTuple):
    early_drops: list[Step]
    builds: list[Step]
    late_drops: list[Step]
    builds_unique_key: bool


def index_steps(services: Services) -> IndexSteps:
    early, builds, late, builds_unique_key = [], [], [], False
    present = set(services.db.list_collection_names())
    for document in DOCUMENTS:
        collection = services.collection(document)
        existing = [dict(index) for index in collection.list_indexes()] if collection.name in present else []
        plan = _plan(document, existing)
        early += [_drop(collection, index) for index in plan.drop_first]
        builds += [_build(collection, plan.build)] if plan.build else []
        late += [_drop(collection, index) for index in plan.drop_last]
        builds_unique_key |= document is Episode and any(index.get("unique") for index in plan.build)
    return IndexSteps(early, builds, late, builds_unique_key)


def _plan(document: type[Base], existing: list[Record]) -> IndexPlan:
    wanted = [model.document for model in index_models(document)]
    wanted += [KEYLESS_INDEX] if document is Episode else []
    own_fields = {*document._fields, *DETAIL_FIELDS.get(document, ())}
    return plan_indexes(existing, wanted, own_fields, episodes=document is Episode)


def _build(collection: Collection[Record], indexes: list[Record]) -> Step:
    names = ", ".join(index["name"] for index in indexes)
    # One command, so that the server reads the collection once for all of them.
    build = partial(collection.database.command, "createIndexes", collection.name, indexes=indexes)
    return Step(f"Build indexes on {collection.name}: {names}", build)


def _drop(collection: Collection[Record], index: Record) -> Step:
    def drop() -> None:
        try:
            collection.drop_index(index["name"])
        except OperationFailure as error:
            if error.code != INDEX_NOT_FOUND:
                raise

    kind = "TTL" if EXPIRY in index else "replaced"
    return Step(f"Drop the {kind} index {index['name']} on {collection.name}", drop)
