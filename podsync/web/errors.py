"""Every error has one shape, and quotes nothing that the request held."""

import logging
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from kombu.exceptions import KombuError
from pydantic import BaseModel, Field
from pymongo.errors import OperationFailure, PyMongoError
from redis import RedisError
from starlette.exceptions import HTTPException

from podsync.catalogue.editing import UrlTakenError
from podsync.errors import NotFoundError, PodsyncError, UsageError
from podsync.events.reading import CursorExpiredError
from podsync.web.rendering import render, wants_page

log = logging.getLogger(__name__)

RETRY_SOON = {"Retry-After": "5"}


class Problem(BaseModel):
    code: str = Field(description="Stable, for programs.")
    message: str = Field(description="The cause, for people.")


class Error(BaseModel):
    error: Problem


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] = {}) -> None:
        super().__init__(message)
        self.status, self.code, self.headers = status, code, dict(headers)

    def response(self, request: Request) -> Response:
        problem = Problem(code=self.code, message=str(self))
        if not wants_page(request):
            return JSONResponse(Error(error=problem).model_dump(), self.status, self.headers)
        page = render("sign_in.html" if self.status == 401 else "error.html", problem=problem)
        page.status_code = self.status
        page.headers.update(self.headers)
        return page


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Error, "description": HTTPStatus(status).phrase} for status in statuses}


def _of_framework(error: HTTPException) -> Refusal:
    code = {400: "invalid_request", 413: "too_large"}.get(error.status_code)
    code = code or HTTPStatus(error.status_code).name.lower()
    return Refusal(error.status_code, code, error.detail, error.headers or {})


def _of_validation(error: RequestValidationError) -> Refusal:
    def describe(problem: Mapping[str, Any]) -> str:
        if isinstance(problem.get("input"), bytes):
            return "the body must be sent with Content-Type: application/json"
        if problem["type"] == "json_invalid":
            return "the body is not valid JSON"
        return f"{'.'.join(str(part)[:40] for part in problem['loc'][-2:])}: {problem['msg']}"

    return Refusal(422, "invalid_request", "; ".join(map(describe, error.errors()[:5])))


def _of_service(name: str) -> Callable[[Exception], Refusal]:
    def convert(error: Exception) -> Refusal:
        # The drivers' words can quote a document or an address.
        log.warning("service unavailable", extra={"service": name, "error": type(error).__name__})
        return Refusal(503, f"{name.lower()}_unavailable", f"{name} did not answer; try again", RETRY_SOON)

    return convert


def _of_mongo(error: PyMongoError) -> Refusal:
    if not isinstance(error, OperationFailure) or error.timeout:
        return _of_service("MongoDB")(error)
    cause = (error.details or {}).get("codeName", error.code)
    log.error("MongoDB refused a request: %s", cause)
    return Refusal(503, "mongodb_unavailable", f"MongoDB refused the request ({cause})", RETRY_SOON)


def _as(status: int, code: str) -> Callable[[Exception], Refusal]:
    return lambda error: Refusal(status, code, str(error))


_CONVERSIONS: dict[type[Exception], Callable[[Any], Refusal]] = {
    Refusal: lambda refusal: refusal,
    HTTPException: _of_framework,
    RequestValidationError: _of_validation,
    NotFoundError: _as(404, "not_found"),
    UsageError: _as(422, "invalid_request"),
    UrlTakenError: _as(409, "url_taken"),
    CursorExpiredError: _as(410, "cursor_expired"),
    PodsyncError: _as(409, "conflict"),
    PyMongoError: _of_mongo,
    RedisError: _of_service("Redis"),
    KombuError: _of_service("Redis"),
    Exception: lambda _: Refusal(500, "internal_error", "a fault in podsync; the server's log has the cause"),
}


def handle_errors(app: FastAPI) -> None:
    for kind in _CONVERSIONS:
        app.add_exception_handler(kind, _respond)


async def _respond(request: Request, error: Exception) -> Response:
    convert = next(_CONVERSIONS[kind] for kind in type(error).__mro__ if kind in _CONVERSIONS)
    return convert(error).response(request)
