"""A large made-up catalogue, written straight into MongoDB."""

from datetime import timedelta
from itertools import batched

from podsync import clock
from podsync.catalogue.terms import search_terms
from podsync.ids import new_id
from podsync.urls import url_key
from tests.support.feeds import START

NOTES = "<p>What we talked about this week, with <a href='https://shows.example/notes'>links</a>.</p>" * 12


def fill_podcasts(services, numbers):
    """Each has "radio" in its title. One in 3 is private, and one in 100 is failing."""
    for batch in batched(map(_podcast, numbers), 5000, strict=False):
        services.podcasts.insert_many(batch)


def _podcast(number):
    title, host, now = f"Radio {number}", f"host{number % 50}.example", clock.now()
    failing = {
        "episode_sync_status": "failing",
        "episode_sync_error": "timeout",
        "consecutive_episode_sync_failures": 1,
    }
    return {
        "_id": new_id(),
        "feed_url": f"https://{host}/{number}",
        "url_keys": [url_key(f"https://{host}/{number}")],
        "feed_host": host,
        "title": title,
        "description": NOTES[:400],
        "search_terms": search_terms(title, None),
        "private": number % 3 == 0,
        "created_at": now,
        "episode_sync_status": "ok",
        "last_episode_sync_success_at": now,
        "next_episode_sync_at": now + timedelta(minutes=50),
    } | (failing if number % 100 == 0 else {})


def fill_episodes(services, podcast_id, count):
    """Ten share each date, so that pages end inside a tie."""
    services.episodes.insert_many(
        {
            "_id": new_id(),
            "podcast_id": podcast_id,
            "dedupe_key": f"guid:{number}",
            "guid": str(number),
            "title": f"Episode {number}",
            "description": NOTES,
            "link": f"https://shows.example/episodes/{number}",
            "image_url": "https://shows.example/cover.jpg",
            "author": "The hosts",
            "publish_date": START + timedelta(days=number // 10),
            "duration_seconds": 1800,
            "episode_number": number,
            "episode_type": "full",
            "explicit": False,
            "enclosure_url": f"https://media.example/{number}.mp3",
            "enclosure_type": "audio/mpeg",
            "enclosure_length": 28_800_000,
            "transcripts": [{"url": f"https://media.example/{number}.vtt", "type": "text/vtt"}],
            "gone": False,
        }
        for number in range(count)
    )
