"""A `redis-server` on loopback."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import redis

from podsync.stack.files import write_private
from podsync.stack.processes import LOOPBACK
from podsync.stack.server import Server


class TlsFiles(NamedTuple):
    certificate: Path
    key: Path
    authority: Path


class RedisServer(Server):
    program = "redis-server"

    def __init__(
        self, folder: Path, *, auth: bool = True, tls: TlsFiles | None = None, databases: int = 16
    ) -> None:
        super().__init__(folder, auth=auth)
        self.tls = tls
        self.databases = databases

    @property
    def url(self) -> str:
        return self.database_url(0)

    def database_url(self, number: int) -> str:
        login = f":{self.password}@" if self.password else ""
        address = f"{login}{LOOPBACK}:{self.port}/{number}"
        if not self.tls:
            return f"redis://{address}"
        return f"rediss://{address}?" + urlencode(
            {"ssl_cert_reqs": "required", "ssl_ca_certs": self.tls.authority}
        )

    def _arguments(self) -> list[str]:
        # In a file, since any user can read a command line.
        lines = [f"bind {LOOPBACK}", f"databases {self.databases}", "save 3600 1", "set-proc-title no"]
        lines += ["stop-writes-on-bgsave-error no"]
        lines += [f"requirepass {self.password}"] if self.password else []
        write_private(self.folder / "redis.conf", "\n".join(lines) + "\n")
        return [str(self.folder / "redis.conf"), *self._port_arguments()]

    def _port_arguments(self) -> list[str]:
        if not self.tls:
            return ["--port", str(self.port)]
        return [
            *("--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"),
            *("--tls-cert-file", str(self.tls.certificate), "--tls-key-file", str(self.tls.key)),
        ]

    def _prepare(self) -> None:
        self._wait_for(self._answers)

    def _answers(self) -> bool:
        try:
            with redis.Redis.from_url(self.url, socket_timeout=5) as client:
                return bool(client.ping())
        except redis.ConnectionError, redis.TimeoutError:
            return False
