"""Flower's application, with our page, metrics, defaults and door."""

from base64 import b64encode
from functools import partial
from typing import Any

import click
from flower import command
from flower.app import Flower, rewrite_handler
from prometheus_client import REGISTRY
from tornado.httputil import HTTPMessageDelegate, HTTPServerRequest
from tornado.options import options
from tornado.web import RequestHandler

from podsync.ids import new_token
from podsync.logs import configure_logging
from podsync.monitoring.flower.access import has_token, is_from_another_site, is_loopback
from podsync.monitoring.flower.queues import QueueCollector, QueuesView
from podsync.services import Services
from podsync.settings import Settings, variable

# Flower's own flags and FLOWER_* variables win over these.
DEFAULTS = {"address": "127.0.0.1", "read_only": True, "enable_events": False, "purge_offline_workers": 3600}


def extend_flower(settings: Settings) -> None:
    """Must run before Flower's command does."""
    for name, value in DEFAULTS.items():
        setattr(options, name, value)
    command.Flower = partial(PodsyncFlower, settings)


class Refusal(RequestHandler):
    def initialize(self, status: int, reason: str) -> None:
        self._refusal = status, reason

    def check_xsrf_cookie(self) -> None:
        pass

    def prepare(self) -> None:
        status, reason = self._refusal
        self.set_status(status)
        if status == 401:
            self.set_header("WWW-Authenticate", 'Basic realm="podsync", charset="UTF-8"')
        self.finish(reason)


class PodsyncFlower(Flower):
    def __init__(self, settings: Settings, /, **arguments: Any) -> None:
        has_own_login = bool(options.auth or options.basic_auth)
        self._token = None if has_own_login else settings.admin_token
        self._has_login = has_own_login or bool(self._token)
        self._refuse_open_address()
        configure_logging(settings)
        super().__init__(**arguments)
        self.services = Services(settings)
        self._add_queues()
        if self._token:
            # Flower opens its API only to a login of its own, so whoever has the token is handed one.
            options.basic_auth = [f"admin:{new_token()}"]

    def start_http_server(self) -> Any:
        try:
            return super().start_http_server()
        except OSError as error:
            click.echo(f"Error: cannot listen on port {options.port}: {error.strerror}", err=True)
            raise SystemExit(1) from None

    def _refuse_open_address(self) -> None:
        if not self._has_login and (options.unix_socket or not is_loopback(options.address)):
            advice = f"set {variable('admin_token')}, which becomes its password"
            click.echo(f"Error: to serve Flower on any address but loopback, {advice}", err=True)
            raise SystemExit(2)

    def _add_queues(self) -> None:
        page = (r"/(?:broker|queues)", QueuesView)
        self.add_handlers(".*", [rewrite_handler(page, options.url_prefix) if options.url_prefix else page])
        REGISTRY.register(QueueCollector(self.services))

    def find_handler(self, request: HTTPServerRequest, **arguments: Any) -> HTTPMessageDelegate:
        if refusal := self._refusal(request):
            return self.get_handler_delegate(request, Refusal, refusal)  # type: ignore[no-any-return]
        if self._token:
            request.headers["Authorization"] = f"Basic {b64encode(options.basic_auth[0].encode()).decode()}"
        return super().find_handler(request, **arguments)  # type: ignore[no-any-return]

    def _refusal(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        if request.path == f"/{(options.url_prefix or '').strip('/')}".rstrip("/") + "/healthcheck":
            return None
        if is_from_another_site(request.method or "", request.headers):
            return {"status": 403, "reason": "Another site cannot use Flower."}
        if not self._has_login and not is_loopback(request.host_name):
            return {"status": 403, "reason": "Without a password, Flower answers only to a loopback name."}
        if self._token and not has_token(request.headers.get("Authorization", ""), self._token):
            return {"status": 401, "reason": "The password is the admin token."}
        return None
