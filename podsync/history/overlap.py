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


def runs_beside(services: Services, podcast_id: Id, items: Sequence[Episode]) -> bool:
    """Whether the items reach into the podcast's time, and yet none came out with one of its episodes."""

    def has_episode(date: object) -> bool:
        return (
            services.episodes.find_one({"podcast_id": podcast_id, "publish_date": date}, {"_id": 1})
            is not None
        )

    dates = [item.publish_date for item in items if item.publish_date]
    return bool(dates) and has_episode({"$lte": max(dates)}) and not has_episode({"$in": dates})
