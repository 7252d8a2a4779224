"""Reads a fetched feed against what is stored, parsing and loading only what may have changed."""

import threading
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass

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

LARGE_BODY = 4 * 2**20
# A large feed takes several times its size while it is read, and threads would not make it faster.
_one_large_feed = threading.RLock()


def memory_for(body: bytes) -> threading.RLock | nullcontext[None]:
    return _one_large_feed if len(body) > LARGE_BODY else nullcontext()


@dataclass(slots=True)
class Reading:
    """`known` is the last listing, by fingerprint. Empty, every item is read and every episode loaded."""

    response: Response
    known: dict[int, Row]
    slim: bool
    feed: Feed

    @classmethod
    def of(cls, response: Response, known: list[Row], *, slim: bool) -> Reading:
        rows = {row[0]: row for row in known}
        reading = cls(response, rows, slim, parse_feed(response.body, response.url, slim=slim, known=rows))
        if reading.feed.partial:
            reading.read_all()
        return reading

    @property
    def skipped(self) -> list[Row]:
        return [self.known[print_] for print_ in self.feed.fingerprints if print_ not in self.feed.items]

    @property
    def has_episodes(self) -> bool:
        return bool(self.feed.episodes or self.skipped_ids())

    def skipped_ids(self) -> set[bytes]:
        return {row[1] for row in self.skipped} - {NO_EPISODE}

    def read_all(self) -> None:
        if self.skipped:
            self._parse(skipping=set())
        self.known = {}

    def load_stored(self, services: Services, podcast_id: Id) -> list[Stored]:
        """With the items that are read, these reconcile just as the whole feed would with all episodes."""
        if not self.known:
            return load_all(services, podcast_id)
        items, skipped = self.feed.episodes, self.skipped
        skipped_ids = {row[1] for row in skipped} - {NO_EPISODE}
        unread = {row[0] for row in skipped}
        touched = {row[1] for print_, row in self.known.items() if print_ not in unread} - {NO_EPISODE}
        if is_mass_change(len(items), len({identity(item) for item in items}) + len(skipped_ids)):
            stored = load_all(services, podcast_id)
        else:
            stored = load_candidates(services, podcast_id, items, list(map(ObjectId, touched)))

        # An unchanged item takes part after all if it shares its GUID or its episode with a changed one.
        keys = {own_key(item.guid, item.enclosure_url) for item in items}
        touched |= {_packed(old.id) for old in stored if own_key(old.guid, old.enclosure_url or "") in keys}
        if touched & skipped_ids:
            self._parse(skipping={row[0] for row in skipped if row[1] not in touched})
            skipped_ids = self.skipped_ids()
        return [old for old in stored if _packed(old.id) not in skipped_ids]

    def rows(self, ids: Mapping[Identity, object]) -> list[Row]:
        """The feed's listing. The items that were read get their episodes' ids from `ids`."""
        read = [
            listing.row_of(print_, item, _packed(ids.get(identity(item))) if item else NO_EPISODE)
            for print_, item in self.feed.items.items()
        ]
        return read + self.skipped

    def _parse(self, skipping: set[int]) -> None:
        self.feed = parse_feed(self.response.body, self.response.url, slim=self.slim, known=skipping)


def _packed(episode_id: object) -> bytes:
    return episode_id.binary if isinstance(episode_id, ObjectId) else NO_EPISODE
