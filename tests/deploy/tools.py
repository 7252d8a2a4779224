"""The deployment tools: from PATH, or else from conda-forge in the way that mongod is."""

import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import pytest

from podsync.errors import PodsyncError
from podsync.stack import programs
from tests.support.system import ROOT

DOCKER = ROOT / "docker"
PATH = os.pathsep.join([str(Path(sys.executable).parent), str(DOCKER), os.environ["PATH"]])
PACKAGES = {
    "kustomize": "kustomize 5.*",
    "docker-compose": "docker-compose >=2.24",
    "mongodump": "mongo-tools",
    "mongorestore": "mongo-tools",
}


def run_tool(name, *arguments, expect=0):
    command = [*_command(name), *map(str, arguments)]
    done = subprocess.run(command, env={"PATH": PATH}, capture_output=True, text=True)
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def _command(name):
    try:
        with patch.dict(programs.PACKAGES, PACKAGES):
            return programs.command_for(name)
    except PodsyncError as error:
        if "needs an emulator" in str(error):
            pytest.skip(f"{name} has no build for this CPU, and qemu-user-static is not installed")
        raise
