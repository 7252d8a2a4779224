"""Decides which stored episode each item is. Pure, and the same for feeds, pushes and history."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Any

from podsync.episodes import renames
from podsync.episodes.keys import own_key, shared_key
from podsync.episodes.model import Identity, Match, Pair, Plan, Stored, View, identity
from podsync.episodes.renames import Matcher
from podsync.parse.model import Episode

UNDATED = datetime.max.replace(tzinfo=UTC)


def reconcile(
    items: Iterable[Episode],
    stored: Sequence[Stored],
    view: View,
    *,
    skipped: int = 0,
    walk_start: int = 0,
    migration: int = 0,
) -> Plan:
    """`stored` holds every episode that an item could be, and every listed one that no item is.

    `skipped` counts the feed's other episodes, which are unchanged and in neither argument.
    `walk_start` is the podcast's revision when a walk over its history began, and `migration` the one
    that last changed most of the feed at once.
    """
    distinct = _distinct(items)
    listed = len(distinct) + skipped
    matcher = Matcher(distinct, stored)
    doubtful = _match_by_key(matcher, view)
    by_key = len(matcher.pairs)
    _match_renamed(matcher, view, listed, walk_start, migration)
    kept, renamed = matcher.pairs[:by_key], matcher.pairs[by_key:]
    new = matcher.items
    if view in (View.PARTIAL, View.PUSH):
        renamed = [(item, old) for item, old in renamed if old.missed_at]
        new = [item for item in new if identity(item) not in doubtful]

    keys = _Keys(stored)
    matches = [Match(item, old, keys.keep(item, old)) for item, old in kept]
    matches += [Match(item, old, keys.assign(item), renamed=True) for item, old in renamed]
    matches += [Match(item, None, keys.assign(item)) for item in sorted(new, key=_age)]
    changed = len(renamed) + sum(item.enclosure_url != old.enclosure_url for item, old in kept)
    return Plan(
        matches=matches,
        left=[old for old in matcher.stored if old.listed] if view is View.WHOLE else [],
        undecided=len(distinct) - len(matches),
        migration=changed > 1 and changed * 2 > listed - len(new),
    )


def _age(item: Episode) -> tuple[Any, ...]:
    return item.publish_date or UNDATED, item.enclosure_url


def _distinct(items: Iterable[Episode]) -> list[Episode]:
    """Of an item that is listed twice, the same copy wins whatever the order."""
    chosen: dict[Identity, Episode] = {}
    for item in items:
        rival = chosen.setdefault(identity(item), item)
        if rival is not item:
            chosen[identity(item)] = min(rival, item, key=lambda copy: (_age(copy), repr(copy)))
    return list(chosen.values())


def _match_by_key(matcher: Matcher, view: View) -> set[Identity]:
    """Returns the items that have a stored GUID but match none of its episodes."""
    old_groups: defaultdict[str, list[Stored]] = defaultdict(list)
    for old in matcher.stored:
        old_groups[own_key(old.guid, old.enclosure_url or "")].append(old)
    new_groups: defaultdict[str, list[Episode]] = defaultdict(list)
    for item in matcher.items if old_groups else ():
        if (key := own_key(item.guid, item.enclosure_url)) in old_groups:
            new_groups[key].append(item)

    pairs = [pair for key, group in new_groups.items() for pair in _match_group(group, old_groups[key], view)]
    matcher.take(pairs)
    unsettled = {old.guid for old in matcher.stored if old.guid and old.listed}
    return {identity(item) for item in matcher.items if item.guid in unsettled}


def _match_group(items: list[Episode], stored: list[Stored], view: View) -> list[Pair]:
    """Pairs items and episodes that have one GUID."""
    if len(items) == len(stored) == 1 and _is_its_own(items[0], stored[0], view):
        return [(items[0], stored[0])]
    matcher = Matcher(items, stored)
    by_url = {old.enclosure_url: old for old in sorted(stored, key=lambda old: bool(old.dedupe_key))}
    matcher.take([(item, by_url[item.enclosure_url]) for item in items if item.enclosure_url in by_url])
    matcher.match(renames.SAME_TIME + renames.BY_TIME)
    matcher.match(renames.BY_TITLE, provided=renames.under_a_day_apart)
    return matcher.pairs


def _is_its_own(item: Episode, old: Stored, view: View) -> bool:
    """Whether the only item with a GUID is the only episode with it."""
    if item.enclosure_url == old.enclosure_url or view is View.INDEX:
        return True
    # In part of a feed, an item that looks alone may share its GUID with one that is out of sight.
    if view is not View.WHOLE:
        return False
    return not _is_reuse(item, old)


def _is_reuse(item: Episode, old: Stored) -> bool:
    """Whether a GUID went to a new episode. A corrected upload keeps its day, length or title's words."""
    if not (item.publish_date and old.publish_date and item.enclosure_length and old.enclosure_length):
        return False
    words, old_words = (set((title or "").casefold().split()) for title in (item.title, old.title))
    return (
        abs(item.publish_date - old.publish_date) > renames.DAY / 2
        and item.enclosure_length != old.enclosure_length
        and not (words <= old_words or old_words <= words)
    )


def _match_renamed(matcher: Matcher, view: View, listed: int, walk_start: int, migration: int) -> None:
    def may_be_one(item: Episode, old: Stored) -> bool:
        # Pages of one walk are one listing, in which different GUIDs are different episodes.
        listed_too = old.listed or (old.source == view.source and (old.fence or 0) > walk_start)
        return not (view is View.HISTORY and listed_too and item.guid and old.guid)

    match_loosely = partial(
        matcher.match, renames.BY_URL + renames.BY_TITLE, provided=renames.under_a_day_apart
    )
    mass_change = renames.is_mass_change(len(matcher.items), listed)
    matcher.match(renames.SAME_TIME, provided=may_be_one)
    if view is View.INDEX:
        # A directory keeps the GUID and the date that it saw first, and makes up a GUID where there is none.
        match_loosely()
    elif view is View.HISTORY:
        if migration:
            # The older pages went through the same change as the feed.
            match_loosely(among=lambda old: not old.listed and (old.fence or 0) <= migration)
    else:
        matcher.match(renames.REDATED, among=lambda old: old.listed)
        if mass_change:
            match_loosely()


class _Keys:
    """Hands out keys. The first owner of a GUID keeps its key."""

    def __init__(self, stored: Sequence[Stored]) -> None:
        self._taken = {old.dedupe_key for old in stored}

    def keep(self, item: Episode, old: Stored) -> str:
        if old.dedupe_key is None:
            return self.assign(item)
        if item.guid and old.dedupe_key != own_key(item.guid, item.enclosure_url):
            return shared_key(item.guid, item.enclosure_url)
        return old.dedupe_key

    def assign(self, item: Episode) -> str:
        key = own_key(item.guid, item.enclosure_url)
        if item.guid and key in self._taken:
            key = shared_key(item.guid, item.enclosure_url)
        self._taken.add(key)
        return key
