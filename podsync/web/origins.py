"""Keeps other web pages out. Browsers say where a request comes from; curl and back ends say nothing."""

from collections.abc import Mapping
from ipaddress import ip_address

from podsync.urls import host_of, origin_of

PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


def is_foreign(headers: Mapping[str, str]) -> bool:
    """Another port of the same machine is foreign too."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP to another machine, a browser sends only Origin.
    if (origin := headers.get("origin")) is None:
        return False
    scheme = origin.partition("://")[0]
    return not origin_of(origin) or origin_of(origin) != origin_of(f"{scheme}://{headers.get('host', '')}")


def is_followed_link(method: str, headers: Mapping[str, str]) -> bool:
    """The page that held the link can neither read nor frame the result."""
    return method == "GET" and headers.get("sec-fetch-dest") == "document"


def is_direct_and_local(headers: Mapping[str, str]) -> bool:
    """False for a name that a stranger's DNS points at this machine, and for a request through a proxy."""
    if any(name in headers for name in PROXY_HEADERS):
        return False
    host = host_of(f"http://{headers.get('host', 'localhost')}").removesuffix(".")
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
