"""Reading further pages along with a podcast's first sync."""

from collections.abc import Sequence
from itertools import batched

from podsync.history.by_hand import follow
from podsync.history.triage import BATCH, triage
from podsync.history.walk import LANE
from podsync.ids import Id
from podsync.sync.syncer import Syncer


def read_first_pages(syncer: Syncer, podcast_ids: Sequence[Id], pages: int) -> None:
    """At most `pages` for each, beyond the feed itself. The workers do what is left."""
    for batch in batched(podcast_ids if pages else (), BATCH, strict=False):
        chosen = {"_id": {"$in": batch}}
        triage(syncer.services, chosen)
        for podcast_id in syncer.services.podcasts.distinct("_id", chosen | {LANE: "pages"}):
            for walk in follow(syncer, podcast_id):
                if walk.lane != "pages" or walk.pages >= pages:
                    break
