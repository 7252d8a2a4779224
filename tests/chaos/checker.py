"""Compares the database, the events and the hosts' logs with what was published."""

from collections import Counter, defaultdict
from itertools import pairwise

from tests.support.hosts import most_at_once, most_in_window

KINDS = ["lost", "doubled", "overwritten", "false events", "stranded", "over a limit"]
# A request reaches its host a little after its turn, the more so on a machine that is short of cores.
LATENESS_SECONDS = 1


def check(system, world, calm_since):
    """Counts the violations of each kind."""
    found = Counter(dict.fromkeys(KINDS, 0))
    episodes, events = _by_podcast(system.services.episodes), _by_podcast(system.services.events)
    for feed in world.feeds:
        records = episodes[feed.podcast_id], events[feed.podcast_id]
        if violations := +Counter(_check_feed(feed, *records)):
            print(f"\n{feed.url}: {dict(violations)}", *_evidence(feed, *records), sep="\n  ")
            found.update(violations)
    positions = sorted(event["_id"] for group in events.values() for event in group)
    found["lost"] += positions != list(range(1, len(positions) + 1))
    found["stranded"] = count_stranded(system, calm_since)
    found["over a limit"] = sum(value > limit for value, limit in measure_limits(system, world).values())
    return found


def count_stranded(system, calm_since):
    return system.services.podcasts.count_documents(
        {"$nor": [{"episode_sync_status": "ok", "last_episode_sync_attempt_at": {"$gt": calm_since}}]}
    )


def measure_limits(system, world):
    """The most that the hosts saw, and the most that they may."""
    settings, starts = system.services.settings, _check_starts(world)
    most = max(most_at_once(host.seen) for host in world.hosts)
    limits = {"requests at once to a host": (most, settings.host_concurrency)}
    for seconds in (5, 60):
        allowed = round(settings.feeds_per_minute / 60 * (seconds + LATENESS_SECONDS))
        limits[f"checks in {seconds} s"] = (most_in_window(starts, seconds), allowed)
    return limits


def _check_starts(world):
    """The limit is on feeds, so a request within two seconds of one for the same feed is its retry."""
    previous, starts = {}, []
    for seen in sorted((seen for host in world.hosts for seen in host.seen), key=lambda seen: seen.began):
        if seen.method == "GET" and seen.began - previous.get(seen.path, 0) > 2:
            starts.append(seen.began)
        previous[seen.path] = seen.began
    return starts


def _by_podcast(collection):
    groups = defaultdict(list)
    for record in collection.find(sort=[("_id", 1)]):
        groups[record["podcast_id"]].append(record)
    return groups


def _check_feed(feed, episodes, events):
    stored = {episode["enclosure_length"]: episode for episode in episodes}
    added = Counter(event["episode_id"] for event in events if event["type"] == "episode.added")
    later = feed.episodes[feed.imported or len(feed.episodes) :]
    news = {stored[entry.length]["_id"] for entry in later if entry.length in stored}
    takes = defaultdict(list)
    for event in events:
        if "episode_id" in event:
            takes[event["episode_id"]].append(int(event["title"].split()[-1]))
    return {
        "lost": sum(entry.length not in stored for entry in feed.episodes) + len(news - set(added)),
        "doubled": len(episodes) - len(stored) + added.total() - len(added),
        "overwritten": sum(not _is_current(stored[e.length], e) for e in feed.episodes if e.length in stored)
        + sum(later < earlier for numbers in takes.values() for earlier, later in pairwise(numbers)),
        "false events": len(set(added) - news) + sum(event["type"] == "episode.gone" for event in events),
    }


def _evidence(feed, episodes, events):
    """What was published and announced, in order, and then what is stored."""
    story = [(at, f"published {kind}") for at, kind in feed.changes]
    story += [(event["created_at"], f"{event['type']} {event.get('title')}") for event in events]
    yield from (f"{at:%T.%f} {what}" for at, what in sorted(story))
    fields = ("guid", "title", "enclosure_url", "fence", "missed_at")
    yield from (" | ".join(str(episode[name]) for name in fields) for episode in episodes)


def _is_current(episode, entry):
    found = (episode["guid"], episode["title"], episode["enclosure_url"], episode["missed_at"])
    return found == (entry.guid, entry.title, entry.url, None)
