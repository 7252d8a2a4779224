from tests.history.support import PagedShow, backfill, run_jobs_until_ended, synced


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
