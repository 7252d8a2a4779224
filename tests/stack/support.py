"""Runs `podsync` as a user does, and finds what it leaves behind."""

import os
import subprocess
import sys
from pathlib import Path

import psutil

PODSYNC = [sys.executable, "-P", "-m", "podsync.management"]


def environment(**settings):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("PODSYNC_")}
    return inherited | {f"PODSYNC_{name.upper()}": str(value) for name, value in settings.items()}


def podsync(*arguments, cwd, **settings):
    return subprocess.run(
        [*PODSYNC, *arguments],
        cwd=cwd,
        env=environment(**settings),
        capture_output=True,
        text=True,
        timeout=180,
    )


def processes_in(folder):
    """The live processes that work in the folder."""
    return [
        process
        for process in psutil.process_iter(["cwd"])
        if process.info["cwd"] and Path(process.info["cwd"].removesuffix(" (deleted)")).is_relative_to(folder)
    ]
