"""The files through which commands share one local stack."""

from pathlib import Path


class Layout:
    def __init__(self, data_dir: Path) -> None:
        # A folder of our own, since it gets closed to other users and DATA_DIR may hold other things.
        self.folder = data_dir / "services"
        self.urls = self.folder / "urls.json"
        self.keeper_log = self.folder / "keeper.log"
        # Held while a command joins or leaves.
        self.door_lock = self.folder / "door.lock"
        # Shared by every command that uses the stack. The keeper gets it once the last is gone.
        self.users_lock = self.folder / "users.lock"
        # Held while the keeper lives.
        self.keeper_lock = self.folder / "keeper.lock"
