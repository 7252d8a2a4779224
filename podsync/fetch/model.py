"""Requests, responses, and the hooks through which limits shape a fetch."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf


@dataclass(frozen=True, slots=True)
class Login:
    """An Authorization header and the only origin that may see it."""

    origin: str
    header: str = field(repr=False)

    def admits(self, origin: str) -> bool:
        """The same host's upgrade from port 80 to TLS on 443 counts as the same origin."""
        upgraded = self.origin.replace("http://", "https://") if self.origin.count(":") == 1 else None
        return origin in (self.origin, upgraded)


@dataclass(frozen=True, slots=True)
class Request:
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    login: Login | None = None
    method: str = "GET"
    body: bytes | None = field(default=None, repr=False)
    attempts: int | None = None  # None: the setting
    timeout: float | None = None  # None: the setting
    follow_redirects: bool = True  # turn off when `headers` hold a secret; a 3xx is then an `http_error`


@dataclass(frozen=True, slots=True)
class Response:
    """A 2xx or a 304."""

    status: int
    url: str = field(repr=False)  # after redirects
    headers: Mapping[str, str] = field(repr=False)
    body: bytes = field(repr=False)
    moved: bool = False  # there were redirects, and all were permanent


class Manners:
    """A fetch tells its manners what it is about to do; they may delay it, or end it by raising.

    These ones share no limits, and serve a command that runs without the services.
    """

    ends_at = inf  # on the monotonic clock

    def enter(self, host: str) -> None:
        """Before each request."""

    def leave(self) -> None:
        """After each request."""

    def interruption(self) -> Exception | None:
        """Asked now and then, from another thread, while a request is under way."""
        return None

    def hold(self, host: str, seconds: float) -> None:
        """The host sent Retry-After."""

    def pause(self, seconds: float) -> None:
        """Between attempts."""
        time.sleep(seconds)
