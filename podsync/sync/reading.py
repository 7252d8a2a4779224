"""Reads a fetched feed against what is stored, parsing and loading only what may have changed."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field

from bson import ObjectId

from podsync.episodes import listing
from podsync.episodes.candidates import load_all, load_candidates
from podsync.episodes.keys import own_key
from podsync.episodes.listing import NO_EPISODE, Row
from podsync.episodes.model import Identity, Stored, identity
from podsync.episodes.renames import is_mass_change
from podsync.fetch import Response
from podsync.ids import Id
from podsync.parse import parse_feed
from podsync.parse.model import Feed
from podsync.services import Services
from podsync.turns import turn_to_parse


@dataclass(slots=True)
class Reading:
    """`known` is the last listing, by fingerprint. Empty, every item is read and every episode loaded."""

    response: Response
    known: dict[int, Row]
    slim: bool
    feed: Feed = field(init=False)
    skipped: list[Row] = field(init=False)

    @classmethod
    def of(cls, response: Response, known: list[Row], *, slim: bool) -> Reading:
        reading = cls(response, {row[0]: row for row in known}, slim)
        reading._read(skipping=reading.known)
        if reading.feed.partial:
            reading.read_all()
        return reading

    @property
    def has_episodes(self) -> bool:
        return bool(self.feed.episodes or self.skipped_ids())

    def skipped_ids(self) -> set[bytes]:
        return {row[1] for row in self.skipped} - {NO_EPISODE}

    def read_all(self) -> None:
        if self.skipped:
            self._read(skipping=set())
        self.known = {}

    def load_stored(self, services: Services, podcast_id: Id) -> list[Stored]:
        """With the items that are read, these reconcile just as the whole feed would with all episodes."""
        if not self.known:
            return load_all(services, podcast_id)
        items, skipped = self.feed.episodes, self.skipped
        skipped_ids = {row[1] for row in skipped} - {NO_EPISODE}
        unread = {row[0] for row in skipped}
        touched = {row[1] for fingerprint, row in self.known.items() if fingerprint not in unread} - {
            NO_EPISODE
        }
        if is_mass_change(len(items), len({identity(item) for item in items}) + len(skipped_ids)):
            stored = load_all(services, podcast_id)
        else:
            stored = load_candidates(services, podcast_id, items, list(map(ObjectId, touched)))

        # An unchanged item takes part after all if it shares its GUID or its episode with a changed one.
        keys = {own_key(item.guid, item.enclosure_url) for item in items}
        touched |= {_packed(old.id) for old in stored if own_key(old.guid, old.enclosure_url or "") in keys}
        if touched & skipped_ids:
            self._read(skipping={row[0] for row in skipped if row[1] not in touched})
            skipped_ids = self.skipped_ids()
        return [old for old in stored if _packed(old.id) not in skipped_ids]

    def rows(self, ids: Mapping[Identity, object]) -> list[Row]:
        """The feed's listing. The items that were read get their episodes' ids from `ids`."""
        read = [
            listing.row_of(fingerprint, item, _packed(ids.get(identity(item))) if item else NO_EPISODE)
            for fingerprint, item in self.feed.items.items()
        ]
        return read + self.skipped

    def _read(self, skipping: Container[int]) -> None:
        with turn_to_parse(self.response.body):
            feed = self.feed = parse_feed(
                self.response.body, self.response.url, slim=self.slim, known=skipping
            )
        self.skipped = [
            self.known[fingerprint] for fingerprint in feed.fingerprints if fingerprint not in feed.items
        ]


def _packed(episode_id: object) -> bytes:
    return episode_id.binary if isinstance(episode_id, ObjectId) else NO_EPISODE
