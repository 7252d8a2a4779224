"""A loopback proxy that tunnels by CONNECT, and can stand between two of our own services as a cable."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer


class Relay(ThreadingTCPServer):
    """With a `target` it passes connections straight on. Bytes wait while `flowing` is clear."""

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, target=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.target, self.port, self.heads = target, self.server_address[1], []
        self.flowing, self.drops_what_waited = threading.Event(), False
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target or self._asked_for()) as far:
            if not self.server.target:
                self.request.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
            other = {self.request: far, far: self.request}
            for side in other:
                side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while True:
                side = select.select(other, [], [])[0][0]
                if not (data := side.recv(2**18)):
                    return
                if not self.server.flowing.is_set():
                    self.server.flowing.wait()
                    if self.server.drops_what_waited:
                        return
                other[side].sendall(data)

    def _asked_for(self):
        head = self.request.recv(4096).decode()
        self.server.heads.append(head)
        host, port = head.split()[1].rsplit(":", 1)
        return host, int(port)
