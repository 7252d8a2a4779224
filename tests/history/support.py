"""Paged shows on a loopback host, and running backfills in this process."""

from xml.sax.saxutils import quoteattr

from podsync.history.by_hand import follow
from podsync.history.job import BackfillJob
from podsync.history.requesting import mark_due
from tests.support.feeds import items, rss
from tests.support.hosts import Reply
from tests.support.system import wait_for

ENDED = ("complete", "source_limited", "failed")
SHOW_GUID, OTHER_GUID = "11111111-1111-5111-8111-111111111111", "22222222-2222-5222-8222-222222222222"


def link(href, rel="next"):
    return f'<atom:link rel="{rel}" href={quoteattr(href)}/>'


def declares(guid):
    return f"<podcast:guid>{guid}</podcast:guid>"


class PagedShow:
    """Cuts `listed` into pages at each request, so a new episode shifts them all."""

    def __init__(self, host, pages, *, path="/feed", size=2, rel="next"):
        self.host, self.path, self.size, self.rel = host, path, size, rel
        self.listed = items(pages * size)
        self.before_page = lambda number: None
        self.url = host.route(path, self._serve)

    @property
    def requests(self):
        """Those for the pages after the first."""
        return [seen for seen in self.host.requests(self.path) if "?" in seen.path]

    @property
    def asked(self):
        return [_number(seen) for seen in self.requests]

    def _serve(self, seen):
        number = _number(seen)
        self.before_page(number)
        listed = self.listed[(number - 1) * self.size :]
        older = link(f"?page={number + 1}", self.rel) if listed[self.size :] else ""
        return Reply(200, rss(listed[: self.size], channel=older))


def _number(seen):
    return int(seen.path.partition("?page=")[2] or 1)


def synced(system, *urls, **fields):
    ids = system.add(*urls, **fields)
    assert not system.sync(*(ids if len(urls) > 1 else [ids])).failed
    return ids


def backfill(system, podcast_id, *, restart=False):
    """As `backfill_podcast`. Returns the podcast."""
    mark_due(system.services, podcast_id, restart=restart)
    for _ in follow(system.syncer, podcast_id):
        pass
    return system.podcast(podcast_id)


def run_job(system):
    BackfillJob(system.syncer).run()


def run_jobs_until_ended(system, podcast_id):
    return wait_for(lambda: run_job(system) or ended(system, podcast_id))


def ended(system, podcast_id):
    podcast = system.podcast(podcast_id)
    return podcast if podcast["history_backfill_status"] in ENDED else None


def state(podcast):
    return podcast["history_backfill_status"], podcast.get("history_backfill_reason")


def titles(system, podcast_id):
    return [episode["title"] for episode in system.episodes(podcast_id)]


def titles_of(*bounds):
    return [f"Episode {number}" for number in range(*bounds)]
