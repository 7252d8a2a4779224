"""Whether a history is whole, on the evidence. Pure."""

from dataclasses import dataclass

from podsync.history.walk import Walk
from podsync.store.documents import Record

COMMON_CAPS = {100, 300, 500, 1000}
# A show may drop its first few episodes or skip their numbers.
FEWEST_MISSING_NUMBERS = 5
# Anything higher is a year, a date or an id.
HIGHEST_FIRST_NUMBER = 1899


@dataclass(frozen=True, slots=True)
class Tally:
    """A podcast's stored episodes."""

    stored: int = 0
    numbered: int = 0
    first_number: float | None = None
    first_season: float | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    status: str
    reason: str | None
    missing: int | None  # None: not known to be any, or not known how many


def judge(walk: Walk, first_page: Record, tally: Tally) -> Verdict:
    by_total, by_numbers = max((walk.index_total or 0) - tally.stored, 0), _missing_numbers(tally)
    evidence = [walk.gap] if walk.gap else []
    if by_total:
        evidence.append(
            f"the Podcast Index knows {walk.index_total:,} episodes, and {tally.stored:,} are stored"
        )
    if by_numbers:
        evidence.append(f"the episode numbers start at {tally.first_number:g}")
    if not evidence and _looks_capped(walk, first_page, tally):
        evidence.append(
            f"the feed lists exactly {first_page['items']:,} items, a common cap, and no older page"
        )
    reason = "; ".join([*evidence, *walk.notes]) or None
    return Verdict("source_limited" if evidence else "complete", reason, by_total or by_numbers or None)


def _missing_numbers(tally: Tally) -> int:
    first = tally.first_number
    if first is None or not 0 < first <= HIGHEST_FIRST_NUMBER or _starts_at_the_beginning(tally):
        return 0
    # The episodes without a number may be the ones before the first that has one.
    missing = int(first) - 1 - (tally.stored - tally.numbered)
    return missing if missing >= FEWEST_MISSING_NUMBERS else 0


def _starts_at_the_beginning(tally: Tally) -> bool:
    if tally.first_season == 1 and tally.first_number == 101:  # season 1, episode 01
        return True
    return tally.first_number in (0, 1) and (tally.first_season or 1) <= 1


def _looks_capped(walk: Walk, first_page: Record, tally: Tally) -> bool:
    items = first_page.get("items") or 0
    if walk.pages or items not in COMMON_CAPS:
        return False
    # An Index that knows just what the feed lists has only seen the same cap.
    index_reaches_further = (walk.index_total or 0) > items
    return not (first_page.get("complete") or index_reaches_further or _starts_at_the_beginning(tally))
