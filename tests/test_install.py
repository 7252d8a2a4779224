"""The installed command, away from the source tree."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.support.feeds import items, rss
from tests.support.system import ROOT, Process, wait_for

PACKAGES = ("podsync", "tasks")
FILES = ("celeryconfig.py", "setup.py", "setup.cfg", "pyproject.toml", "README.md")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A git repository of the working tree's source."""
    folder = tmp_path_factory.mktemp("source")
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (*FILES, ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Source"]):
        run(*git, *arguments, cwd=folder)
    return folder


def wheel(source, folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, source)
    return next(folder.glob("*.whl"))


def git_url(source, folder):
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Borrows our dependencies by path, which leaves out the editable install of podsync itself."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--ignore-installed")
    run(folder / "bin/python", "-m", "pip", "install", *options, requirement)
    return packages


def files(root):
    paths = (path for package in PACKAGES for path in (root / package).rglob("*") if path.is_file())
    return {path.relative_to(root) for path in paths if path.suffix != ".pyc"}


@pytest.mark.parametrize("requirement", [wheel, git_url])
def test_the_installed_command_syncs_from_another_folder(requirement, source, system, host, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("venv")
    packages = install(requirement(source, prefix), prefix)
    assert files(packages) == files(source)
    podsync, options = prefix / "bin/podsync", {"cwd": system.folder, "env": system.environment()}
    origin = run(prefix / "bin/python", "-c", "import podsync; print(podsync.__file__)", **options)
    assert origin.startswith(str(packages))

    for name in ("tasks.py", "celeryconfig.py"):
        (system.folder / name).write_text("raise SystemExit('the wrong module')")
    url = host.feed(rss(items(3)))
    run(podsync, "add_podcasts", url, **options)
    system.processes.append(Process([podsync, "runworker"], system.folder / "worker.log", **options))
    run(podsync, "sync_podcasts", "--enqueue", **options)
    wait_for(lambda: system.services.episodes.count_documents({}) == 3)
    assert len(json.loads(run(podsync, "list_episodes", url, "--json", **options))) == 3
