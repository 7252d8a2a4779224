"""The file that tells a probe that this process is well. It holds the Unix time until which that stands."""

import logging
import time
from math import ceil

from podsync.settings import Settings

log = logging.getLogger(__name__)


class Pulse:
    """The process sets its own deadline, so the probe needs to know no setting."""

    def __init__(self, settings: Settings, good_for: float) -> None:
        self._path, self._good_for = settings.liveness_file, good_for

    def renew(self) -> None:
        if not self._path:
            return
        draft = self._path.with_name(f"{self._path.name}.new")
        try:
            draft.write_text(f"{ceil(time.time() + self._good_for)}\n")
            draft.replace(self._path)
        except OSError as error:
            log.error("liveness_file_unwritable", extra={"cause": error.strerror})
