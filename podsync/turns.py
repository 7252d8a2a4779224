"""Threads take turns at work that only computes.

The parser's libraries let go of the interpreter for each item. Beside another busy thread, each of those
is a context switch, which in all costs a fifth of an import.
"""

import threading
from contextlib import AbstractContextManager, nullcontext

LARGE_BODY = 4 * 2**20

computing = threading.Lock()
# A large feed takes several times its size from when it is read until it is written.
_one_large_feed = threading.Lock()


def memory_for(body: bytes) -> AbstractContextManager[object]:
    return _one_large_feed if len(body) > LARGE_BODY else nullcontext()


def turn_to_parse(body: bytes) -> AbstractContextManager[object]:
    """A large feed takes too long to keep the others waiting."""
    return nullcontext() if len(body) > LARGE_BODY else computing
