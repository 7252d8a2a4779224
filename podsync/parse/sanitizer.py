"""Which HTML the notes may keep."""

from collections.abc import Callable
from functools import lru_cache, partial

import nh3

from podsync.parse.values import clean_url

type Sanitize = Callable[[str], str]

KEPT_TAGS = frozenset(nh3.ALLOWED_TAGS)
# nh3 checks no address in `cite`, and nothing shows it.
_ATTRIBUTES = {tag: names - {"cite"} for tag, names in nh3.ALLOWED_ATTRIBUTES.items()}


@lru_cache(maxsize=64)
def sanitizer(base_url: str) -> Sanitize:
    """Leaves only HTTP(S) links, the relative ones resolved against `base_url`."""
    return nh3.Cleaner(
        attributes=_ATTRIBUTES | {"*": {"dir", "lang", "title"}},
        clean_content_tags={"script", "style", "iframe", "title", "noembed", "noframes", "xml"},
        url_schemes={"http", "https"},
        url_relative=partial(clean_url, base_url=base_url),
    ).clean
