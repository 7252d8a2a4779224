"""A `mongod` on loopback."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from pymongo import MongoClient
from pymongo.errors import OperationFailure

from podsync.stack.processes import LOOPBACK
from podsync.stack.server import Server

USER = "podsync"
REPLICA_SET = "podsync"
PARAMETERS = {
    "diagnosticDataCollectionEnabled": "false",
    "enableLocalhostAuthBypass": "false",
    # The lowest allowed: stretching adds nothing to a random 192-bit password.
    "scramIterationCount": "5000",
    "scramSHA256IterationCount": "5000",
}


class MongoServer(Server):
    program = "mongod"

    def __init__(self, folder: Path, *, auth: bool = True, replica_set: bool = False) -> None:
        super().__init__(folder, auth=auth)
        self.replica_set = replica_set

    @property
    def url(self) -> str:
        """Names no database; `database_url` does."""
        login = f"{USER}:{self.password}@" if self.password else ""
        return f"mongodb://{login}{LOOPBACK}:{self.port}"

    def database_url(self, name: str) -> str:
        options = ["authSource=admin"] if self.password else []
        options += [f"replicaSet={REPLICA_SET}"] if self.replica_set else []
        return f"{self.url}/{name}?{'&'.join(options)}".removesuffix("?")

    def _arguments(self) -> list[str]:
        data = self.folder / "data"
        data.mkdir(mode=0o700, exist_ok=True)
        return [
            *(f"--dbpath={data}", f"--bind_ip={LOOPBACK}", f"--port={self.port}"),
            *("--nounixsocket", "--quiet", "--wiredTigerCacheSizeGB=1", "--slowms=5000"),
            *(f"--setParameter={name}={value}" for name, value in PARAMETERS.items()),
            *([f"--keyFile={self.password_file}"] if self.password else []),
            *([f"--replSet={REPLICA_SET}", "--oplogSize=128"] if self.replica_set else []),
        ]

    def _prepare(self) -> None:
        with self._owner_client() as client:
            if self.replica_set:
                self._become_primary(client)
            if self.password and not client.admin.command("usersInfo", USER)["users"]:
                client.admin.command(
                    "createUser", USER, pwd=self.password, roles=["root"], mechanisms=["SCRAM-SHA-256"]
                )
            client.admin.command("ping")

    def _owner_client(self) -> MongoClient[Any]:
        # The key file's own login makes the first user, so the server is never open, not even at first start.
        login: dict[str, Any] = {"username": "__system", "password": self.password, "authSource": "local"}
        return MongoClient(LOOPBACK, self.port, directConnection=True, **(login if self.password else {}))

    def _become_primary(self, client: MongoClient[Any]) -> None:
        members = [{"_id": 0, "host": f"{LOOPBACK}:{self.port}"}]

        def is_primary() -> bool:
            state = client.admin.command("hello")
            if "setName" not in state:
                with suppress(OperationFailure):  # still loading its stored configuration
                    client.admin.command("replSetInitiate", {"_id": REPLICA_SET, "members": members})
            return bool(state["isWritablePrimary"])

        self._wait_for(is_primary)
