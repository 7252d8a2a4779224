"""Changing feeds on loopback hosts, some slow, flaky or throttling. The truth to check against."""

import random
import threading
import time

from podsync import clock
from tests.support.feeds import item, rss
from tests.support.hosts import Host, Reply, feed_reply

MANNERS = ["slow", "flaky", "throttling", "slow", *["good"] * 6]
SLOW_SECONDS = 0.3


class Feed:
    """An episode is known by its length. Its title ends in a number that every edit raises."""

    def __init__(self, url):
        self.url, self.podcast_id = url, None
        self.episodes = [item(number, title=f"Episode {number} take 0") for number in range(3)]
        self.imported = None  # how many it had at its first import; it changes only after that
        self.changes = []  # when, and of what kind

    def change(self, kind):
        self.changes.append((clock.now(), kind))
        episodes, mark = self.episodes, len(self.changes)
        if kind == "add":
            episodes = [*episodes, item(len(episodes), title=f"Episode {len(episodes)} take 0")]
        elif kind == "edit":
            episodes = [*episodes[:-1], episodes[-1].but(title=f"Episode {len(episodes) - 1} take {mark}")]
        elif kind == "guids":
            episodes = [entry.but(guid=f"{mark}-{entry.length}") for entry in episodes]
        elif kind == "urls":
            episodes = [entry.but(url=entry.url.split("?")[0] + f"?{mark}") for entry in episodes]
        self.episodes = episodes


class World:
    def __init__(self, feeds, seed):
        self.rng, self.lock = random.Random(seed), threading.Lock()
        self.lively = True
        self.hosts = [Host(f"127.0.0.{number}") for number in range(1, len(MANNERS) + 1)]
        self.feeds = []
        for number in range(feeds):
            host, manner = self.hosts[number % len(MANNERS)], MANNERS[number % len(MANNERS)]
            self.feeds.append(feed := Feed(host.url(f"/{number}")))
            host.route(f"/{number}", lambda seen, feed=feed, manner=manner: self._answer(seen, feed, manner))

    def _answer(self, seen, feed, manner):
        with self.lock:
            chance = self.rng.random() if self.lively else 1
            # A slow host's feeds change at every look, so that a sync that is held up is soon out of date.
            if feed.imported and self.lively and (manner == "slow" or self.rng.random() < 0.2):
                feed.change(self.rng.choices(["add", "edit", "guids", "urls"], [3, 6, 1, 1])[0])
            body = rss(feed.episodes[::-1])
        if manner == "slow":
            time.sleep(SLOW_SECONDS)
        if manner == "flaky" and chance < 0.3:
            return self.rng.choice(
                [None, Reply(500), Reply(200, body[: len(body) // 2], {"Content-Length": len(body)})]
            )
        if manner == "throttling" and chance < 0.05:
            return Reply(429, headers={"Retry-After": "1"})
        return feed_reply(body, etag=manner != "flaky")(seen)

    def note_imports(self, system):
        imported = set(
            system.services.podcasts.distinct("_id", {"last_episode_sync_success_at": {"$ne": None}})
        )
        for feed in self.feeds:
            if feed.podcast_id in imported and not feed.imported:
                feed.imported = len(feed.episodes)

    def close(self):
        for host in self.hosts:
            host.stop()
