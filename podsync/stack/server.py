"""What the two database servers share: a private folder, a password, a loopback port and a process."""

import secrets
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Self

from podsync.errors import PodsyncError
from podsync.stack import processes, programs
from podsync.stack.files import private_folder, write_private

START_SECONDS = 180
STOP_SECONDS = 60


class Server(ABC):
    program: str

    def __init__(self, folder: Path, *, auth: bool) -> None:
        self.folder = private_folder(Path(folder).absolute())
        self.password_file = self.folder / "password"
        self.password = self._kept_password() if auth else None
        self.log_file = self.folder / "log"
        self.port = processes.reserve_port(self)
        self._process: processes.Process | None = None

    @property
    @abstractmethod
    def url(self) -> str: ...

    @abstractmethod
    def _arguments(self) -> list[str]: ...

    @abstractmethod
    def _prepare(self) -> None:
        """Returns once the server, which already listens, is ready for use."""

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> Self:
        """Returns once the server is ready. A restart keeps the port and the data."""
        return self.launch().wait_until_ready()

    def launch(self) -> Self:
        if not self.running:
            command = programs.command_for(self.program) + self._arguments()
            self.log_file.touch(mode=0o600)
            with self.log_file.open("wb") as log:
                self._process = processes.spawn(
                    command, stdout=log, stderr=subprocess.STDOUT, cwd=self.folder, umask=0o077
                )
        return self

    def wait_until_ready(self) -> Self:
        try:
            self._wait_for(lambda: processes.is_listening(self.port))
            self._prepare()
        except BaseException:
            self.kill()
            raise
        return self

    def stop(self) -> None:
        if self._process:
            processes.stop([self._process], STOP_SECONDS)

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _wait_for(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not condition():
            if not self.running or time.monotonic() > deadline:
                raise PodsyncError(f"{self.program} did not start; its log is {self.log_file}")
            time.sleep(0.02)

    def _kept_password(self) -> str:
        if not self.password_file.exists():
            write_private(self.password_file, secrets.token_hex(24))
        self.password_file.chmod(0o600)
        return self.password_file.read_text(encoding="utf-8").strip()
