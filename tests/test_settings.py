from ipaddress import ip_network

import pytest

from podsync.errors import UsageError
from podsync.settings import load_settings

ENV = """# production
PODSYNC_SLIM=true
PODSYNC_CADENCE=adaptive
PODSYNC_INTERVAL_SECONDS=0.5
PODSYNC_ALLOWED_NETWORKS=10.0.0.0/8, 127.0.0.1
PODSYNC_API_TOKEN="pé$s#${x}"
OTHER_PROGRAM=1
"""


@pytest.fixture
def load(tmp_path):
    def from_file(text, encoding="utf-8", **environment):
        (tmp_path / ".env").write_bytes(text.encode(encoding))
        return load_settings(environment, tmp_path / ".env")

    return from_file


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("old", "new"),
    [("\n", "\r\n"), ("\n", "\r"), ("\n", "  \n\n  "), ("=", " = "), ("PODSYNC_", "export PODSYNC_"),
     ("PODSYNC_SLIM=true", "podsync_slim=TRUE"), ("adaptive", "'Adaptive' # why"), ("# production\n", "")],
)  # fmt: skip
def test_env_files_as_people_save_them(load, old, new, encoding):
    settings = load(ENV.replace(old, new), encoding)
    assert (settings.slim, settings.cadence, settings.interval_seconds) == (True, "adaptive", 0.5)
    assert settings.allowed_networks == (ip_network("10.0.0.0/8"), ip_network("127.0.0.1"))
    assert settings.api_token == "pé$s#${x}"


def test_the_environment_wins_and_an_empty_value_is_the_default(load):
    settings = load(ENV, PODSYNC_SLIM="false", PODSYNC_CADENCE="", PODSYNC_SERVICE_PORT="80")
    assert (settings.slim, settings.cadence) == (False, "fixed")


def test_no_file_gives_the_defaults(tmp_path):
    assert load_settings({}, tmp_path / ".env").feeds_per_minute == 120


@pytest.mark.parametrize(
    ("line", "cause"),
    {
        "PODSYNC_API_TOKEN: s3cret": "line 1",
        'PODSYNC_API_TOKEN="s3cret': "line 1",
        "PODSYNC_INTERVAL_SECOND=5": "did you mean PODSYNC_INTERVAL_SECONDS",
        "PODSYNC_INTERVAL_SECONDS=1,5": "PODSYNC_INTERVAL_SECONDS",
        "PODSYNC_INTERVAL_SECONDS=nan": "PODSYNC_INTERVAL_SECONDS",
        "PODSYNC_SLIM=maybe": "PODSYNC_SLIM",
        "PODSYNC_MONGO_URL=mongodb://me:s3cret@db": "must name the database",
        "PODSYNC_REDIS_URL=redis://:s3cret@cache": "PODSYNC_MONGO_URL must be set",
    }.items(),
)
def test_mistakes_are_named_without_secrets(load, line, cause):
    with pytest.raises(UsageError, match=cause) as raised:
        load(line)
    assert "s3cret" not in str(raised.value)


def test_secrets_are_not_shown(load):
    assert "s3cret" not in repr(load("PODSYNC_ADMIN_TOKEN=s3cret"))
