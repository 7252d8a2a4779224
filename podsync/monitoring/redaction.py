"""Takes secrets and private addresses out of an error report."""

import re
from typing import Any
from urllib.parse import unquote

from podsync.logs import scrub
from podsync.settings import Settings

HIDDEN = "[hidden]"
SHORTEST_SECRET = 4
_KEPT_EXTRAS = ("podcast_id", "host", "cause")
_PASSWORD = re.compile(r"://[^/:@]*:([^/]+)@")
# Libraries quote a path without its host, and whole documents or keys, in their messages.
_PATH = re.compile(r"""[^\s"'(]*[/?][^\s"')]+""")
_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://[^/?#@]*", re.IGNORECASE)
_DRIVER_DETAILS = re.compile(r"(, full error: | dup key: |\{'(?:writeErrors|index)').*", re.DOTALL)


class Redactor:
    def __init__(self, settings: Settings) -> None:
        hidden = [getattr(settings, name) for name, field in Settings.model_fields.items() if not field.repr]
        passwords = [password for value in filter(None, hidden) for password in _PASSWORD.findall(value)]
        tokens = [value for value in hidden if value and "://" not in value]
        secrets = {*tokens, *passwords, *map(unquote, passwords)}
        self._secrets = sorted((s for s in secrets if len(s) >= SHORTEST_SECRET), key=len, reverse=True)

    def text(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        text = scrub(_DRIVER_DETAILS.sub("", text))
        return _PATH.sub(lambda word: word[0] if _ORIGIN.fullmatch(word[0]) else HIDDEN, text)

    def event(self, event: Any, hint: Any) -> Any:
        """Frames carry code and no values, so free text is only in messages and extras."""
        for exception in event.get("exception", {}).get("values", []):
            exception["value"] = self.text(exception.get("value") or "")
        if entry := event.get("logentry"):
            event["logentry"] = {key: self.text(entry.get(key) or "") for key in ("message", "formatted")}
        extra = event.get("extra", {})
        event["extra"] = {name: self.text(str(extra[name])) for name in _KEPT_EXTRAS if name in extra}
        return event
