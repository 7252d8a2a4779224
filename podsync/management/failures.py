"""One clear line for each failure that is not a bug of ours."""

import re
from typing import NamedTuple

from podsync.errors import PodsyncError, UsageError
from podsync.management.output import plain

# By name, since importing the drivers would slow down the commands that use none.
SERVICE_ERRORS = {
    "pymongo.errors.ConnectionFailure": "MongoDB is not reachable (PODSYNC_MONGO_URL)",
    "pymongo.errors.ConfigurationError": "PODSYNC_MONGO_URL cannot be used",
    "pymongo.errors.PyMongoError": "MongoDB refused the request",
    "redis.exceptions.AuthenticationError": "Redis refused the login (PODSYNC_REDIS_URL)",
    "redis.exceptions.ConnectionError": "Redis is not reachable (PODSYNC_REDIS_URL)",
    "redis.exceptions.TimeoutError": "Redis is not reachable (PODSYNC_REDIS_URL)",
    "redis.exceptions.RedisError": "Redis refused the request",
    "kombu.exceptions.OperationalError": "Redis did not take the job (PODSYNC_REDIS_URL)",
}
DRIVER_DETAILS = re.compile(r" \(configured timeouts: |, Timeout: |, full error: ")
URL_LOGIN = re.compile(r"(?<=://)[^\s/]*@")


class Failure(NamedTuple):
    exit_code: int
    message: str


def explain(error: Exception) -> Failure | None:
    if isinstance(error, PodsyncError):
        return Failure(2 if isinstance(error, UsageError) else 1, _one_line(str(error)))
    for kind in type(error).__mro__:
        if summary := SERVICE_ERRORS.get(f"{kind.__module__}.{kind.__name__}"):
            cause = DRIVER_DETAILS.split(str(error), maxsplit=1)[0]
            return Failure(
                2 if kind.__name__ == "ConfigurationError" else 1, _one_line(f"{summary}: {cause}")
            )
    if isinstance(error, OSError) and error.strerror:
        return Failure(
            1, _one_line(f"{error.filename}: {error.strerror}" if error.filename else error.strerror)
        )
    return None


def _one_line(message: str) -> str:
    return URL_LOGIN.sub("***@", plain(message))
