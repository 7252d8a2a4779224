"""The last test of whether some episodes belong to a podcast."""

from collections.abc import Sequence

from podsync.ids import Id
from podsync.parse import Episode
from podsync.services import Services


def shares_an_episode(services: Services, podcast_id: Id, items: Sequence[Episode]) -> bool:
    """By media URL, since many shows number their GUIDs alike. The dates let an index find it."""
    same = {
        "podcast_id": podcast_id,
        "publish_date": {"$in": [item.publish_date for item in items]},
        "enclosure_url": {"$in": [item.enclosure_url for item in items]},
    }
    return services.episodes.find_one(same, {"_id": 1}) is not None
