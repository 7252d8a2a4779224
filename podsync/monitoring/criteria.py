"""The rollout gate's criteria, judged on a window of samples. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, pairwise

from podsync.cadence.explain import duration
from podsync.monitoring import thresholds
from podsync.monitoring.problems import counted, percent
from podsync.store.documents import Record


@dataclass(frozen=True, slots=True)
class Window:
    start: datetime
    before: Record | None  # the last sample up to the start
    samples: list[Record]  # oldest first; the last is taken on the spot

    @property
    def with_before(self) -> list[Record]:
        return [self.before, *self.samples] if self.before else self.samples


@dataclass(frozen=True, slots=True)
class Criterion:
    name: str
    passed: bool
    value: float | None
    limit: float
    detail: str


def judge(window: Window) -> list[Criterion]:
    rules = (_history, _monitoring, _dispatch, _coverage, _favorites, _queue_age, _failing_share)
    return [rule(window) for rule in rules]


def judge_duplicates(found: Iterator[Record]) -> Criterion:
    if not (first := next(found, None)):
        return Criterion("duplicates", True, 0, 0, "No episode is stored twice.")
    surplus = sum(len(copies["episode_ids"]) - 1 for copies in chain([first], found))
    example = f"{' and '.join(first['episode_ids'][:2])} of podcast {first['podcast_id']}"
    detail = f"Found {counted(surplus, 'duplicate episode')}, such as {example}."
    return Criterion("duplicates", False, surplus, 0, detail)


def _when(sample: Record) -> str:
    return f"{sample['_id']:%Y-%m-%d %H:%M:%S}Z"


def _history(window: Window) -> Criterion:
    end = window.samples[-1]["_id"]
    wanted = (end - window.start).total_seconds()
    known = wanted if window.before else (end - window.samples[0]["_id"]).total_seconds()
    detail = f"Samples reach back {duration(known)} of the {duration(wanted)} asked for."
    return Criterion("history", window.before is not None, known, wanted, detail)


def _monitoring(window: Window) -> Criterion:
    gaps = [((b["_id"] - a["_id"]).total_seconds(), a) for a, b in pairwise(window.with_before)]
    if not gaps:
        return Criterion("monitoring", False, None, 0, "There is no sample. Run beat and a worker.")
    seconds, last = max(gaps, key=lambda gap: gap[0] / gap[1]["tick_seconds"])
    limit = thresholds.SILENT_TICKS * last["tick_seconds"]
    detail = f"The longest gap between samples was {duration(seconds)}, from {_when(last)}."
    return Criterion("monitoring", seconds <= limit, seconds, limit, detail)


def _dispatch(window: Window) -> Criterion:
    off = [sample for sample in window.with_before if not sample["dispatch_enabled"]]
    checks = sum(sample["checks"] for sample in window.samples)
    if off:
        detail = f"Dispatch was off in {counted(len(off), 'sample')}, last at {_when(off[-1])}."
    else:
        detail = f"Dispatch was on, with {counted(checks, 'check')}." if checks else "No feed was checked."
    return Criterion("dispatch", not off and checks > 0, len(off), 0, detail)


def _coverage(window: Window) -> Criterion:
    worst = min(window.samples, key=lambda sample: sample["on_time"] if sample["active"] else -1)
    if not worst["active"]:
        detail = f"There was no active podcast at {_when(worst)}."
    else:
        detail = f"At its lowest, {percent(worst['on_time'])} were on time, at {_when(worst)}."
    passed = bool(worst["active"]) and worst["on_time"] >= thresholds.COVERAGE
    return Criterion("coverage", passed, worst["on_time"], thresholds.COVERAGE, detail)


def _favorites(window: Window) -> Criterion:
    """The count of late checks catches a favourite that was late only between two samples."""
    at_once = max(sample["late_favorites"] for sample in window.samples)
    checks = sum(sample["late_favorite_checks"] for sample in window.samples)
    late = [sample for sample in window.samples if sample["late_favorites"] or sample["late_favorite_checks"]]
    count, detail = max(at_once, checks), "No active favourite went over its interval."
    if late:
        detail = f"Favourites went over their interval {counted(count, 'time')}, last at {_when(late[-1])}."
    return Criterion("favorites", not late, count, 0, detail)


def _queue_age(window: Window) -> Criterion:
    worst = max(window.samples, key=lambda s: s["queue_age_seconds"] / s["queue_age_limit_seconds"])
    age, limit = worst["queue_age_seconds"], worst["queue_age_limit_seconds"]
    detail = f"A sync job waited {duration(age)} at most; {duration(limit)} are allowed."
    return Criterion("queue_age", age <= limit, age, limit, detail)


def _failing_share(window: Window) -> Criterion:
    first = window.with_before[0]["failing_share"]
    peak = max(sample["failing_share"] for sample in window.with_before)
    rise, limit = round(peak - first, 9), thresholds.FAILING_SHARE_RISE
    detail = f"The failing share began at {percent(first)} and peaked at {percent(peak)}."
    return Criterion("failing_share", rise < limit, rise, limit, detail)
