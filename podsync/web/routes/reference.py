"""`/docs`: the OpenAPI document as a page that needs no script and no network."""

from fastapi import APIRouter, Request, Response

from podsync.web.rendering import render

router = APIRouter(include_in_schema=False)


@router.get("/docs")
def reference(request: Request) -> Response:
    return render("reference.html", api=request.app.openapi())
