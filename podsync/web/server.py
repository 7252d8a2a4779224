"""Listening, and stopping cleanly."""

import logging
import re
import signal
import socket
from ipaddress import ip_address

import uvicorn

from podsync.errors import PodsyncError, UsageError
from podsync.services import Services
from podsync.settings import Settings
from podsync.web.app import create_app
from podsync.web.tokens import has_tokens

log = logging.getLogger(__name__)

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000
GRACE_SECONDS = 15
# Longer than a load balancer's usual minute, so that it never sends on a connection that we are closing.
KEEP_ALIVE_SECONDS = 75
_ADDRESS = re.compile(r"(?:http://)?(?:([0-9]{1,5})|(\[[^\]]+\]|[^:/\[\]\s]*)(?::([0-9]{1,5}))?)/?")


def parse_address(text: str) -> tuple[str, int]:
    match = _ADDRESS.fullmatch(text.strip())
    if not match or (port := int(match[1] or match[3] or DEFAULT_PORT)) > 65535:
        raise UsageError("give the address as HOST:PORT, such as 127.0.0.1:8000 or [::1]:8000")
    return (match[2] or DEFAULT_HOST).strip("[]"), port


def permitted_address(text: str, settings: Settings) -> tuple[str, int]:
    """An IP address and a port."""
    host, port = parse_address(text)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except OSError, UnicodeError:
        raise UsageError(f"cannot listen on {host}: there is no such host") from None
    address = str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])
    if not (ip_address(address).is_loopback or has_tokens(settings)):
        raise UsageError(f"{host} is open to other machines: set PODSYNC_API_TOKEN and PODSYNC_ADMIN_TOKEN")
    return address, port


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
    except OSError as error:
        raise PodsyncError(f"cannot listen on port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def new_server(services: Services) -> uvicorn.Server:
    config = uvicorn.Config(
        create_app(services),
        loop="uvloop",
        http="h11",  # it bounds the request line and headers
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def serve(services: Services, host: str, port: int) -> None:
    server = new_server(services)
    # uvicorn raises the signal again once it has stopped, which would skip our own clean-up.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    with listen(host, port) as listener:
        address = f"{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("listening on http://%s", address)
        server.run([listener])
