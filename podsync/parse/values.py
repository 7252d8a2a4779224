"""Typed values from the spellings that feeds use. Each function gives None for what it cannot read."""

import re
from urllib.parse import urljoin

from podsync.parse.limits import MAX_URL
from podsync.units import DAY

_MAX_DURATION = 366 * DAY
_FLAGS = dict.fromkeys(["yes", "true", "1", "y", "on", "explicit"], True) | dict.fromkeys(
    ["no", "false", "0", "n", "off", "clean"], False
)

_AMOUNT = r"[0-9]{1,15}(?:[.,][0-9]{1,20})?"
_DECIMAL = re.compile(rf"[+-]?{_AMOUNT}")
_CLOCK = re.compile(rf"(?:(?:([0-9]{{0,9}}) ?: ?)?([0-9]{{0,9}}) ?: ?)?({_AMOUNT})")
_USUAL_CLOCK = re.compile(r"(?:([0-9][0-9]?):)?([0-9][0-9]?):([0-9][0-9])")
_UNITS = re.compile(
    rf"(?:p(?:0d)?t)?(?:({_AMOUNT}) ?(?:h|hrs?|hours?|std)[., ]*(?:and )?)?"
    rf"(?:({_AMOUNT}) ?(?:m|mn|mins?|minut[a-z]*|')[., ]*(?:and )?)?"
    rf"(?:({_AMOUNT}) ?(?:s|secs?|sek|seconds?|\")?\.?)?"
)
_CLOCK_WITH_UNIT = re.compile(r"([0-9]+:[0-9:]+) ?(?:m|mins?|minutes)\.?")
_DOTTED_CLOCK = re.compile(r"[0-9]{1,2}\.[0-9]{2}\.[0-9]{2}")
_GROUPED_DIGITS = re.compile(r"[0-9]{1,3}(?:[,. '_\xa0][0-9]{3}){1,4}")
_SIZE = re.compile(r"(.{1,40}?) ?(?:([kmg])(i?)b?|b|bytes?)?")

_WEB_SCHEME = re.compile(r"https?://", re.IGNORECASE)
_WEB_URL = re.compile(r"(https?://)(?:[^/?#\\]*@)?([^/?#\\\s@:][^/?#\\\s@]*(?:[/?#].*)?)", re.IGNORECASE)
_PLAIN_START = re.compile(r"https?://[a-zA-Z0-9][a-zA-Z0-9.:-]*+(?:[/?#]|\Z)")
_NOT_IN_URLS = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")


def clean_url(text: str | None, base_url: str = "") -> str | None:
    """An absolute HTTP(S) URL without a user name or password. A valid one is kept as written."""
    if not text or len(url := text.strip()) > MAX_URL:
        return None
    if _PLAIN_START.match(url) and url.isprintable():
        return url
    url = _absolute(_NOT_IN_URLS.sub("", url).strip(), base_url)
    match = _WEB_URL.fullmatch(url)
    return match[1].lower() + match[2] if match and len(url) <= MAX_URL else None


def _absolute(url: str, base_url: str) -> str:
    if _WEB_SCHEME.match(url):
        return url
    if url[:4].lower() == "www.":
        return f"http://{url}"
    # These would resolve to the feed's own URL, with any token that it holds.
    if url.partition("#")[0] in ("", "?", "//") or url.lower().startswith(("http:", "https:")):
        return ""
    try:
        return urljoin(base_url, url)
    except ValueError:
        return ""


def parse_flag(text: str) -> bool | None:
    return _FLAGS.get(text.lower())


def parse_number(text: str) -> int | float | None:
    """An int where the number is whole."""
    if len(text) < 16 and text.isdecimal():
        return int(text)
    if not _DECIMAL.fullmatch(text):
        return None
    number = _float(text)
    return int(number) if number.is_integer() else number


def parse_integer(text: str) -> int | None:
    number = parse_number(text)
    return number if isinstance(number, int) else None


def parse_seconds(text: str) -> float | None:
    """`1:02:03.5`, `103:12`, `3723`, `1h 2m`, `45 min` or `PT1H2M`."""
    if not (match := _CLOCK.fullmatch(text) or _spelled_out(text)):
        return None
    hours, minutes, seconds = match.groups()
    total = _float(hours) * 3600 + _float(minutes) * 60 + _float(seconds)
    return total if total <= _MAX_DURATION else None


def _spelled_out(text: str) -> re.Match[str] | None:
    text = " ".join(text.lower().split())
    if _DOTTED_CLOCK.fullmatch(text):
        return _CLOCK.fullmatch(text.replace(".", ":"))
    if clock := _CLOCK_WITH_UNIT.fullmatch(text):
        return _CLOCK.fullmatch(clock[1])
    match = _UNITS.fullmatch(text)
    # In "1h30", the bare number is not seconds.
    if match and match[1] and not match[2] and text[-1].isdigit():
        return _UNITS.fullmatch(text + "m")
    return match if match and match.lastindex else None


def parse_duration(text: str) -> int | None:
    """Whole seconds."""
    if len(text) < 8 and text.isdecimal():
        return int(text)
    if match := _USUAL_CLOCK.fullmatch(text):
        hours, minutes, whole_seconds = match.groups("0")
        return int(hours) * 3600 + int(minutes) * 60 + int(whole_seconds)
    seconds = parse_seconds(text)
    return None if seconds is None else round(seconds)


def parse_length(text: str) -> int | None:
    """Bytes, from `12345678`, `12,345,678` or `12.3 MB`. A negative length is 0, which means unknown."""
    if len(text) < 16 and text.isdecimal():
        return int(text)
    if not (match := _SIZE.fullmatch(text.lower())):
        return None
    amount, prefix, binary = match.groups()
    if not prefix and _GROUPED_DIGITS.fullmatch(amount):
        amount = re.sub("[^0-9]", "", amount)
    if (number := parse_number(amount)) is None:
        return None
    size: int = round(number * (1024 if binary else 1000) ** " kmg".index(prefix or " "))
    return max(size, 0) if size < 2**63 else None


def _float(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else 0.0
