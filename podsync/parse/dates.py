"""Dates as feeds spell them. No part is ever filled in from the clock, and an ambiguous date is not read."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

_MONTH_NAMES = [  # English, German, French, Spanish, Italian, Portuguese, Dutch and the Nordic languages
    "january januar janner janvier enero gennaio janeiro januari",
    "february februar fevrier febrero febbraio fevereiro februari",
    "march marz maerz mrz mars marzo marco maart mrt marts",
    "april avril abril aprile",
    "may mai mayo maggio maio mei maj",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dicembre dezembro desember",
]
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # June or July
}
_ZONE_NAMES = {  # hours east of UTC; an abbreviation with several meanings has its commonest in feeds
    -10: "hst",
    -9: "akst",
    -8: "pst akdt",
    -7: "mst pdt",
    -6: "cst mdt",
    -5: "est cdt cot pet",
    -4: "edt ast clt",
    -3.5: "nst",
    -3: "adt art brt clst",
    -2.5: "ndt",
    -2: "brst",
    0: "z ut utc gmt wet",
    1: "bst cet met mez wat west",
    2: "cest cedt mest mesz eet sast cat",
    3: "eest msk eat idt trt",
    5: "pkt",
    5.5: "ist",
    7: "ict wib",
    8: "awst hkt sgt pht myt",
    9: "jst kst",
    9.5: "acst",
    10: "aest",
    10.5: "acdt",
    11: "aedt",
    12: "nzst",
    13: "nzdt",
}
_ZONES = {name: hours for hours, names in _ZONE_NAMES.items() for name in names.split()}

_REGIONS = {"et": "new_york", "ct": "chicago", "mt": "denver", "pt": "los_angeles"}

_ISO_MONTHS = {names[:3].title(): f"{month:02}" for month, names in enumerate(_MONTH_NAMES, 1)}
_ISO_ZONES = {name.upper(): f"{int(hours):+03}{round(hours % 1 * 60):02}" for name, hours in _ZONES.items()}
_RFC_2822 = re.compile(
    rf"[A-Za-z]{{3}}, ([0-9]{{2}}) ({'|'.join(_ISO_MONTHS)}) (20[0-9]{{2}}) "
    r"((?:[01][0-9]|2[0-3]):[0-9]{2}:[0-5][0-9]) "
    rf"([+-](?:0[0-9]|1[0-4])[0-5][0-9]|GMT|{'|'.join(_ISO_ZONES)})"
)
_COMPACT = re.compile(r"^(\d{4})(\d\d)(\d\d)(?:t?(\d\d)(\d\d)(\d\d))?(?=z?$|[+-])")
_TIME = re.compile(
    r"(?<![\d:])(?P<hour>\d{1,3})[:h](?P<minute>\d\d?)(?::(?P<second>\d\d?)(?:[.,](?P<fraction>\d+))?)?"
    r"(?![\d:])(?: ?(?P<half>[ap])\.?m\b\.?)?(?: uhr)?,?"
    r"(?: ?(?P<zone>(?:[a-z]+ ){1,4}time\b|[a-z][a-z_/]*))?"
    r"(?: ?(?P<sign>[+-]| (?=0\d{3}\b)) ?(?P<hours>\d\d??):?(?P<minutes>[0-5]\d)?(?:(?<=0000)0)?\b)?"
)
_COMMENT = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_NUMBER = re.compile(r"[0-9]+")
_WORD = re.compile(r"[a-z]+")


def parse_date(text: str) -> datetime | None:
    """UTC, in whole milliseconds. A time without a zone is taken as UTC."""
    try:
        if match := _RFC_2822.fullmatch(text):
            day, month, year, time, zone = match.groups()
            offset = _ISO_ZONES.get(zone, zone)
            return datetime.fromisoformat(f"{year}-{_ISO_MONTHS[month]}-{day}T{time}{offset}").astimezone(UTC)
        return _parse_loosely(_simplify(text)) if len(text) <= 100 else None
    except ValueError, OverflowError:
        return None


def _simplify(text: str) -> str:
    """Lower case ASCII, without accents, comments and surplus spaces."""
    letters = unicodedata.normalize("NFKD", text.lower().replace("−", "-"))
    text = re.sub("[^ -~]", " ", re.sub("[\u0300-\u036f]", "", letters))
    text = " ".join(_COMMENT.sub(" ", text).split())
    return _COMPACT.sub(lambda match: "{}-{}-{} {}:{}:{}".format(*match.groups("00")), text)


def _parse_loosely(text: str) -> datetime:
    if text.isdecimal() and len(text) in (10, 13):  # Unix seconds or milliseconds
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(text.ljust(13, "0")))
    time = _TIME.search(text)
    year, month, day = _day(f"{text[: time.start()]} {text[time.end() :]}" if time else text)
    if not 1900 <= year <= 9000:
        raise ValueError("a placeholder year")
    midnight = datetime(year, month, day, tzinfo=_zone(time) if time else UTC)
    return (midnight + _time_of_day(time)).astimezone(UTC) if time else midnight


def _day(text: str) -> tuple[int, int, int]:
    numbers = _NUMBER.findall(text)
    months = [_MONTHS[word] for word in _WORD.findall(text) if word in _MONTHS]
    if months and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        # The last such word, since "mar" is also Tuesday.
        return _full_year(year), months[-1], int(day)
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return first, second, third
    if len(numbers[2]) == 4 and (first > 12 or first == second or f"{numbers[0]}.{numbers[1]}." in text):
        return third, second, first
    if len(numbers[2]) == 4 and second > 12:
        return third, first, second
    raise ValueError("day and month could be either way round")


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if len(digits) != 2 else year + (2000 if year < 70 else 1900)


def _time_of_day(time: re.Match[str]) -> timedelta:
    hour, minute, second = (int(time[part] or 0) for part in ("hour", "minute", "second"))
    if time["half"] and hour <= 12:
        hour = hour % 12 + (12 if time["half"] == "p" else 0)
    if (hour, minute, second) > (24, 0, 0) or minute > 59 or second > 60:
        raise ValueError("no such time")
    milliseconds = int((time["fraction"] or "")[:3].ljust(3, "0"))
    return timedelta(hours=hour, minutes=minute, seconds=second, milliseconds=milliseconds)


def _zone(time: re.Match[str]) -> tzinfo:
    if time["sign"] and int(time["hours"]) <= 14:
        offset = timedelta(hours=int(time["hours"]), minutes=int(time["minutes"] or 0))
        return timezone(-offset if time["sign"] == "-" else offset)
    name = time["zone"] or "utc"
    if " " in name:  # "eastern daylight time"
        name = "".join(word[0] for word in name.split())
    if name in _ZONES and not time["sign"]:
        return timezone(timedelta(hours=_ZONES[name]))
    if region := _region_names().get(f"america/{_REGIONS[name]}" if name in _REGIONS else name):
        return ZoneInfo(region)
    raise ValueError("no such zone")


@cache
def _region_names() -> dict[str, str]:
    return {name.lower(): name for name in available_timezones() if "/" in name}
