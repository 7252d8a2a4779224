"""What a round of syncs came to."""

from dataclasses import dataclass, field

from podsync.ids import Id
from podsync.sync.result import Outcome, Report, Result


@dataclass(slots=True)
class Summary:
    checked: int = 0
    changed: int = 0
    failed: int = 0
    enqueued: int | None = None
    left: list[Id] = field(default_factory=list)
    moved: dict[str, str] = field(default_factory=dict)
    report: list[Report] = field(default_factory=list)

    @property
    def went_wrong(self) -> bool:
        return bool(self.failed) or any(report.code in ("offline", "rate_limited") for report in self.report)

    def add(self, result: Result) -> None:
        self.checked += result.outcome.is_check
        self.changed += result.outcome is Outcome.CHANGED
        self.failed += result.outcome is Outcome.FAILED
        self.report += result.reports
        if not result.outcome.is_check:
            self.left.append(result.podcast_id)
        if result.moved_to:
            self.moved[str(result.podcast_id)] = result.moved_to

    def note_stopped(self, unstarted: list[Id]) -> None:
        self.left += unstarted
        if unstarted:
            message = f"stopped with {len(unstarted)} podcasts not started; they are as they were"
            self.report.append(Report(unstarted[0], "stopped", message))

    def note_enqueued(self, asked: list[Id], enqueued: list[Id]) -> None:
        taken = set(enqueued)
        self.enqueued = len(taken)
        self.left = [podcast_id for podcast_id in asked if podcast_id not in taken] + self.left
