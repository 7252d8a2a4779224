"""Reads podcast feeds. Pure and thread-safe; `docs/feeds.md` describes the results."""

from podsync.parse.episode import EPISODE_DETAIL_FIELDS
from podsync.parse.feed import PARSER_VERSION, parse_feed
from podsync.parse.model import Episode, Feed, Problem, ScheduleHints, Show
from podsync.parse.notes import sanitize_html
from podsync.parse.show import SHOW_DETAIL_FIELDS
from podsync.parse.values import clean_url

__all__ = [
    "EPISODE_DETAIL_FIELDS",
    "PARSER_VERSION",
    "SHOW_DETAIL_FIELDS",
    "Episode",
    "Feed",
    "Problem",
    "ScheduleHints",
    "Show",
    "clean_url",
    "parse_feed",
    "sanitize_html",
]
