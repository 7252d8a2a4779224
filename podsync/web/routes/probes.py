"""For Kubernetes and Prometheus. These need no token and hold no secret."""

from typing import Literal

import pymongo
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel

from podsync.monitoring import metrics
from podsync.web.errors import documented
from podsync.web.routes.common import services_of

router = APIRouter(tags=["Probes"])

READY_SECONDS = 2


class Probe(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/healthz")
async def liveness() -> Probe:
    """The process answers. It asks no service and needs no free thread."""
    return Probe()


@router.get("/readyz", responses=documented(503))
def readiness(request: Request) -> Probe:
    """MongoDB answers. Redis is not asked, because reads work without it."""
    with pymongo.timeout(READY_SECONDS):
        services_of(request).db.command("ping")
    return Probe()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def prometheus_metrics(request: Request) -> Response:
    """The metrics of the whole system. Every replica gives the same."""
    return Response(metrics.render(services_of(request)), media_type=metrics.CONTENT_TYPE)
