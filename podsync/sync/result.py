"""What a check came to."""

from dataclasses import dataclass, field
from enum import StrEnum

from podsync.ids import Id


class Outcome(StrEnum):
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    FAILED = "failed"
    # After these the podcast is still due and nothing counts against it.
    OFFLINE = "offline"
    STOPPED = "stopped"
    DEFERRED = "deferred"
    SUPERSEDED = "superseded"

    @property
    def is_check(self) -> bool:
        return self in (Outcome.CHANGED, Outcome.UNCHANGED, Outcome.FAILED)


@dataclass(frozen=True, slots=True)
class Report:
    podcast_id: Id | None
    code: str
    message: str


@dataclass(slots=True)
class Result:
    podcast_id: Id
    outcome: Outcome = Outcome.UNCHANGED
    http_status: int | None = None
    error: str | None = None
    added: int = 0
    updated: int = 0
    moved_to: str | None = None
    reports: list[Report] = field(default_factory=list)

    def report(self, code: str, message: str) -> None:
        self.reports.append(Report(self.podcast_id, code, message))
