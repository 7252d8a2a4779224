"""Ends a parse that costs more than any real feed, whatever its shape."""

from math import inf
from time import monotonic, thread_time

from podsync.errors import FeedError
from podsync.parse.limits import MAX_GROWTH, MAX_VALUES_BYTES


class Budget:
    def __init__(self, cpu_seconds: float = inf) -> None:
        self._cpu_seconds = cpu_seconds
        self._cpu_deadline = thread_time() + cpu_seconds
        self._earliest_deadline = monotonic() + cpu_seconds
        self._bytes_left = MAX_VALUES_BYTES

    def check_time(self) -> None:
        # Reading the CPU clock is a system call, and it cannot run ahead of the other.
        if monotonic() > self._earliest_deadline and thread_time() > self._cpu_deadline:
            raise not_a_feed(f"it takes over {self._cpu_seconds} seconds of CPU to read")

    def spend(self, size: int) -> None:
        """For a value that can take far more memory than its source does."""
        self._bytes_left -= size
        if self._bytes_left < 0:
            raise not_a_feed(f"its notes, links and lists take over {MAX_VALUES_BYTES // 10**6} MB")
        self.check_time()


def check_growth(before: int, after: int) -> None:
    if after - before > MAX_GROWTH:
        raise not_a_feed(f"decoding or repairing it adds over {MAX_GROWTH // 2**20} MiB")


def not_a_feed(why: str) -> FeedError:
    return FeedError("not_a_feed", f"the document is not a feed: {why}")
