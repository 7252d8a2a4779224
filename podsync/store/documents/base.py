"""What all documents share."""

from typing import Any

from mongoengine import Document
from pymongo import IndexModel

type Record = dict[str, Any]

# With this filter, unlike `$type`, equality and `$in` can use a partial index.
NOT_BLANK = {"$gt": ""}


class Base(Document):
    # Not strict: the app may keep fields of its own. Only `migrate` builds indexes.
    meta: Record = {"abstract": True, "strict": False, "auto_create_index": False}


def index_models(document: type[Base]) -> list[IndexModel]:
    specs = [dict(spec) for spec in document._meta["index_specs"]]
    return [IndexModel(spec.pop("fields"), **spec) for spec in specs]
