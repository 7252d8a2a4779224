"""Collects what is wrong with a feed, within bounds."""

from collections import Counter

from podsync.parse.budget import Budget
from podsync.parse.limits import MAX_PROBLEMS_PER_CODE
from podsync.parse.model import Problem


class Report:
    def __init__(self, budget: Budget | None = None) -> None:
        self.partial = False
        self.budget = budget or Budget()
        self._problems: list[Problem] = []
        self._counts: Counter[str] = Counter()

    def add(self, code: str, message: str, place: str | None = None) -> None:
        self._counts[code] += 1
        if self._counts[code] <= MAX_PROBLEMS_PER_CODE:
            self._problems.append(Problem(code, message, place))

    def add_loss(self, code: str, message: str, place: str | None = None) -> None:
        """A problem that may have cost an item."""
        self.partial = True
        self.add(code, message, place)

    def problems(self) -> list[Problem]:
        return self._problems + [
            Problem(code, f"{count - MAX_PROBLEMS_PER_CODE:,} more of this kind are not listed")
            for code, count in self._counts.items()
            if count > MAX_PROBLEMS_PER_CODE
        ]


def quoted(value: str) -> str:
    """A value from a feed, fit for a message: short, printable, and never a URL, which can hold a token."""
    if "//" in value or "?" in value or (value.count("/") and any(map(str.isalpha, value))):
        return "(an address)"
    return repr(value if len(value) <= 60 else value[:59] + "…")
