"""The namespaces that podsync reads.

Each module has `PREFIX`, its `URIS` (the usual one first), and the rules for `CHANNEL` and `ITEM`.
"""

import re
from collections.abc import Callable
from functools import lru_cache

from podsync.parse.namespaces import (
    atom,
    content,
    dublin_core,
    history,
    itunes,
    media,
    podcasting,
    podlove,
    rss,
    syndication,
)
from podsync.parse.reader import Rule

_MODULES = (rss, atom, content, dublin_core, itunes, media, podlove, podcasting, syndication, history)
_URI_NOISE = re.compile(r"^https?://(?:www\.)?|(?:[/#]|%23)$")

CHANNEL_RULES: list[tuple[str, Rule]] = [(space.PREFIX, rule) for space in _MODULES for rule in space.CHANNEL]
ITEM_RULES: list[tuple[str, Rule]] = [(space.PREFIX, rule) for space in _MODULES for rule in space.ITEM]
USUAL_URIS: dict[str, str] = {space.PREFIX: space.URIS[0] for space in _MODULES}


def _uri_key(uri: str) -> str:
    return _URI_NOISE.sub("", uri.strip().lower())


_PREFIXES: dict[str, str] = {_uri_key(uri): space.PREFIX for space in _MODULES for uri in space.URIS}


def tag_namer(root_tag: str) -> Callable[[str], str]:
    """Gives `prefix:name` in lower case for a tag in lxml's form, by the namespace's URI."""
    root_uri, _, root_name = root_tag.lstrip("{").rpartition("}")
    own = atom.PREFIX if root_name.lower() == "feed" else rss.PREFIX
    prefix_of = lru_cache(lambda uri: own if uri in ("", root_uri) else _PREFIXES.get(_uri_key(uri), ""))

    @lru_cache
    def name_of(tag: str) -> str:
        uri, _, name = tag.lstrip("{").rpartition("}")
        return f"{prefix_of(uri)}:{name.lower()}"

    return name_of
