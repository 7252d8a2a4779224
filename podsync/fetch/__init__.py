"""The one way to request a URL that a feed, an operator or an API caller supplied."""

from podsync.fetch.fetcher import Fetcher
from podsync.fetch.model import Login, Manners, Request, Response

__all__ = ["Fetcher", "Login", "Manners", "Request", "Response"]
