"""Finds `mongod` and `redis-server`: on PATH, else in the user's cache, filled from conda-forge."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from podsync.errors import PodsyncError
from podsync.stack.files import locked
from podsync.stack.processes import python_module

PACKAGES = {"mongod": "mongodb 8.0.*", "redis-server": "redis-server"}
EMULATORS = ("qemu-x86_64-static", "qemu-x86_64")
SYSROOT = "x86_64-conda-linux-gnu/sysroot"


def command_for(program: str) -> list[str]:
    if found := shutil.which(program):
        return [found]
    prefix = _installed(program)
    path = str(prefix / "bin" / program)
    if _is_foreign(prefix):
        return [_emulator(program), "-cpu", "max", "-L", str(prefix / SYSROOT), path]
    return [path]


def is_emulated(program: str) -> bool:
    return Path(command_for(program)[0]).name in EMULATORS


def _installed(program: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser().absolute() / "podsync"
    prefix = cache / platform.machine() / program
    complete = prefix / ".complete"
    if not complete.exists():
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with locked(prefix.with_suffix(".lock")):
            if not complete.exists():
                _install(program, prefix)
                complete.touch()
    return prefix


def _install(program: str, prefix: Path) -> None:
    print(f"Installing {program} from conda-forge into {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    # In a process of its own, so that the installer's threads and memory do not stay with ours.
    command = python_module("podsync.stack.conda", PACKAGES[program], str(prefix))
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        cause = " ".join(result.stderr.split())[-300:]
        raise PodsyncError(f"Could not install {program} ({cause}). Install it yourself and put it on PATH.")


def _is_foreign(prefix: Path) -> bool:
    return platform.machine() != "x86_64" and (prefix / SYSROOT).is_dir()


def _emulator(program: str) -> str:
    for name in EMULATORS:
        if found := shutil.which(name):
            return found
    raise PodsyncError(
        f"conda-forge has no {program} for {platform.machine()}, so it needs an emulator. Run "
        f"`sudo apt-get install qemu-user-static redis-server`, or put a native {program} on PATH."
    )
