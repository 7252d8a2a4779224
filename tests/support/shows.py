"""One podcast whose feed a test changes step by step."""

import pytest

from tests.support.feeds import rss


class Show:
    def __init__(self, system, host, path="/feed"):
        self.system, self.host, self.path = system, host, path
        self.id = system.add(host.url(path))

    def serve(self, listed, **options):
        self.host.feed(listed if isinstance(listed, bytes) else rss(listed, **options), self.path)

    def sync(self, listed=None, *, force=False, **options):
        if listed is not None:
            self.serve(listed, **options)
        return self.system.sync(self.id, force=force)

    @property
    def podcast(self):
        return self.system.podcast(self.id)

    @property
    def episodes(self):
        return self.system.episodes(self.id)

    @property
    def ids(self):
        return [episode["_id"] for episode in self.episodes]

    def column(self, name):
        return [episode.get(name) for episode in self.episodes]

    @property
    def events(self):
        return [(event["type"], event.get("title")) for event in self.system.events(podcast_id=self.id)]


def codes(summary):
    return [report.code for report in summary.report]


@pytest.fixture
def show(system, host):
    return Show(system, host)
