"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from starlette.types import ASGIApp

from podsync import __version__
from podsync.services import Services
from podsync.web import websub
from podsync.web.envelope import Envelope
from podsync.web.errors import handle_errors
from podsync.web.guard import Guard
from podsync.web.refresher import Refresher
from podsync.web.routes import admin, events, pages, podcasts, probes, reference

DESCRIPTION = (
    "Replies come from stored data and never wait for a feed. Send a token as `Authorization: Bearer TOKEN`: "
    "`PODSYNC_API_TOKEN` opens the app's routes, and `PODSYNC_ADMIN_TOKEN` those and `/admin`. "
    'Every error is `{"error": {"code", "message"}}`.'
)
TOKEN_OF_TAG = {"App": "api_token", "Admin": "admin_token"}


class Api(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Adds the tokens, which the guard checks and the routes know nothing of."""
        schema = super().openapi()
        bearer = {"type": "http", "scheme": "bearer"}
        schema["components"]["securitySchemes"] = dict.fromkeys(TOKEN_OF_TAG.values(), bearer)
        for operation in (each for methods in schema["paths"].values() for each in methods.values()):
            operation["security"] = [
                {TOKEN_OF_TAG[tag]: []} for tag in operation["tags"] if tag in TOKEN_OF_TAG
            ]
        return schema


def create_app(services: Services) -> ASGIApp:
    app = Api(
        title="podsync",
        version=__version__,
        description=DESCRIPTION,
        docs_url=None,  # the stock pages load their scripts from a CDN
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # Spans and validation logs would quote paths and bodies.
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=_lifespan,
    )
    app.state.services, app.state.refresher = services, Refresher(services)
    for module in (podcasts, events, admin, pages, probes, reference, websub):
        app.include_router(module.router)
    app.mount("/static", StaticFiles(packages=[("podsync.web", "static")]))
    handle_errors(app)
    app.add_middleware(Guard, settings=services.settings)
    return Envelope(app)


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    with app.state.refresher:
        yield
