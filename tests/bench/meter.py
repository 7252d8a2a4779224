"""CPU time of processes, and printing tables."""

import time

import psutil


def cpu_seconds(pid):
    """Of all the process's threads, living and dead, to the nanosecond."""
    return time.clock_gettime(~pid << 3 | 2)


def peak_mb(pid):
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def server_pids(system):
    """A MongoDB that was lent to us may serve others too, so it is not measured."""
    return {"MongoDB": [system.mongo.pid] if system.mongo else [], "Redis": [system.redis.pid]}


class Meter:
    """The CPU seconds that named groups of processes use during a `with` block."""

    def __init__(self, groups):
        self._groups = groups

    def __enter__(self):
        self._before = self._read()
        return self

    def __exit__(self, *_):
        self.used = {name: now - self._before[name] for name, now in self._read().items()}

    def _read(self):
        return {name: sum(map(cpu_seconds, pids)) for name, pids in self._groups.items()}


def children_cpu_seconds():
    times = psutil.Process().cpu_times()
    return times.children_user + times.children_system


def table(columns, rows):
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for row in rows:
        cells = (
            f"{cell:,.{2 if cell < 10 else 1}f}" if isinstance(cell, float) else str(cell) for cell in row
        )
        print("| " + " | ".join(cells) + " |", flush=True)
