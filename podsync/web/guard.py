"""Admits a request before its route or body is looked at. A path that is not named here needs a token."""

import pymongo
from fastapi import Request
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from podsync.settings import Settings
from podsync.web import origins, tokens
from podsync.web.errors import Refusal
from podsync.web.rendering import is_admin_path

MAX_BODY_BYTES = 64 * 1024
# A MongoDB that hangs must not hold the request threads for long.
APP_DEADLINE_SECONDS = 8
OPEN_PATHS = ("/", "/healthz", "/readyz", "/metrics", "/docs", "/openapi.json")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app, self._settings = app, settings
        self._limited_app = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # Hubs prove themselves by the callback's secret, and their pushes have a size limit of their own.
        if scope["type"] != "http" or scope["path"].startswith("/websub/"):
            return await self._app(scope, receive, send)
        request = Request(scope)
        try:
            self._check_origin(request)
            self._check_token(request)
            _check_length(request)
        except Refusal as refusal:
            return await refusal.response(request)(scope, receive, send)
        with pymongo.timeout(APP_DEADLINE_SECONDS if _is_for_app(scope["path"]) else None):
            return await self._limited_app(scope, receive, send)

    def _check_origin(self, request: Request) -> None:
        headers = request.headers
        if not tokens.has_tokens(self._settings) and not origins.is_direct_and_local(headers):
            advice = "set PODSYNC_API_TOKEN and PODSYNC_ADMIN_TOKEN to use another name or a proxy"
            raise Refusal(403, "not_local", f"without tokens, only localhost is served; {advice}")
        # The app's routes take no links, since opening a podcast can start a fetch.
        linked = origins.is_followed_link(request.method, headers) and not _is_for_app(request.scope["path"])
        if origins.is_foreign(headers) and not linked:
            raise Refusal(403, "cross_origin", "requests made by other web pages are refused")

    def _check_token(self, request: Request) -> None:
        if is_admin_path(request.scope["path"]):
            tokens.require_admin(request, self._settings)
        elif _is_for_app(request.scope["path"]):
            tokens.require_app(request, self._settings)


def _is_for_app(path: str) -> bool:
    return not (is_admin_path(path) or path in OPEN_PATHS or path.startswith("/static/"))


def _check_length(request: Request) -> None:
    """The library would refuse this too, but not in our error shape. It counts chunked bodies for us."""
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise Refusal(413, "too_large", f"the body is over {MAX_BODY_BYTES:,} bytes")
