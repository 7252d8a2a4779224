"""Takes secrets and private addresses out of an error report."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from podsync.errors import UsageError
from podsync.fetch.credentials import Credentials
from podsync.settings import Settings

HIDDEN = "[hidden]"
SHORTEST_SECRET = 4
LONGEST_TEXT = 2000
_KEPT_EXTRAS = ("podcast_id", "host", "cause")
_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@")
_ORIGIN = re.compile(r"([a-z]{2,12}://)(?:[^/?#]*@)?([\w.:\[\]-]*)", re.IGNORECASE)
# MongoDB's errors go on to quote keys and whole documents.
_DRIVER_DETAILS = re.compile(r"(, full error: | dup key: |\{'(?:writeErrors|index)').*", re.DOTALL)


class Redactor:
    def __init__(self, settings: Settings) -> None:
        self._credentials = Credentials(settings.credentials_file)
        self._secrets = set(_secrets_in_settings(settings))

    def event(self, event: Any, hint: Any) -> Any:
        """Frames carry code and no values, so free text is only in messages and extras."""
        for exception in event.get("exception", {}).get("values", []):
            exception["value"] = self.text(exception.get("value") or "")
        if entry := event.get("logentry"):
            event["logentry"] = {key: self.text(entry.get(key) or "") for key in ("message", "formatted")}
        extra = event.get("extra", {})
        event["extra"] = {name: self.text(str(extra[name])) for name in _KEPT_EXTRAS if name in extra}
        return event

    def text(self, text: str) -> str:
        with suppress(UsageError):
            self._secrets |= set(_secrets_in_logins(self._credentials))
        for secret in sorted(self._secrets, key=len, reverse=True):
            if len(secret) >= SHORTEST_SECRET:
                text = text.replace(secret, HIDDEN)
        return re.sub(r"\S+", _without_path, _DRIVER_DETAILS.sub("", text))[:LONGEST_TEXT]


def _without_path(word: re.Match[str]) -> str:
    """Libraries also quote a path without its host, so any word that may hold one is cut."""
    if not (mark := re.search("[/?]", word[0])):
        return word[0]
    origin = _ORIGIN.search(word[0])
    return origin[1] + origin[2] if origin and origin.start() < mark.start() else HIDDEN


def _secrets_in_settings(settings: Settings) -> Iterator[str]:
    for name, field in Settings.model_fields.items():
        if not field.repr and (value := getattr(settings, name)):
            for secret in _PASSWORD.findall(value) if "://" in value else [value]:
                yield from (secret, unquote(secret))


def _secrets_in_logins(credentials: Credentials) -> Iterator[str]:
    for login in credentials.load().values():
        scheme, _, secret = login.header.partition(" ")
        yield secret
        if scheme == "Basic":
            yield b64decode(secret).decode().partition(":")[2]
