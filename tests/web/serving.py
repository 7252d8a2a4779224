"""The real server, on a thread of the test's process or as `runserver`, and a client for it."""

import re
import threading
from contextlib import contextmanager

import requests

from podsync.web.server import listen, new_server
from tests.support.system import wait_for

API_TOKEN, ADMIN_TOKEN = "api-0f3c9a71d2", "admin-77b1e6c04a"
TOKENS = {"api_token": API_TOKEN, "admin_token": ADMIN_TOKEN}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Client(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.port, self.trust_env = url, int(url.rpartition(":")[2]), False

    def request(self, method, path, **options):
        return super().request(method, self.url + path, **{"timeout": 60} | options)

    def read(self, path, **params):
        reply = self.get(path, params=params)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def pages(self, path, **params):
        while True:
            yield (page := self.read(path, **params))
            if not page["next_cursor"]:
                return
            params["cursor"] = page["next_cursor"]


@contextmanager
def serving(services):
    server = new_server(services)
    with (
        listen("127.0.0.1", 0) as listener,
        Client(f"http://127.0.0.1:{listener.getsockname()[1]}") as client,
    ):
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        wait_for(lambda: server.started, what="the server")
        try:
            yield client
        finally:
            server.should_exit = True
            thread.join()


def runserver(system, **settings):
    process = system.spawn("runserver", "127.0.0.1:0", **settings).wait_for_output("startup complete")
    return process, Client(re.search(r"listening on (http://[\d.:]+)", process.output)[1])


def error_of(reply):
    """The status and code of a reply that has the one error shape."""
    assert reply.headers["Content-Type"] == "application/json", reply.text
    [(key, problem)] = reply.json().items()
    assert (key, list(problem)) == ("error", ["code", "message"]) and problem["message"]
    return reply.status_code, problem["code"]
