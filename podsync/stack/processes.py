"""Child processes that do not outlive their parent."""

import shutil
import signal
import socket
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from typing import Any

LOOPBACK = "127.0.0.1"

type Process = subprocess.Popen[bytes]


def python_module(name: str, *arguments: str) -> list[str]:
    """`-P` keeps the current folder's own `tasks.py` or `celeryconfig.py` from shadowing ours."""
    return [sys.executable, "-P", "-m", name, *arguments]


def spawn(command: Sequence[str], **options: Any) -> Process:
    """The child has its own session, so Ctrl-C reaches only the parent, which stops things in order."""
    setpriv = shutil.which("setpriv")
    # Linux signals the child when the thread that started it ends, so only the main thread asks for that.
    if setpriv and threading.current_thread() is threading.main_thread():
        command = [setpriv, "--pdeathsig", "TERM", *command]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)


def stop(processes: Sequence[Process], grace_seconds: float) -> None:
    """Asks all to end, and kills those that outstay the grace period or an interruption of the wait."""
    try:
        for process in processes:
            process.terminate()
            process.send_signal(signal.SIGCONT)
        for process in processes:
            process.wait(grace_seconds)
    except subprocess.TimeoutExpired:
        pass
    finally:
        for process in processes:
            process.kill()
            process.wait()


def free_port(preferred: int = 0) -> int:
    try:
        listener = socket.create_server((LOOPBACK, preferred))
    except OSError:
        listener = socket.create_server((LOOPBACK, 0))
    with listener:
        return int(listener.getsockname()[1])


def reserve_port(owner: object) -> int:
    """A port that nothing else is given while `owner` lives, so a server can start and restart on it."""
    if sys.platform != "linux":
        return free_port()
    # Linux lets a server bind beside a socket that allows reuse and does not listen.
    holder = socket.socket()
    weakref.finalize(owner, holder.close)
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((LOOPBACK, 0))
    return int(holder.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex((LOOPBACK, port)) == 0
