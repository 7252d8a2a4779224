from tests.history.support import PagedShow, backfill, link, run_jobs_until_ended, synced
from tests.support.feeds import items, rss


def test_turning_slim_mode_off_fills_in_the_history_too(system, host):
    show = PagedShow(host, 3)
    show.listed = [entry.but(extra="<description>Notes</description>") for entry in show.listed]
    podcast_id = synced(system.configure(slim=True, backfill_pages_per_minute=600_000), show.url)
    backfill(system, podcast_id)
    assert [episode.get("description") for episode in system.episodes(podcast_id)] == [None] * 6

    system.configure(slim=False).sync()
    run_jobs_until_ended(system, podcast_id)
    assert [episode["description"] for episode in system.episodes(podcast_id)] == ["Notes"] * 6
    assert system.events() == []


def test_a_feed_that_begins_to_link_older_pages_is_walked(system, host):
    podcast_id = synced(system.configure(backfill_pages_per_minute=600_000), host.feed(rss(items(4, 6))))
    assert backfill(system, podcast_id)["history_backfill_status"] == "complete"
    PagedShow(host, 3)
    system.sync()
    run_jobs_until_ended(system, podcast_id)
    assert len(system.episodes(podcast_id)) == 6


def test_a_raised_cap_is_judged_again(system, host):
    podcast_id = synced(system, host.feed(rss(items(21, 121))))
    assert backfill(system, podcast_id)["history_backfill_status"] == "source_limited"
    host.feed(rss(items(121)))
    system.sync()
    run_jobs_until_ended(system, podcast_id)
    assert system.podcast(podcast_id)["history_backfill_status"] == "complete"


def test_a_host_migration_that_shifts_the_dates_doubles_no_older_page(system, host):
    show = PagedShow(host, 3, size=3)
    podcast_id = synced(system.configure(backfill_pages_per_minute=600_000), show.url)
    backfill(system, podcast_id)
    ids = [episode["_id"] for episode in system.episodes(podcast_id)]
    show.listed = [
        e.but(guid=f"new-{e.guid}", url=f"{e.url}?new", date=e.date.replace(hour=7)) for e in show.listed
    ]
    system.sync()
    backfill(system, podcast_id, restart=True)
    assert [episode["_id"] for episode in system.episodes(podcast_id)] == ids


def test_a_link_that_leads_back_to_the_feed_proves_nothing(system, host):
    url = host.feed(rss(items(3), channel=link(host.redirect("/older", "/feed"))))
    podcast = backfill(system, synced(system, url))
    assert podcast["history_backfill_status"] == "source_limited"
