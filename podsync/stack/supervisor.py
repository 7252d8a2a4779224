"""The processes of `podsync up`, each with a log file of bounded size."""

import logging
import subprocess
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path
from typing import Self

from podsync.errors import PodsyncError
from podsync.stack import processes
from podsync.stack.files import private_folder
from podsync.text import decode

GRACE_SECONDS = 25
LOG_BYTES = 10 * 2**20


class Child:
    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str], logs: Path) -> None:
        self.name = arguments[0]
        self.log_file = logs / f"{self.name}.log"
        self.last_line = ""
        self.process = processes.spawn(
            processes.python_module("podsync.management", *arguments),
            env={**environment, "PYTHONUNBUFFERED": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.logger = threading.Thread(target=self._copy_output, daemon=True)
        self.logger.start()

    def _copy_output(self) -> None:
        assert self.process.stdout
        log = RotatingFileHandler(self.log_file, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
        with self.process.stdout as output, closing(log):
            for line in output:
                if text := decode(line).rstrip():
                    self.last_line = text
                    log.handle(logging.makeLogRecord({"msg": text}))


class Supervisor:
    def __init__(self, environment: Mapping[str, str], logs: Path) -> None:
        self.environment = environment
        self.logs = private_folder(logs)
        self.children: list[Child] = []

    def start(self, *arguments: str) -> None:
        self.children.append(Child(arguments, self.environment, self.logs))

    def require_all_running(self) -> None:
        for child in self.children:
            if (status := child.process.poll()) is not None:
                child.logger.join(1)
                raise PodsyncError(f"{child.name} ended with status {status}. Last output: {child.last_line}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        processes.stop([child.process for child in self.children], GRACE_SECONDS)
        for child in self.children:
            child.logger.join(1)
