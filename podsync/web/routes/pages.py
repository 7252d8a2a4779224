"""The operator's pages. Their buttons call the admin routes."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from podsync import clock
from podsync.catalogue.explaining import explain
from podsync.catalogue.finding import PODCAST_FIELDS, episodes_of
from podsync.dispatch.due import interval_of, seconds_late
from podsync.web import overview, paging, tokens, views
from podsync.web.errors import documented
from podsync.web.rendering import render
from podsync.web.replies import AdminPodcast
from podsync.web.routes.common import PodcastId, json_reply, load_podcast, services_of

router = APIRouter(tags=["Admin"])

EPISODES_SHOWN = 10
Filter = Annotated[str, Query(max_length=5000)]


@router.get("/", include_in_schema=False)
@router.get("/admin", include_in_schema=False)
async def home() -> Response:
    return RedirectResponse("/admin/")


@router.get("/admin/", include_in_schema=False)
def dashboard(
    request: Request, window: Literal["15m", "1h", "6h", "24h", "7d", "30d"] | None = None
) -> Response:
    return _page(request, "dashboard.html", **overview.dashboard(services_of(request), window))


@router.get("/admin/podcasts", include_in_schema=False)
def podcast_list(
    request: Request, q: Filter = "", cause: Filter = "", host: Filter = "", failing: bool = False
) -> Response:
    found = overview.find_podcasts(services_of(request), q.strip(), cause, host, failing=failing)
    filters = {"q": q.strip(), "cause": cause, "host": host, "failing": failing}
    return _page(request, "podcasts.html", podcasts=found, most=overview.MOST_LISTED, **filters)


@router.get(
    "/admin/podcasts/{id}",
    response_model=AdminPodcast,
    responses={200: {"content": {"text/html": {}}}, **documented(401, 403, 404, 422, 503)},
)
def show_podcast(request: Request, id: PodcastId) -> Response:
    """The podcast's page, or with `Accept: application/json` its state. It refreshes nothing."""
    services = services_of(request)
    stored = load_podcast(services, id, PODCAST_FIELDS)
    podcast = views.admin_reply(stored, services.settings)
    if request.headers.get("accept", "").startswith("application/json"):
        return json_reply(podcast)
    return _page(
        request,
        "podcast.html",
        podcast=podcast,
        stored=stored,
        why=explain(stored),
        interval=interval_of(stored, services.settings),
        seconds_late=seconds_late(stored, clock.now(), services.settings),
        episodes=paging.episode_page(services, stored["_id"], None, EPISODES_SHOWN, include_gone=True)[0],
        episode_count=services.episodes.count_documents(episodes_of(stored["_id"])),
    )


@router.post("/admin/session", include_in_schema=False)
async def sign_in(request: Request) -> Response:
    """Trades the admin token for a cookie. A cookie cannot renew itself."""
    response, token = Response(status_code=204), services_of(request).settings.admin_token
    if token and "authorization" in request.headers:
        response.set_cookie(
            tokens.COOKIE,
            tokens.new_session(token),
            max_age=tokens.SESSION_SECONDS,
            path="/admin",
            secure=request.headers.get("origin", "").startswith("https:"),
            httponly=True,
            samesite="lax",  # a link in an alert must work
        )
    return response


@router.delete("/admin/session", include_in_schema=False)
async def sign_out() -> Response:
    response = Response(status_code=204)
    response.delete_cookie(tokens.COOKIE, path="/admin")
    return response


def _page(request: Request, template: str, **context: object) -> Response:
    return render(template, signed_in=tokens.COOKIE in request.cookies, **context)
