"""The callbacks of WebSub hubs. A callback's unguessable URL and its secret stand in for a token."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import PlainTextResponse
from starlette.requests import ClientDisconnect

from podsync.errors import NotFoundError
from podsync.push.websub import callbacks

router = APIRouter(prefix="/websub", include_in_schema=False)

HELD_IN_MEMORY = 2**20
ENDED = "there is no such subscription"
# A burst of pushes takes neither the threads of the app's routes nor memory without bound.
_readers = ThreadPoolExecutor(4, thread_name_prefix="websub")


@router.get("/{token}")
def verify(token: str, request: Request) -> Response:
    body = callbacks.answer(request.app.state.services, token, request.query_params)
    if body is None:
        raise HTTPException(404, "no such request was made")
    return PlainTextResponse(body, headers={"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"})


@router.post("/{token}")
async def push(token: str, request: Request) -> Response:
    """A wrong signature gets the same answer as a right one, which tells a guesser nothing."""
    services, signature = request.app.state.services, request.headers.get("X-Hub-Signature")
    if not (subscription := await run_in_threadpool(callbacks.find_active, services, token)):
        raise HTTPException(410, ENDED)
    with SpooledTemporaryFile(HELD_IN_MEMORY) as body:
        await _spool(request, body, services.settings.max_feed_bytes)
        try:
            await asyncio.wrap_future(
                _readers.submit(lambda: callbacks.receive(services, subscription, body.read(), signature))
            )
        except NotFoundError:
            raise HTTPException(410, ENDED) from None
    return Response(status_code=202)


async def _spool(request: Request, body: IO[bytes], limit: int) -> None:
    too_large = HTTPException(413, f"the body is larger than the limit of {limit:,} bytes")
    if int(request.headers.get("Content-Length", 0)) > limit:
        raise too_large
    try:
        async for chunk in request.stream():
            if body.tell() + len(chunk) > limit:
                raise too_large
            body.write(chunk)
    except ClientDisconnect:
        raise HTTPException(400, "the body was cut off") from None
    body.seek(0)
