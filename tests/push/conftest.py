import socket
import threading

import pytest
import uvicorn
from fastapi import FastAPI

from podsync.web.websub import router
from tests.support.hub import Hub


@pytest.fixture(scope="module")
def callback_server():
    app = FastAPI()
    app.include_router(router)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield app, f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def hub(system, callback_server, host, new_host):
    app, url = callback_server
    app.state.services = system.configure(public_url=url, cadence="adaptive").services
    return Hub(new_host())
