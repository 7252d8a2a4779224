"""Totals across all processes. They live in Redis, so a flush resets them as a restart resets any counter."""

import threading
from collections import defaultdict
from contextlib import suppress

from redis import Redis, RedisError

KEY = "podsync:counters"
FLUSH_SECONDS = 1


class Counters:
    """A name is `metric` or `metric:label`. Additions are buffered, so a sync pays no round trip for them."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._lock = threading.Lock()
        self._unsent: defaultdict[str, float] = defaultdict(float)

    def add(self, name: str, amount: float = 1) -> None:
        with self._lock:
            if not self._unsent:
                timer = threading.Timer(FLUSH_SECONDS, self.flush)
                timer.daemon = True
                timer.start()
            self._unsent[name] += amount

    def flush(self) -> None:
        with self._lock:
            unsent, self._unsent = self._unsent, defaultdict(float)
        with suppress(RedisError), self._redis.pipeline(transaction=False) as pipeline:
            for name, amount in unsent.items():
                pipeline.hincrbyfloat(KEY, name, amount)
            pipeline.execute()

    def read(self) -> dict[str, float]:
        totals: dict[bytes, bytes] = self._redis.hgetall(KEY)  # type: ignore[assignment]
        return {name.decode(): float(total) for name, total in totals.items()}
