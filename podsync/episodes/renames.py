"""Recognising an episode whose GUID or media URL changed. Always one to one; in doubt, no match."""

from collections.abc import Callable, Hashable, Iterable
from datetime import timedelta

from podsync.episodes.model import Pair, Stored
from podsync.parse.model import Episode

DAY = timedelta(days=1)
MASS_CHANGE_ITEMS = 3

type Either = Episode | Stored
type Trait = Callable[[Either], tuple[Hashable, ...]]


def _without_query(episode: Either) -> str:
    return (episode.enclosure_url or "").partition("?")[0]


def _file_name(episode: Either) -> str:
    return _without_query(episode).rpartition("/")[2]


# From the most telling to the least, so that twins are told apart before a looser trait finds them ambiguous.
SAME_TIME: list[Trait] = [
    lambda e: (e.publish_date or "undated", e.enclosure_url, e.title),
    lambda e: (e.publish_date, e.enclosure_url),
    lambda e: (e.publish_date, e.title),
    lambda e: (e.publish_date, e.title, _file_name(e)),
    lambda e: (e.publish_date, e.title, e.enclosure_length),
    lambda e: (e.publish_date, _without_query(e), e.enclosure_length),
]
REDATED: list[Trait] = [lambda e: (e.enclosure_url, e.title, e.enclosure_length)]
BY_TITLE: list[Trait] = [lambda e: (e.title,)]
BY_URL: list[Trait] = [lambda e: (e.enclosure_url,)]
BY_TIME: list[Trait] = [lambda e: (e.publish_date,)]


class Matcher:
    """Pairs items with stored episodes, and keeps what is left of both."""

    def __init__(self, items: Iterable[Episode], stored: Iterable[Stored]) -> None:
        self.items = list(items)
        self.stored = list(stored)
        self.pairs: list[Pair] = []

    def match(
        self,
        traits: list[Trait],
        *,
        among: Callable[[Stored], bool] = lambda _: True,
        provided: Callable[[Episode, Stored], bool] = lambda *_: True,
    ) -> None:
        for trait in traits:
            if not (self.items and self.stored):
                return
            old = _unique(filter(among, self.stored), trait)
            new = _unique(self.items, trait) if old else {}
            pairs = [(item, old[value]) for value, item in new.items() if value in old]
            self.take([pair for pair in pairs if provided(*pair)])

    def take(self, pairs: list[Pair]) -> None:
        taken = {id(side) for pair in pairs for side in pair}
        self.pairs += pairs
        self.items = [item for item in self.items if id(item) not in taken]
        self.stored = [episode for episode in self.stored if id(episode) not in taken]


def is_mass_change(changed: int, listed: int) -> bool:
    return changed >= MASS_CHANGE_ITEMS and changed * 2 > listed


def under_a_day_apart(item: Episode, stored: Stored) -> bool:
    if item.publish_date and stored.publish_date:
        return abs(item.publish_date - stored.publish_date) < DAY
    # With no date on either side there is nothing to contradict the match.
    return item.publish_date == stored.publish_date


def _unique[T: Either](episodes: Iterable[T], trait: Trait) -> dict[Hashable, T]:
    seen: dict[Hashable, T | None] = {}
    for episode in episodes:
        value = trait(episode)
        if all(value):
            seen[value] = None if value in seen else episode
    return {value: episode for value, episode in seen.items() if episode}
