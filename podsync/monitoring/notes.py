"""The sampler's latest findings, kept in MongoDB for every other process."""

from dataclasses import dataclass
from datetime import datetime

from pymongo.errors import DuplicateKeyError

from podsync.clock import EPOCH
from podsync.services import Services
from podsync.store.documents import Record
from podsync.store.documents.monitoring import HealthNote


@dataclass(frozen=True, slots=True)
class Note:
    at: datetime
    value: Record

    def age(self, now: datetime) -> float:
        return (now - self.at).total_seconds()


class Notes(dict[str, Note]):
    def __missing__(self, name: str) -> Note:
        return Note(EPOCH, {})


def read_notes(services: Services) -> Notes:
    found = services.collection(HealthNote).find()
    return Notes({note["_id"]: Note(note["at"], note["value"]) for note in found})


def write_note(services: Services, name: str, note: Note) -> Note:
    services.collection(HealthNote).replace_one(
        {"_id": name}, {"at": note.at, "value": note.value}, upsert=True
    )
    return note


def swap_note(services: Services, name: str, old: Note, new: Note) -> bool:
    """False if someone else has replaced the old one."""
    try:
        services.collection(HealthNote).replace_one(
            {"_id": name, "at": old.at}, {"at": new.at, "value": new.value}, upsert=True
        )
    except DuplicateKeyError:
        return False
    return True
