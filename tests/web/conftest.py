from contextlib import ExitStack

import pytest

from tests.web.serving import serving


@pytest.fixture
def serve(system):
    """Starts the server with these settings, and gives a client."""
    with ExitStack() as running:
        yield lambda **settings: running.enter_context(serving(system.configure(**settings).services))


@pytest.fixture
def api(serve):
    return serve()
