"""Feed URLs: cleaning what people paste, and what identifies a feed. Pure, and no error quotes a URL."""

import re
import uuid
from ipaddress import IPv6Address
from urllib.parse import quote

import idna

from podsync.errors import UsageError

MAX_URL_LENGTH = 4096

_GUID_NAMESPACE = uuid.UUID("ead4c236-bf58-58c6-a2c6-a6b28d128cb6")
_DEFAULT_PORTS = {"http": 80, "https": 443}
_APP_SCHEMES = "feed|itpc|pcast|podcast"
_QUOTE_PAIRS = {"<>", '""', "''", "“”", "‘’", "„“", "«»", "``", "()"}
_BLANKS = " \t\r\n\f\v\xa0\u2009\u200b\u200e\u200f\u202a\u202c\u202f\u2060\u3000\ufeff"

_ALREADY_CLEAN = re.compile(r"https?://[a-z0-9_-]++(?:\.[a-z0-9_-]++)*+(?:[/?][!$-;=?-~]*+)?")
# feed:https://host, podcast://https://host, and pcast://https//host, whose second colon a browser ate.
_WRAPPED = re.compile(rf"(?:{_APP_SCHEMES}):/*(https?)(?::/+|//)", re.IGNORECASE)
_SCHEME = re.compile(r"([a-z][a-z0-9+-]*):(?![0-9]+(?:[/?#]|$))(/*)", re.IGNORECASE)
_AUTHORITY = re.compile(r"([^/?#]*)([^#]*)")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*\]|[^:]*)(?::([0-9]{0,5}))?")
_HOST_NAME = re.compile(r"[a-z0-9_-]++(?:\.[a-z0-9_-]++)*+\.?")
_MACHINE = re.compile(r"localhost|[0-9]+(?:\.[0-9]+){3}|\[.*\]")
_DOMAIN = re.compile(r".*\.(?!(?:opml|txt|xml|csv|tsv|rss|json|list|xlsx?)$)[a-z][a-z0-9-]+\.?")
_PASSWORD_WITH_DELIMITERS = re.compile(r"[^/?#:\[]*:[^@]*@")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffd]")
_NEEDS_ESCAPE = re.compile(r'[^!-~]|["<>]')
_ORIGIN = re.compile(
    r"\s*([a-z][a-z0-9+.-]*)://(?:[^/?#\\]*@)?(\[[^\]/]*\]|[^/?#:\\]*)(?::0*([0-9]+))?", re.IGNORECASE
)


def clean_feed_url(text: str) -> str:
    """The HTTP(S) URL that a person meant. A valid path or query is never altered."""
    url = text if _ALREADY_CLEAN.fullmatch(text) else _rebuild(_unwrap(text))
    _check_length(url)
    return url


def url_key(url: str) -> str:
    """Equal for the spellings of one feed's URL: no scheme, and no slashes at the end of the path."""
    try:
        url = clean_feed_url(url)
    except UsageError:
        url = url.strip()
    address, mark, query = url.split("://", 1)[-1].partition("?")
    return address.rstrip("/") + mark + query


def host_of(url: str) -> str:
    """The host name in lower case, without port or brackets; "" if there is none."""
    match = _ORIGIN.match(url)
    return match[2].lower().strip("[]") if match else ""


def origin_of(url: str) -> str:
    """`scheme://host[:port]`, without a default port; "" if there is no scheme."""
    if not (match := _ORIGIN.match(url)):
        return ""
    return _origin(match[1].lower(), match[2].lower(), match[3])


def derive_guid(url: str) -> str:
    """The `podcast:guid` of a feed that declares none."""
    name = url.split("://", 1)[-1].rstrip("/")
    return str(uuid.uuid5(_GUID_NAMESPACE, name.encode(errors="replace")))


def _check_length(url: str) -> None:
    if len(url) > MAX_URL_LENGTH:
        raise UsageError(f"the URL is longer than {MAX_URL_LENGTH} characters")


def _unwrap(text: str) -> str:
    text = text.strip(_BLANKS)
    _check_length(text)
    while len(text) > 1 and text[0] + text[-1] in _QUOTE_PAIRS:
        text = text[1:-1].strip(_BLANKS)
    if not text:
        raise UsageError("the URL is empty")
    if _CONTROL.search(text):
        raise UsageError("not a URL: it holds a line break, a tab or an unreadable character")
    return text


def _rebuild(text: str) -> str:
    scheme, rest = _split_scheme(text)
    authority, target = _AUTHORITY.findall(rest)[0]
    host, port = _split_authority(authority, rest)
    target = _NEEDS_ESCAPE.sub(lambda match: quote(match[0]), target.rstrip(_BLANKS))
    return _origin(scheme or _guess_scheme(host, port), host, port) + target


def _origin(scheme: str, host: str, port: str | None) -> str:
    is_default = not port or port == str(_DEFAULT_PORTS.get(scheme))
    return f"{scheme}://{host}" if is_default else f"{scheme}://{host}:{port}"


def _split_scheme(text: str) -> tuple[str | None, str]:
    if match := _WRAPPED.match(text):
        return match[1].lower(), text[match.end() :]
    if not (match := _SCHEME.match(text)):
        return None, text.removeprefix("//")
    scheme, rest = match[1].lower(), text[match.end() :]
    if scheme in _DEFAULT_PORTS:
        return scheme, rest
    if scheme in _APP_SCHEMES.split("|"):
        return "http", rest  # these schemes stand for plain HTTP; a host that has TLS redirects
    if not match[2] and scheme != "mailto" and "@" in rest:
        raise _credentials_refusal()
    raise UsageError("only http and https URLs can be feeds")


def _split_authority(authority: str, rest: str) -> tuple[str, str | None]:
    match = _HOST_AND_PORT.fullmatch(authority)
    if "@" in authority or (not match and _PASSWORD_WITH_DELIMITERS.match(rest)):
        raise _credentials_refusal()
    if not match or (match[2] and not 0 < int(match[2]) < 65536):
        raise UsageError("not a URL: its port is not a number from 1 to 65535")
    return _ascii_host(match[1]), match[2] and match[2].lstrip("0")


def _ascii_host(host: str) -> str:
    try:
        if host.startswith("[") and host.endswith("]") and "%" not in host:
            return f"[{IPv6Address(host[1:-1])}]"
        name = host.lower() if host.isascii() else idna.encode(host, uts46=True).decode()
    except ValueError:
        name = ""
    if not _HOST_NAME.fullmatch(name):
        raise UsageError("not a URL: it has no valid host name")
    return name


def _guess_scheme(host: str, port: str | None) -> str:
    """As browsers do: HTTPS, except for a bare machine or an unusual port."""
    if port or _MACHINE.fullmatch(host):
        return "https" if port == "443" else "http"
    if not _DOMAIN.fullmatch(host):
        raise UsageError("not a URL: it starts with neither https:// nor a domain name")
    return "https"


def _credentials_refusal() -> UsageError:
    return UsageError(
        "the URL holds a user name or password; give it without them, "
        "and put them in the file that PODSYNC_CREDENTIALS_FILE names"
    )
