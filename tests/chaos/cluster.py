"""Three workers and two beats, and the faults that befall them."""

import threading
import time
from contextlib import ExitStack
from urllib.parse import urlsplit

from tests.support.proxy import Relay


class Node:
    """A process that reaches MongoDB and Redis through cables of its own."""

    def __init__(self, system, command, stack):
        self.system, self.command, self.busy = system, command, threading.Lock()
        self.cables, self.urls = [], {}
        for name in ("mongo_url", "redis_url"):
            url = urlsplit(system.overrides[name])
            self.cables.append(stack.enter_context(Relay((url.hostname, url.port))))
            self.urls[name] = url._replace(netloc=f"127.0.0.1:{self.cables[-1].port}").geturl()
        self.start()

    def start(self):
        self.process = self.system.spawn(self.command, **self.urls)

    def kill(self, _seconds):
        self.process.kill()
        self.process.wait()
        self.start()

    def freeze(self, seconds):
        self.process.freeze()
        time.sleep(seconds)
        self.process.resume()

    def cut(self, seconds):
        self._hold(self.cables, seconds, drop=True)

    def delay(self, seconds):
        """Its commands reach MongoDB late, which is the worst that a freeze can do."""
        self._hold(self.cables[:1], seconds, drop=False)

    def _hold(self, cables, seconds, *, drop):
        for cable in cables:
            cable.drops_what_waited = drop
            cable.flowing.clear()
        time.sleep(seconds)
        for cable in cables:
            cable.flowing.set()


class Cluster(ExitStack):
    def __init__(self, system, world):
        super().__init__()
        self.system, self.world = system, world
        self.workers = [Node(system, "runworker", self) for _ in range(3)]
        self.beats = [Node(system, "runbeat", self) for _ in range(2)]
        self._lasting = []

    def inflict(self, fault, rng):
        """A fault of one process lasts in the background, so faults overlap."""
        self.restart_exited()
        target, _, kind = fault.partition(" ")
        if target in ("worker", "beat"):
            node = rng.choice(self.workers if target == "worker" else self.beats)
            seconds = self.system.services.settings.lease_seconds * rng.uniform(1.2, 1.8)
            node.busy.acquire()
            self._lasting.append(threading.Thread(target=self._suffer, args=(node, kind, seconds)))
            self._lasting[-1].start()
        elif fault == "redis flush":
            self.system.services.redis.flushall()
        else:
            servers = self.world.hosts if target == "hosts" else [getattr(self.system, target)]
            for server in servers:
                server.stop() if target == "hosts" else server.kill()
            time.sleep(rng.uniform(0.2, 2))
            for server in servers:
                server.start()

    def restart_exited(self):
        """As Kubernetes would. A worker exits if MongoDB is away when it starts."""
        for node in self.workers + self.beats:
            if not node.busy.locked() and node.process.poll() is not None:
                node.start()

    def recover(self):
        for thread in self._lasting:
            thread.join()

    @staticmethod
    def _suffer(node, kind, seconds):
        try:
            getattr(node, kind)(seconds)
        finally:
            node.busy.release()
