"""When to check a feed next. Everything here is pure: no I/O and no clock."""

from podsync.cadence.model import learn
from podsync.cadence.policy import NextCheck, fixed_interval, next_check

__all__ = ["NextCheck", "fixed_interval", "learn", "next_check"]
