"""Logins for private feeds. They come from a mounted file and are stored nowhere else."""

import json
import logging
from base64 import b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from podsync.errors import UsageError
from podsync.fetch.model import Login
from podsync.text import decode
from podsync.urls import clean_feed_url, origin_of, url_key

log = logging.getLogger(__name__)

SHAPE = '{"https://host/feed": {"username": "...", "password": "..."}}'


def basic_header(username: str, password: str) -> str:
    return "Basic " + b64encode(f"{username}:{password}".encode()).decode()


class Credentials:
    """Reads the file again when it changes, as a rotated secret does."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._version: tuple[int, int, int] | None = None
        self._logins: dict[str, Login] = {}

    def login_for(self, url: str, named_as: Iterable[str] | None = None) -> Login | None:
        """The file may name the feed by other URLs, but a login serves only the origin of its own."""
        if not self._path:
            return None
        try:
            logins = self.load()
        except UsageError as error:
            if self._version is None:
                raise
            log.error("credentials_unreadable", extra={"cause": f"{error}; the last good ones stay in use"})
            logins = self._logins
        found = (logins.get(url_key(candidate)) for candidate in named_as or [url])
        return next((login for login in found if login and login.admits(origin_of(url))), None)

    def load(self) -> dict[str, Login]:
        if self._path:
            try:
                status = self._path.stat()
                if (version := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._version:
                    self._logins, self._version = parse_credentials(self._path.read_bytes()), version
            except OSError as error:
                raise UsageError(f"PODSYNC_CREDENTIALS_FILE cannot be read: {error.strerror}") from None
        return self._logins


def parse_credentials(data: bytes) -> dict[str, Login]:
    try:
        entries = json.loads(decode(data).strip() or "{}")
    except json.JSONDecodeError as error:
        raise _refusal(f"line {error.lineno} is not JSON ({error.msg})") from None
    if not isinstance(entries, dict):
        raise _refusal("it is not a JSON object")
    logins = {}
    for number, (url, entry) in enumerate(entries.items(), 1):
        try:
            url = clean_feed_url(url)
            logins[url_key(url)] = Login(origin_of(url), _header(entry))
        except UsageError as error:
            raise _refusal(f"entry {number}: {error}") from None
    return logins


def _header(entry: Any) -> str:
    match (
        {name.strip().lower(): value for name, value in entry.items()} if isinstance(entry, dict) else entry
    ):
        case {"username": str(username), "password": str() | int() as password}:
            return basic_header(username, str(password))
        case {"token": str(token)} if token.isascii() and token.isprintable():
            return f"Bearer {token.strip()}"
        case str(pair) if ":" in pair:
            return basic_header(*pair.split(":", 1))
    raise UsageError("it needs a username and a password, or a token")


def _refusal(cause: str) -> UsageError:
    return UsageError(f"PODSYNC_CREDENTIALS_FILE: {cause}; write it as {SHAPE}")
