"""Joining and leaving the local stack. The first command in starts it, and it stops after the last."""

import atexit
import fcntl
import json
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from podsync.errors import PodsyncError, UsageError
from podsync.settings import Settings
from podsync.stack import programs
from podsync.stack.files import can_lock, locked, private_folder
from podsync.stack.layout import Layout
from podsync.stack.processes import python_module

SET_URLS = "set PODSYNC_MONGO_URL and PODSYNC_REDIS_URL"


@contextmanager
def service_urls(settings: Settings, *, start: bool = True) -> Iterator[Settings]:
    """Yields settings that have both URLs: their own, else those of the local stack."""
    if settings.mongo_url:
        yield settings
        return
    if not settings.local_services:
        raise UsageError(f"No services are set and PODSYNC_LOCAL_SERVICES is false: {SET_URLS}.")
    layout = Layout(settings.data_dir)
    if not (start or layout.urls.exists()):
        raise _not_running()
    with _joined(layout, start):
        yield settings.model_copy(update=json.loads(layout.urls.read_bytes()))


def with_service_urls(settings: Settings) -> Settings:
    """Finds a running local stack, without starting one, and keeps it up until this process ends."""
    membership = ExitStack()
    atexit.register(membership.close)
    return membership.enter_context(service_urls(settings, start=False))


@contextmanager
def _joined(layout: Layout, start: bool) -> Iterator[None]:
    _make_folder(layout)
    membership = ExitStack()
    try:
        with locked(layout.door_lock):
            membership.enter_context(locked(layout.users_lock, fcntl.LOCK_SH))
            if can_lock(layout.keeper_lock) or not layout.urls.exists():
                if not start:
                    raise _not_running()
                _start_keeper(layout)
        yield
    finally:
        with locked(layout.door_lock):
            membership.close()
            if not _has_users(layout):
                with locked(layout.keeper_lock):
                    pass  # the servers have stopped


def _make_folder(layout: Layout) -> None:
    try:
        layout.folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        private_folder(layout.folder)
    except OSError as error:
        raise UsageError(f"PODSYNC_DATA_DIR: cannot use {layout.folder.parent}: {error.strerror}") from error


def _has_users(layout: Layout) -> bool:
    """Users share the lock; a keeper that is stopping holds it alone."""
    return not can_lock(layout.users_lock) and can_lock(layout.users_lock, fcntl.LOCK_SH)


def _start_keeper(layout: Layout) -> None:
    if not can_lock(layout.keeper_lock) and _await_earlier_keeper(layout):
        return
    for program in programs.PACKAGES:
        if programs.is_emulated(program):
            print(f"Starting {program} emulated (slow): it has no build for this CPU.", file=sys.stderr)
    layout.urls.unlink(missing_ok=True)
    command = python_module("podsync.stack.keeper", str(layout.folder.parent))
    layout.keeper_log.touch(mode=0o600)
    with layout.keeper_log.open("wb") as log, locked(layout.keeper_lock) as lock:
        keeper = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[lock],
            start_new_session=True,
        )
    _await_keeper(keeper, layout)


def _await_keeper(keeper: subprocess.Popen[bytes], layout: Layout) -> None:
    assert keeper.stdout
    try:
        with keeper.stdout:
            answer = keeper.stdout.readline().decode()
    except BaseException:
        keeper.terminate()
        keeper.wait()
        raise
    threading.Thread(target=keeper.wait, daemon=True).start()
    if answer != "\n":
        raise PodsyncError(answer.strip() or f"The local services did not start; see {layout.keeper_log}")


def _await_earlier_keeper(layout: Layout) -> bool:
    """A keeper whose starter was killed is still starting, or one that got a signal is stopping."""
    while not can_lock(layout.keeper_lock):
        if layout.urls.exists():
            return True
        time.sleep(0.05)
    return False


def _not_running() -> UsageError:
    return UsageError(f"No local services are running. Start them with `podsync up`, or {SET_URLS}.")
