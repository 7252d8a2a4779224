"""Draws the pictures of the operator's pages from made-up data: `python -m tests.web.screenshot [FOLDER]`."""

import sys
import time
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from podsync import clock, jobs
from podsync.sync.tick import LAST_TICK_KEY
from tests.support.browser import launch
from tests.support.feeds import item, rss
from tests.support.hosts import Host, Reply
from tests.support.rig import rig
from tests.support.system import ROOT
from tests.web.samples import fill_samples
from tests.web.serving import serving

PODCASTS = 4800
FAILURES = [
    (14, "server_error", "feeds.harbourcast.example"),
    (9, "not_found", "rss.oldmill.example"),
    (4, "timeout", "feeds.harbourcast.example"),
    (5, "rate_limited", "podcasts.lantern.example"),
    (3, "timeout", "audio.fieldnotes.example"),
    (2, "not_a_feed", "www.kitchentable.example"),
]
TITLES = ["Slack water", "The harbour pilot", "Springs and neaps", "Charts of sand", "A light on the point"]


def fill_catalogue(services):
    now = clock.now()
    fine = {"episode_sync_status": "ok", "next_episode_sync_at": now + timedelta(minutes=20)}
    podcasts = [
        fine
        | {
            "feed_url": f"https://feeds.example/{n}",
            "last_episode_sync_success_at": now,
            "is_favorite": n < 310,
        }
        for n in range(PODCASTS)
    ]
    failing = [(cause, host) for count, cause, host in FAILURES for _ in range(count)]
    for podcast, (cause, host) in zip(podcasts[400:], failing, strict=False):
        podcast |= {"episode_sync_status": "failing", "episode_sync_error": cause, "feed_host": host}
        podcast["consecutive_episode_sync_failures"] = 2
    for minutes, title in enumerate(["Night Shift Science", "Letters from the Allotment"], 62):
        checked = now - timedelta(minutes=minutes)
        late = {
            "last_episode_sync_success_at": checked,
            "next_episode_sync_at": checked + timedelta(minutes=58),
        }
        podcasts[-minutes] |= late | {"title": title, "feed_host": "podcasts.lantern.example"}
    services.podcasts.insert_many(podcasts)
    services.episodes.insert_many({"podcast_id": podcast["_id"]} for podcast in 3 * podcasts)


def synced_show(system, host):
    now = clock.now()
    episodes = [item(n, title=title, date=now - timedelta(days=7 * n + 2)) for n, title in enumerate(TITLES)]
    podcast_id = system.add(host.url(), is_favorite=True)
    for listed in (episodes[1:], episodes[1:], episodes, episodes):
        host.feed(rss(listed, "Tide Tables", "<itunes:author>Harbour Radio</itunes:author>"))
        system.sync(podcast_id)
    host.route("/feed", Reply(503))
    system.sync(podcast_id)
    system.update(
        podcast_id, feed_url="https://feeds.harbourcast.example/tide-tables", feed_host=FAILURES[0][2]
    )
    return podcast_id


def main(folder):
    with rig() as system, sync_playwright() as playwright:
        services, host = system.configure(feeds_per_minute=120).services, Host()
        fill_catalogue(services)
        podcast_id = synced_show(system, host)
        host.stop()
        fill_samples(services, hours=24)
        browser = launch(playwright)
        with serving(services) as api:
            services.jobs.send(jobs.Job(jobs.SYNC) for _ in range(37))
            services.redis.set(LAST_TICK_KEY, time.time() - 20)
            for name, path, scheme in [
                ("admin", "", "light"),
                ("admin-dark", "", "dark"),
                ("admin-podcast", f"podcasts/{podcast_id}", "dark"),
            ]:
                size = {"width": 1280, "height": 600}
                page = browser.new_page(viewport=size, color_scheme=scheme, device_scale_factor=1.5)
                page.goto(f"{api.url}/admin/{path}")
                page.screenshot(path=folder / f"{name}.png", full_page=True)
        browser.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/images")
