"""One JSON object a line, on standard error, with every URL cut down to its host."""

import json
import logging
import re
import time

from podsync.settings import Settings

_URL = re.compile(r"""\b([a-z][a-z0-9+.-]{1,20}://)(?:[^\s/"']*@)?([^\s/?#"'\\]*)[^\s"']*""", re.IGNORECASE)
_STANDARD = {*vars(logging.makeLogRecord({})), "message", "data", "color_message"}
# urllib3 quotes paths in its warnings; Celery writes two lines for every job.
_LEVELS = {
    "urllib3": logging.CRITICAL,
    "pymongo": logging.WARNING,
    "celery.app.trace": logging.WARNING,
    "celery.worker.strategy": logging.WARNING,
}


def scrub(text: str) -> str:
    """Paths, queries and logins can hold tokens."""
    return _URL.sub(r"\1\2", text) if "://" in text else text


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(record.created))
            + f".{record.msecs:03.0f}Z",
            "level": record.levelname.lower(),
            "logger": record.name,
            "event": scrub(record.getMessage()),
        }
        for name, value in vars(record).items():
            if name not in _STANDARD:
                line[name] = scrub(value) if isinstance(value, str) else value
        if record.exc_info:
            line["exception"] = scrub(self.formatException(record.exc_info))
        return json.dumps(line, default=lambda value: scrub(str(value)))


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=settings.log_level.upper(), handlers=[handler], force=True)
    for name, level in _LEVELS.items():
        logging.getLogger(name).setLevel(level)
