"""Who may use Flower. Pure."""

from base64 import b64decode
from collections.abc import Mapping
from hmac import compare_digest
from ipaddress import ip_address


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def has_token(authorization: str, token: str) -> bool:
    """As a bearer token, or as the password of any user name."""
    scheme, _, given = authorization.partition(" ")
    try:
        secret = b64decode(given).partition(b":")[2] if scheme.lower() == "basic" else given.encode("latin-1")
    except ValueError:
        return False
    return compare_digest(secret, token.encode())


def is_from_another_site(method: str, headers: Mapping[str, str]) -> bool:
    """Following a link to Flower is fine; anything else that another page sets off is not."""
    if site := headers.get("Sec-Fetch-Site"):
        is_link = method == "GET" and headers.get("Sec-Fetch-Dest") == "document"
        return site not in ("same-origin", "none") and not is_link
    origin = headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != headers.get("Host")
