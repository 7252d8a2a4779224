"""Bearer tokens, and the cookie that stands for the admin token in a browser."""

import hashlib
import hmac
import time

from fastapi import Request

from podsync.settings import Settings
from podsync.units import HOUR
from podsync.web.errors import Refusal

COOKIE = "podsync_session"
SESSION_SECONDS = 12 * HOUR
CHALLENGE = {"WWW-Authenticate": "Bearer"}


def has_tokens(settings: Settings) -> bool:
    return bool(settings.api_token or settings.admin_token)


def require_app(request: Request, settings: Settings) -> None:
    if has_tokens(settings) and not _bears(request, settings.api_token, settings.admin_token):
        raise Refusal(401, "unauthorized", "send the API token as Authorization: Bearer TOKEN", CHALLENGE)


def require_admin(request: Request, settings: Settings) -> None:
    if not has_tokens(settings) or _bears(request, settings.admin_token):
        return
    if not settings.admin_token:
        raise Refusal(403, "forbidden", "/admin is closed until PODSYNC_ADMIN_TOKEN is set")
    if _bears(request, settings.api_token):
        raise Refusal(403, "forbidden", "the API token does not open /admin; send the admin token")
    if "authorization" in request.headers or not _has_session(request, settings.admin_token):
        raise Refusal(401, "unauthorized", "send the admin token as Authorization: Bearer TOKEN", CHALLENGE)


def new_session(admin_token: str) -> str:
    """Needs no store, so every replica accepts it. Changing the token ends all sessions."""
    ends = str(int(time.time()) + SESSION_SECONDS)
    return f"{ends}.{_signature(admin_token, ends)}"


def _has_session(request: Request, admin_token: str) -> bool:
    ends, _, signature = request.cookies.get(COOKIE, "").partition(".")
    return _same(signature.encode(), _signature(admin_token, ends)) and int(ends) > time.time()


def _signature(admin_token: str, ends: str) -> str:
    return hmac.digest(admin_token.encode(), f"session until {ends}".encode(), "sha256").hex()


def _bears(request: Request, *tokens: str | None) -> bool:
    scheme, _, given = request.headers.get("authorization", "").encode("latin-1").partition(b" ")
    matches = [_same(given.strip(), token) for token in tokens if token]
    return scheme.lower() == b"bearer" and any(matches)


def _same(given: bytes, secret: str) -> bool:
    """Comparing digests hides the secret's length too."""
    return hmac.compare_digest(hashlib.sha256(given).digest(), hashlib.sha256(secret.encode()).digest())
