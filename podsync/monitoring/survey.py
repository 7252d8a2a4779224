"""Whole-catalogue figures at a bounded cost: measured on the spot, or taken from the sampler's notes."""

from dataclasses import dataclass
from datetime import datetime

from podsync.monitoring.census import Census
from podsync.monitoring.lateness import measure_lateness
from podsync.monitoring.notes import Note, Notes, write_note
from podsync.services import Services
from podsync.settings import Settings

READER_MOST = 1000  # podcasts that one query of a page load, a scrape or `status` may read
SAMPLER_MOST = 10_000
CENSUS_PODCASTS_PER_SECOND = 1000  # so a census of a million is taken every 17 minutes
FRESH_PERIODS = 2.5


@dataclass(frozen=True, slots=True)
class Survey:
    total: int
    census: Note
    lateness: Note


def quick_survey(services: Services, notes: Notes, now: datetime) -> Survey:
    total, settings = _total(services), services.settings
    census, lateness = notes["census"], notes["lateness"]
    if not _describes(census, total, now, FRESH_PERIODS * _census_period(settings, total)):
        live = Note(now, Census(services, now, READER_MOST).take(total))
        census = census if live.value["estimated"] and _is_same_size(census, total) else live
    if not _describes(lateness, total, now, FRESH_PERIODS * settings.dispatch_seconds):
        lateness = Note(now, measure_lateness(services, now, total, READER_MOST))
    return Survey(total, census, lateness)


def full_survey(services: Services, notes: Notes, now: datetime) -> Survey:
    """The sampler's. It leaves its findings for the quick one."""
    total, settings = _total(services), services.settings
    census = notes["census"]
    if not _describes(census, total, now, _census_period(settings, total)):
        value = Census(services, now, 2 * total + READER_MOST).take(total)
        census = write_note(services, "census", Note(now, value | {"total": total}))
    value = measure_lateness(services, now, total, SAMPLER_MOST)
    return Survey(total, census, write_note(services, "lateness", Note(now, value | {"total": total})))


def _total(services: Services) -> int:
    """MongoDB's own figure is free, but can be a little off after a crash."""
    total = services.podcasts.estimated_document_count()
    return total if total > READER_MOST else services.podcasts.count_documents({}, hint="_id_")


def _census_period(settings: Settings, total: int) -> float:
    return max(settings.dispatch_seconds / 2, total / CENSUS_PODCASTS_PER_SECOND * settings.time_scale)


def _describes(note: Note, total: int, now: datetime, seconds: float) -> bool:
    """A small catalogue is always measured afresh."""
    return total > READER_MOST and note.age(now) < seconds and _is_same_size(note, total)


def _is_same_size(note: Note, total: int) -> bool:
    return bool(abs(note.value.get("total", 0) - total) <= total / 100)
