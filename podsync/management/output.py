"""What commands print. Feed text stays text: it cannot move the cursor, add a line or carry markup."""

import dataclasses
import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import chain, islice
from typing import Any

import click

# Column widths come from this many rows, so that later rows can be printed as they arrive.
MEASURED_ROWS = 200
GAP = "  "
NARROWEST_COLUMN = 24  # an id is never cut
# Control characters, line separators and the marks that reorder text.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]+")

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")


def print_json(value: Any) -> None:
    """An iterator is printed as one array, an item at a time."""
    if not isinstance(value, Iterator):
        print(_encode(value))
        return
    before = "["
    for item in value:
        sys.stdout.write(before + _encode(item))
        before = ",\n"
    print("[]" if before == "[" else "]")


def print_table(columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Cuts long cells to fit a terminal. Into a pipe or a file, every cell goes whole."""
    from rich.cells import cell_len, set_cell_size  # slow to import, and JSON needs none of it

    lines = chain([list(columns)], ([plain(cell) for cell in row] for row in rows))
    first = list(islice(lines, MEASURED_ROWS))
    widths = [max(map(cell_len, column)) for column in zip(*first, strict=True)]
    on_terminal = sys.stdout.isatty()
    if on_terminal:
        widths = _narrowed(widths, shutil.get_terminal_size().columns - len(GAP) * (len(widths) - 1))

    def fit(cell: str, width: int) -> str:
        spare = width - (len(cell) if cell.isascii() else cell_len(cell))
        if spare < 0 and on_terminal and cell_len(cell) > NARROWEST_COLUMN:
            return set_cell_size(cell, width - 1) + "…"
        return cell + " " * spare

    for number, cells in enumerate(chain(first, lines)):
        line = GAP.join(map(fit, cells, widths, strict=True)).rstrip()
        print(click.style(line, bold=True) if on_terminal and number == 0 else line)


def print_fields(fields: Mapping[str, Any]) -> None:
    width = max((len(plain(name)) for name in fields), default=0)
    for name, value in fields.items():
        print(f"{plain(name):{width}}{GAP}{plain(value)}")


def plain(value: Any) -> str:
    """Any value as one line that is safe to print."""
    match value:
        case str():
            return UNPRINTABLE.sub(" ", value)
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case datetime():
            return _in_utc(value).strftime("%Y-%m-%d %H:%M:%SZ")
        case list() | tuple():
            return ", ".join(map(plain, value)) or "-"
        case Mapping():
            return ", ".join(f"{plain(name)}: {plain(item)}" for name, item in value.items()) or "-"
    return plain(str(value))


def _narrowed(widths: list[int], room: int) -> list[int]:
    limit = max(room, NARROWEST_COLUMN)
    while limit > NARROWEST_COLUMN and sum(min(width, limit) for width in widths) > room:
        limit -= 1
    return [min(width, limit) for width in widths]


def _in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _jsonable(value: Any) -> Any:
    if isinstance(value, datetime):
        return _in_utc(value).isoformat()
    if isinstance(value, bytes):
        return value.hex()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return dict(value)
    return list(value) if isinstance(value, Iterable) else str(value)


_encode = json.JSONEncoder(default=_jsonable).encode
