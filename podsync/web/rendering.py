"""HTML pages. Everything that a template prints is escaped."""

from datetime import datetime
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from podsync import __version__, clock
from podsync.dispatch.due import is_active
from podsync.monitoring.problems import percent
from podsync.units import DAY, HOUR, MINUTE, YEAR

_UNITS = [(YEAR, "y"), (DAY, "d"), (HOUR, "h"), (MINUTE, "min")]


def duration(seconds: float) -> str:
    for size, unit in _UNITS:
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{round(seconds, 1 if seconds < 10 else 0):g} s"


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{round(value, 2 if value < 1 else 1):g}"


def moment(value: object) -> str:
    """How long ago, or from now; the exact time shows on hover."""
    if not isinstance(value, datetime):
        return "–"
    seconds = (value - clock.now()).total_seconds()
    span = duration(round(abs(seconds)))
    words = "now" if abs(seconds) < 1 else f"in {span}" if seconds > 0 else f"{span} ago"
    element = Markup('<time datetime="{}" title="{:%Y-%m-%d %H:%M:%S} UTC">{}</time>')
    return element.format(value.isoformat(), value, words)


def with_code(text: str) -> Markup:
    """Text between backticks becomes code."""
    parts = enumerate(text.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(part) if n % 2 else part for n, part in parts)


_templates = Environment(
    loader=PackageLoader("podsync.web"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {each.__name__: each for each in (duration, percent, number, moment, with_code)}
_templates.tests |= {"active": is_active, "future": lambda at: isinstance(at, datetime) and at > clock.now()}
_templates.globals["version"] = __version__


def render(template: str, **context: Any) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(template).render(context))


def is_admin_path(path: str) -> bool:
    return path == "/admin" or path.startswith("/admin/")


def wants_page(request: Request) -> bool:
    return is_admin_path(request.scope["path"]) and "text/html" in request.headers.get("accept", "")
