"""What callers of the limits give and get."""

from dataclasses import dataclass

from podsync.errors import PodsyncError


@dataclass(frozen=True, slots=True)
class Pace:
    """An even rate across all processes."""

    name: str
    per_minute: float

    @property
    def gap(self) -> float:
        return 60 / self.per_minute


class DeferredError(PodsyncError):
    """The request would hold a slot through a long wait. It is not the feed's fault; try it later."""

    def __init__(self, code: str, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.code = code
        self.seconds = seconds  # how long, if that is known


class StoppedError(PodsyncError):
    def __init__(self) -> None:
        super().__init__("stopped before the feed was read; it is still due")
