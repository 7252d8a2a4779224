"""Tokens, origins, size limits and the shape of errors."""

import re
import socket
from contextlib import suppress

import pytest
import requests
from bson import ObjectId

from podsync.web import guard, origins, tokens
from podsync.web.routes import admin, events, pages, podcasts
from tests.web.serving import ADMIN_TOKEN, API_TOKEN, TOKENS, bearer, error_of

ROUTES = [
    (method, re.sub(r"\{.*?\}", str(ObjectId()), route.path))
    for module in (podcasts, events, admin, pages)
    for route in module.router.routes
    for method in route.methods
    if route.path != "/"
]
JSON = {"Content-Type": "application/json"}


def statuses(api, headers, *, of_admin):
    chosen = [(method, path) for method, path in ROUTES if path.startswith("/admin") == of_admin]
    assert len(chosen) >= 7
    found = {api.request(*route, headers=headers, allow_redirects=False).status_code for route in chosen}
    api.cookies.clear()
    return found


def test_every_route_refuses_a_missing_or_wrong_token(serve):
    api = serve(**TOKENS)
    wrong = [bearer("x"), bearer(""), bearer("é"), bearer(ADMIN_TOKEN[:-1]), bearer(API_TOKEN + "0")]
    wrong += [{"Authorization": ADMIN_TOKEN}, {"Cookie": f"{tokens.COOKIE}={ADMIN_TOKEN}"}]
    for headers in [{}, *wrong]:
        assert statuses(api, headers, of_admin=False) == statuses(api, headers, of_admin=True) == {401}
    assert error_of(api.post("/podcasts", data="{", headers=JSON)) == (401, "unauthorized")
    for path in ["//admin/status", "/static/%2e%2e/admin/status", "/websub/%2e%2e/events", "/%61dmin/status"]:
        assert api.get(path).status_code in (401, 404)
    for path in ["/healthz", "/readyz", "/metrics", "/docs", "/openapi.json", "/static/admin.css"]:
        assert api.get(path).status_code == 200


@pytest.mark.parametrize(
    ("settings", "given", "app_refusal", "admin_refusal"),
    [
        ({}, None, None, None),
        (TOKENS, API_TOKEN, None, 403),
        (TOKENS, ADMIN_TOKEN, None, None),
        ({"api_token": API_TOKEN}, None, 401, 403),
        ({"api_token": API_TOKEN}, API_TOKEN, None, 403),
        ({"admin_token": ADMIN_TOKEN}, None, 401, 401),
        ({"admin_token": ADMIN_TOKEN}, ADMIN_TOKEN, None, None),
    ],
)
def test_what_each_token_opens(serve, settings, given, app_refusal, admin_refusal):
    api = serve(**settings)
    for of_admin, refusal in [(False, app_refusal), (True, admin_refusal)]:
        found = statuses(api, bearer(given) if given else {}, of_admin=of_admin)
        assert found == {refusal} if refusal else found <= {200, 202, 204, 307, 404, 422}


def test_a_session_opens_only_admin_and_ends(serve, monkeypatch):
    api = serve(**TOKENS)
    cookie = api.post("/admin/session", headers=bearer(ADMIN_TOKEN)).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and ADMIN_TOKEN not in cookie
    assert api.get("/admin/status").ok
    assert "Set-Cookie" not in api.post("/admin/session").headers

    def status(path, session):
        return api.get(path, headers={"Cookie": f"{tokens.COOKIE}={session}"}).status_code

    session = tokens.new_session(ADMIN_TOKEN)
    assert (status("/admin/status", session), status("/events", session)) == (200, 401)
    assert status("/admin/status", f"9{session}") == status("/admin/status", tokens.new_session("old")) == 401
    monkeypatch.setattr(tokens, "SESSION_SECONDS", -1)
    assert status("/admin/status", tokens.new_session(ADMIN_TOKEN)) == 401


