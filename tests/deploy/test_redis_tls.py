"""Each kind of connection to Redis checks the certificate and the host name without being asked to."""

from contextlib import closing
from itertools import count

import pytest
import trustme

from podsync import jobs
from podsync.services import Services
from podsync.settings import Settings
from podsync.stack.redis_server import RedisServer, TlsFiles

DATABASES = count()
USES = {
    "limits": lambda services: services.redis.ping(),
    "broker": lambda services: services.jobs.send([jobs.Job(jobs.SAMPLE)]),
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Its certificate names 127.0.0.1 and not localhost."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    files = TlsFiles(folder / "both.pem", folder / "both.pem", folder / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(files.key)
    authority.cert_pem.write_to_path(files.authority)
    with RedisServer(folder / "redis", tls=files).start() as server:
        yield server


def connect(server, host, query):
    # kombu's pools tell connections apart by database, but not by their TLS options.
    url = f"rediss://:{server.password}@{host}:{server.port}/{next(DATABASES)}{query}"
    return closing(Services(Settings(redis_url=url, mongo_url="mongodb://127.0.0.1:9/unused")))


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_only_a_trusted_certificate_for_that_host_is_accepted(server, use):
    trusting = f"?ssl_ca_certs={server.tls.authority}"
    refusals = {"Hostname mismatch": ("localhost", trusting), "local issuer": ("127.0.0.1", "")}
    for cause, address in refusals.items():
        with connect(server, *address) as services, pytest.raises(jobs.BROKER_ERRORS, match=cause):
            use(services)
    with connect(server, "127.0.0.1", trusting) as services:
        use(services)
