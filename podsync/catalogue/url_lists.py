"""Lists of feed URLs as people type them or save them from a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from podsync.errors import UsageError
from podsync.urls import clean_feed_url

type Found = tuple[int, str | UsageError, str | None]  # line, address, title
type _Row = tuple[int, list[str]]

_DELIMITERS = "\t;,|"
_COMMENT = re.compile(
    r"""\s*"?(?:#(?![0-9])|```|//\s|;\s*[a-z]+ [^/]*$|sep=.$)|[\s,;|"=\x1a-]*$""", re.IGNORECASE
)
_TRAILING_COMMENT = re.compile(r"\s(?:#(?![0-9])|//\s).*")
_BULLET = re.compile(r"^(?:[-*•]|[0-9]+[.)])\s+")
_ADDRESS = re.compile(r"""(?<![a-z])(?:[a-z]{1,10}://|feed:http)\S*""", re.IGNORECASE)
# The end of a URL whose commas or semicolons are its own: in the query, or before more of a path.
_URL_WITH_MARKS = re.compile(
    r"""://[^\s",;?]*+(?:\?|[,;](?!http)[^\s"/=]{0,99}(?:[/=]|\.xml|\.rss))[^\s"]*"""
)
# In a list of bare URLs, a line may still have a title before its URL, or after it if it reads like one.
_TITLE_FIRST = re.compile(r"^([^/]*)[,;](?=[a-z]+://)", re.IGNORECASE)
_TITLE_LAST = re.compile(r"^([^?\s]*)[,;](?=[A-Z][a-z]+$|[^\s/=,;.]+ [^/=]*$)")
_MARKDOWN_LINK = re.compile(r"\[([^\]]*)\]\((\S+)\)")
_FILE_NAME_WITH_SPACES = re.compile(r"[a-z]+://(?:(?!://).)*\.(?:xml|rss)", re.IGNORECASE)
_HEADING = re.compile(r".*:|(?:\w+ ){0,4}(?:podcasts|feeds|subscriptions|urls)\b[^/]*", re.IGNORECASE)
_FEED_COLUMN = re.compile(r"(?:podcast)?(?:rss|feed|rssfeed|xml)(?:url|uri|link|address)?s?")
_URL_COLUMN = re.compile(r"(?:podcast)?(?:url|uri|link|address)s?")
_TITLE_COLUMN = re.compile(r"(?:podcast|show|feed)?(?:title|name)|podcast|show")
_HEADER_SEARCH = 20  # lines


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str | None
    url_column: int
    title_column: int | None


def read_url_list(text: str) -> Iterator[Found]:
    lines = [line.rstrip("\n").lstrip("\ufeff") for line in io.StringIO(text, newline=None)]
    header = _find_header(lines)
    start = header.line if header else _after_headings(lines)
    lines = ["" if index < start or _COMMENT.match(line) else line for index, line in enumerate(lines)]
    if delimiter := (header and header.delimiter) or _common_delimiter(lines):
        for number, cells in _rows(lines, delimiter):
            yield from _read_row(number, [cell.strip().replace("\n", " ") for cell in cells], header)
    else:
        for number, line in enumerate(lines, 1):
            yield from _read_line(number, line)


def _is_address(text: str) -> bool:
    try:
        return bool(_ADDRESS.search(text) or clean_feed_url(text))
    except UsageError:
        return False


def _find_header(lines: list[str]) -> _Header | None:
    for number, line in enumerate(lines[:_HEADER_SEARCH], 1):
        if _COMMENT.match(line):
            continue
        if _is_address(line):
            return None
        delimiter = next((mark for mark in _DELIMITERS if mark in line), None)
        if header := _as_header(number, line, delimiter):
            return header
    return None


def _as_header(number: int, line: str, delimiter: str | None) -> _Header | None:
    names = [
        re.sub(r"[\W_]", "", cell.lower()) for cell in (_cells(line, delimiter) if delimiter else [line])
    ]
    feed, url, title = (
        [index for index, name in enumerate(names) if pattern.fullmatch(name)]
        for pattern in (_FEED_COLUMN, _URL_COLUMN, _TITLE_COLUMN)
    )
    return _Header(number, delimiter, (feed + url)[0], title[0] if title else None) if feed or url else None


def _after_headings(lines: list[str]) -> int:
    """Skips a first line such as "My podcasts"."""
    index, line = next((pair for pair in enumerate(lines) if not _COMMENT.match(pair[1])), (0, ""))
    return index + 1 if _HEADING.fullmatch(line.strip()) and not _is_address(line) else 0


def _common_delimiter(lines: list[str]) -> str | None:
    """A URL may hold a comma, so one counts only if most lines have it, and some line outside its URL."""
    filled = [_TRAILING_COMMENT.sub("", line).strip(" ,;") for line in lines if line and line[0] != "["]
    for mark in _DELIMITERS:
        marked = [line for line in filled if mark in line]
        if 2 * len(marked) >= len(filled) and any(
            "." in line and mark in _URL_WITH_MARKS.sub("", line) for line in marked
        ):
            return mark
    return None


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return line.split(delimiter)


def _rows(lines: list[str], delimiter: str) -> list[_Row]:
    """A quoted cell may span lines, but a stray quote must not swallow the lines after it."""
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    try:
        return [(reader.line_num, cells) for cells in reader]
    except csv.Error:
        return [(number, _cells(line, delimiter)) for number, line in enumerate(lines, 1)]


def _read_row(number: int, cells: list[str], header: _Header | None) -> Iterator[Found]:
    if len(filled := [cell for cell in cells if cell]) < 2:
        yield from _read_line(number, "".join(filled))
    elif header and header.delimiter:
        by_column: dict[int | None, str] = dict(enumerate(cells))
        yield number, by_column.get(header.url_column, ""), by_column.get(header.title_column) or None
    else:
        yield _read_unnamed_columns(number, filled)


def _read_unnamed_columns(number: int, cells: list[str]) -> Found:
    addresses = [cell for cell in cells if _ADDRESS.search(cell)] or list(filter(_is_address, cells))
    if len(set(addresses)) > 1:
        return (
            number,
            UsageError("several columns hold a URL; add a header row that names one feed_url"),
            None,
        )
    titles = (
        cell for cell in cells if cell not in addresses and not cell.isdecimal() and not _COMMENT.match(cell)
    )
    return number, (addresses or cells)[0], next(titles, None)


def _read_line(number: int, line: str) -> Iterator[Found]:
    if not (line := _BULLET.sub("", _TRAILING_COMMENT.sub("", line).strip()).rstrip(",;")):
        return
    if link := _MARKDOWN_LINK.fullmatch(line):
        yield number, link[2], link[1] or None
        return
    words = _TITLE_LAST.sub(r"\1 ", _TITLE_FIRST.sub(r"\1 ", line)).split()
    addresses = [word for word in words if _ADDRESS.search(word)]
    if not addresses or _FILE_NAME_WITH_SPACES.fullmatch(line.strip("\"'<>")):
        yield number, line, None
        return
    title = " ".join(word for word in words if not _ADDRESS.search(word)).strip(" -–—:|,;\"'<>")
    for address in addresses:
        yield number, address.rstrip(",;"), title or None
