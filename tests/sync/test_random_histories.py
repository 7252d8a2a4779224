"""Plays seeded random histories of a feed against a model of what its publisher meant."""

import random
from datetime import timedelta

import pytest

from tests.support.feeds import item, rss
from tests.support.shows import Show

COMPARED = ("dedupe_key", "guid", "title", "publish_date", "enclosure_url", "description", "gone")


class Publisher:
    """An episode is known by its length, which nothing changes."""

    def __init__(self, rng):
        self.rng = rng
        self.style = rng.choice(["own", "own", "none", "shared", "mixed"])
        self.episodes, self.hidden, self.cap, self.order, self.step = {}, set(), 100, "newest", 0
        for _ in range(rng.randint(1, 8)):
            self.add()

    def add(self):
        number = len(self.episodes)
        style = self.rng.choice(["own", "none", "shared"]) if self.style == "mixed" else self.style
        guid = {"own": f"guid-{number}", "none": None, "shared": f"shared-{number // 3}"}[style]
        self.episodes[number] = item(number, guid=guid)

    def edit(self):
        number = self.rng.choice(self.listed_numbers())
        changes = [
            {"extra": f"<description>Take {self.step}</description>"},
            {"title": f"{number}, take {self.step}"},
        ]
        self.episodes[number] = self.episodes[number].but(**self.rng.choice(changes))

    def redate(self):
        number = self.rng.choice(self.listed_numbers())
        self.episodes[number] = self.episodes[number].but(
            date=self.episodes[number].date + timedelta(minutes=7)
        )

    def set_cap(self):
        self.cap = self.rng.choice([1, 3, 5, 100])

    def take_down(self):
        if len(self.episodes) - len(self.hidden) > 1:
            self.hidden.add(self.rng.choice(self.listed_numbers()))

    def bring_back(self):
        self.hidden.clear()

    def reorder(self):
        self.order = self.rng.choice(["newest", "oldest", "random"])

    def change_guids(self):
        self.episodes = {n: e.but(guid=e.guid and f"{self.step}-{e.guid}") for n, e in self.episodes.items()}

    def change_urls(self):
        self.episodes = {
            n: e.but(url=f"https://h{self.step}.example/{n}.mp3") for n, e in self.episodes.items()
        }

    def listed_numbers(self):
        return sorted(set(self.episodes) - self.hidden, reverse=True)[: self.cap]

    def listed(self):
        entries = [self.episodes[number] for number in self.listed_numbers()]
        if self.order == "random":
            self.rng.shuffle(entries)
        return entries[::-1] if self.order == "oldest" else entries

    def act(self):
        self.step += 1
        actions = [self.add] * 3 + [self.edit, self.redate, self.set_cap, self.take_down, self.bring_back]
        self.rng.choice([*actions, self.reorder, self.change_guids, self.change_urls])()


def state(show):
    return [(*map(episode.get, COMPARED), bool(episode["missed_at"])) for episode in show.episodes]


@pytest.mark.parametrize("seed", range(16))
def test_no_episode_is_lost_or_doubled_and_skipping_changes_nothing(system, host, seed):
    rng = random.Random(seed)
    publisher, ids = Publisher(rng), {}
    skipping, thorough = Show(system, host, "/skipping"), Show(system, host, "/thorough")
    for _ in range(14):
        publisher.act()
        listed = publisher.listed()
        whole = rss(listed)
        mishaps = {0: [rss([])], 1: [whole[: rng.randrange(len(whole))]]}
        for body in [*mishaps.get(rng.randrange(6), []), whole]:
            skipping.sync(body)
            thorough.sync(body, force=True)

        stored = skipping.episodes
        now = {episode["enclosure_length"]: episode["_id"] for episode in stored}
        assert len(now) == len(stored), "doubled"
        assert ids.items() <= now.items(), "lost, or under another id"
        current = {(e["guid"], e["title"], e["enclosure_url"]) for e in stored if not e["missed_at"]}
        assert current == {(entry.guid, entry.title, entry.url) for entry in listed}
        assert state(skipping) == state(thorough)
        ids = now

    added = [event["episode_id"] for event in system.events(type="episode.added")]
    assert len(added) == len(set(added))