@pytest.mark.parametrize("settings", [{}, TOKENS])
def test_no_route_serves_another_web_page(serve, settings):
    api = serve(**settings)
    for foreign in [{"Origin": "http://127.0.0.1:1"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}]:
        headers = foreign | bearer(ADMIN_TOKEN)
        assert statuses(api, headers, of_admin=False) == statuses(api, headers, of_admin=True) == {403}
    assert api.post("/admin/sync", headers={"Origin": api.url} | bearer(ADMIN_TOKEN)).status_code == 202


def test_without_tokens_only_a_direct_request_to_localhost_is_served(api):
    for headers in [{"Host": f"rebound.example:{api.port}"}, {"X-Forwarded-For": "192.0.2.1"}]:
        assert statuses(api, headers, of_admin=False) == statuses(api, headers, of_admin=True) == {403}
        hub = headers | {"Origin": "https://hub.example"}
        assert error_of(api.post("/websub/abc", data=b"x" * 100_000, headers=hub)) == (410, "gone")


def test_with_tokens_any_name_and_proxy_will_do(serve):
    headers = {"Host": "podsync.default.svc", "X-Forwarded-For": "192.0.2.1"} | bearer(API_TOKEN)
    assert serve(**TOKENS).get("/podcasts", headers=headers).ok


def test_the_schema_names_the_token_of_each_route(api):
    for path, methods in api.read("/openapi.json")["paths"].items():
        needed = (
            [] if path in guard.OPEN_PATHS else [{"admin_token" if "/admin" in path else "api_token": []}]
        )
        assert all(operation["security"] == needed for operation in methods.values())


def test_which_names_are_local():
    local = ["localhost", "LOCALHOST.:80", "app.localhost:1", "127.0.0.2:8000", "[::1]:8000"]
    others = ["", "localhost.example", "127.0.0.1.example", "notlocalhost", "0.0.0.0:8000"]
    assert [name for name in local + others if origins.is_direct_and_local({"host": name})] == local


def test_every_error_has_one_shape(api, monkeypatch):
    assert error_of(api.get("/nowhere")) == error_of(api.get("/static/x")) == (404, "not_found")
    assert error_of(api.get("/admin/podcasts/x")) == error_of(api.get("/podcasts/%00")) == (404, "not_found")
    assert error_of(api.put("/podcasts")) == (405, "method_not_allowed")
    assert error_of(api.get("/podcasts?limit=501")) == (422, "invalid_request")
    for body in [b"", b"{", b"[]", b"\xff\xfe\xfd", b"[" * 60_000, b"1" * 60_000]:
        assert error_of(api.post("/podcasts", data=body, headers=JSON))[1] == "invalid_request"
    as_form = api.post("/podcasts", data='{"feed_url": "https://feeds.example/a"}')
    assert error_of(as_form)[0] == 422 and "Content-Type: application/json" in as_form.text

    monkeypatch.setattr(events, "read_events", lambda *_: {}["s3cret"])
    crashed = api.get("/events")
    assert error_of(crashed) == (500, "internal_error") and "s3cret" not in crashed.text
    assert "default-src 'none'" in crashed.headers["Content-Security-Policy"]


def test_a_large_request_is_refused(system, api):
    body = b'{"feed_url": "https://feeds.example/a"}'.ljust(guard.MAX_BODY_BYTES)
    for too_much in [body + b" ", iter([body, b" "])]:
        assert error_of(api.post("/podcasts", data=too_much, headers=JSON)) == (413, "too_large")
    assert not system.services.podcasts.find_one()
    assert api.post("/podcasts", data=iter([body]), headers=JSON).status_code == 201

    with suppress(requests.ConnectionError):
        assert api.get("/healthz", headers={"X-Long": "x" * 2**20}).status_code in (400, 431)
    with socket.create_connection(("127.0.0.1", api.port), timeout=30) as connection:
        connection.sendall(b"POST /podcasts HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n")
        assert connection.recv(100).startswith(b"HTTP/1.1 413")
