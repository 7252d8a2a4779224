import pytest

from tests.support.podcast_index import PodcastIndex


@pytest.fixture
def system(system):
    return system.configure(backfill_pages_per_minute=600_000)


@pytest.fixture
def index(system, new_host):
    index = PodcastIndex(new_host(address="127.0.0.99"))
    system.configure(**index.settings)
    return index
