"""Telling a lost race on a unique index from a real failure."""

from collections.abc import Iterator
from contextlib import contextmanager

from pymongo.errors import BulkWriteError

DUPLICATE_KEY = 11000


def raise_unless_duplicates(error: BulkWriteError) -> set[int]:
    """Returns the indexes of the writes that lost."""
    problems = error.details["writeErrors"]
    if error.details["writeConcernErrors"] or any(problem["code"] != DUPLICATE_KEY for problem in problems):
        raise error
    return {problem["index"] for problem in problems}


@contextmanager
def ignoring_duplicates() -> Iterator[None]:
    try:
        yield
    except BulkWriteError as error:
        raise_unless_duplicates(error)
