"""What every reply gets: headers that bind a browser, and a line in the log."""

import logging
import time

from bson import ObjectId
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("podsync.web.access")

POLICY = (
    "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    b"content-security-policy": POLICY.encode(),
    b"x-content-type-options": b"nosniff",
    b"x-frame-options": b"DENY",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"no-store",
}
QUIET_ROUTES = ("/healthz", "/readyz", "/metrics")


class Envelope:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began = time.monotonic()

        async def send_wrapped(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *(HEADERS.items() - message["headers"])]
                _log(scope, message["status"], time.monotonic() - began)
            await send(message)

        await self._app(scope, receive, send_wrapped)


def _log(scope: Scope, status: int, seconds: float) -> None:
    """The route's pattern stands for the path, which can hold a subscriber or a callback's secret."""
    route = getattr(scope.get("route"), "path", None)
    line = {"method": scope["method"], "route": route, "status": status, "ms": round(seconds * 1000, 1)}
    if ObjectId.is_valid(podcast_id := scope.get("path_params", {}).get("id")):
        line["podcast_id"] = podcast_id
    log.log(logging.DEBUG if route in QUIET_ROUTES and status < 400 else logging.INFO, "request", extra=line)
