"""The limits that all workers share, and the fair use of one worker's slots."""

from podsync.limits.gate import Gate
from podsync.limits.model import DeferredError, Pace, StoppedError
from podsync.limits.visit import Visit

__all__ = ["DeferredError", "Gate", "Pace", "StoppedError", "Visit"]
