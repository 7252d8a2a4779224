"""What an HTTP answer means, and when to try again. Pure."""

from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from urllib.parse import quote, urljoin, urlsplit

from podsync.errors import FeedError
from podsync.units import DAY

REDIRECTS = {301, 302, 303, 307, 308}
PERMANENT_REDIRECTS = {301, 308}
LONGEST_RETRY_AFTER = DAY
LONGEST_VALIDATOR = 1024
CLOCK_SKEW_SECONDS = 60
TRANSIENT = {"timeout", "connection_failed", "rate_limited", "server_error"}
_PRINTABLE = "".join(map(chr, range(0x21, 0x7F)))


def status_error(status: int, headers: Mapping[str, str], now: datetime) -> FeedError:
    code, meaning = "http_error", ""
    if status in (401, 403):
        code = "unauthorized"
        meaning = (
            ": access is refused; a private feed's login goes in the file that PODSYNC_CREDENTIALS_FILE names"
        )
    elif status in (404, 410):
        code, meaning = "not_found", ": nothing is at this URL"
    elif status == 408:
        code = "timeout"
    elif status == 429:
        code, meaning = "rate_limited", ": too many requests"
    elif status >= 500:
        code = "server_error"
    wait = retry_after(headers.get("Retry-After"), now) if code in TRANSIENT else None
    meaning += f"; it asks for a wait of {wait:,.0f} seconds" if wait else ""
    return FeedError(code, f"the host answered HTTP {status}{meaning}", status=status, retry_after=wait)


def too_large(limit: int, status: int | None = None) -> FeedError:
    return FeedError("too_large", f"the body is larger than the limit of {limit:,} bytes", status=status)


def retry_after(value: str | None, now: datetime) -> float | None:
    value = (value or "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        seconds = float(value)
    elif date := http_date(value):
        seconds = (date - now).total_seconds()
    else:
        return None
    return min(seconds, LONGEST_RETRY_AFTER) if seconds > 0 else None


def http_date(value: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(value)
    except ValueError, OverflowError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)


def retry_wait(error: FeedError, attempt: int, base: float, chance: float) -> float | None:
    """The wait after a failed attempt (the first is 1), or None if another would be no use."""
    if error.code not in TRANSIENT:
        return None
    return error.retry_after or base * 2.0 ** (attempt - 1) * (0.75 + chance / 2)


def redirect_target(url: str, location: str | None) -> str:
    if not location:
        raise FeedError("http_error", "the host redirected without saying where")
    try:
        # Headers arrive as Latin-1, whatever bytes the host really sent.
        target = urlsplit(urljoin(url, quote(location.strip(), safe=_PRINTABLE, encoding="latin-1")))
    except ValueError:
        raise FeedError("http_error", "the host redirected to something that is not a URL") from None
    return target._replace(netloc=target.netloc.rpartition("@")[2], fragment="").geturl()


def validators(headers: Mapping[str, str], now: datetime) -> tuple[str | None, str | None]:
    """The ETag and Last-Modified that are worth keeping."""
    etag, modified = (_sendable(headers.get(name)) for name in ("ETag", "Last-Modified"))
    return etag, None if _is_ahead(modified, now, CLOCK_SKEW_SECONDS) else modified


def conditional_headers(etag: str | None, last_modified: str | None, now: datetime) -> dict[str, str]:
    headers = {"If-None-Match": etag} if etag else {}
    # Against a future date a host answers 304 whatever it publishes.
    if last_modified and not _is_ahead(last_modified, now, 0):
        headers["If-Modified-Since"] = last_modified
    return headers


def _sendable(value: str | None) -> str | None:
    return value if value and len(value) <= LONGEST_VALIDATOR and min(value) >= " " else None


def _is_ahead(value: str | None, now: datetime, seconds: float) -> bool:
    date = http_date(value) if value else None
    return date is not None and (date - now).total_seconds() > seconds
