"""Reading further pages along with a podcast's first sync."""

from collections.abc import Sequence

from podsync.ids import Id
from podsync.sync.syncer import Syncer


def read_first_pages(syncer: Syncer, podcast_ids: Sequence[Id], pages: int) -> None:
    if pages:
        raise NotImplementedError
