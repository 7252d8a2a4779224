"""One piece of a migration."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Step:
    """Applying a step twice, or in two processes at once, does what applying it once does."""

    description: str
    apply: Callable[[], object]

    def __str__(self) -> str:
        return self.description
