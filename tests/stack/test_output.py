import json
import sys
from datetime import UTC, datetime

from bson import ObjectId
from hypothesis import given, settings
from hypothesis import strategies as st

from podsync.management.output import MEASURED_ROWS, plain, print_fields, print_json, print_table

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


def test_json_has_string_ids_and_iso_times(capsys):
    print_json({"id": ObjectId("a" * 24), "at": NOON, "naive": NOON.replace(tzinfo=None)})
    expected = {"id": "a" * 24, "at": "2026-03-01T12:00:00+00:00", "naive": "2026-03-01T12:00:00+00:00"}
    assert json.loads(capsys.readouterr().out) == expected


def test_an_iterator_is_one_json_array(capsys):
    for count in range(3):
        print_json(iter(range(count)))
        assert json.loads(capsys.readouterr().out) == list(range(count))


def test_rows_are_printed_before_the_last_is_read(capsys):
    def rows():
        yield from (["early"] for _ in range(MEASURED_ROWS + 1))
        assert "early" in capsys.readouterr().out
        yield ["late"]

    for show in (print_json, lambda values: print_table(["Title"], values)):
        show(rows())
        assert "late" in capsys.readouterr().out


def test_feed_text_stays_text(capsys):
    title = "[red]Hot[/red]\x1b[2J\r\nnews"
    print_table(["Title", "Since"], [[title, NOON], ["日本", None]])
    print_fields({"title": title})
    assert capsys.readouterr().out.splitlines() == [
        "Title                    Since",
        "[red]Hot[/red] [2J news  2026-03-01 12:00:00Z",
        "日本                     -",
        "title  [red]Hot[/red] [2J news",
    ]


def test_a_terminal_gets_rows_that_fit_and_whole_ids(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    print_table(["Id", "Title"], [["a" * 24, "long " * 40]])
    row = capsys.readouterr().out.splitlines()[1]
    assert (len(row), row[:24], row[-1]) == (60, "a" * 24, "…")


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_any_text_becomes_one_line_without_escapes(text):
    assert len(f"<{plain(text)}>".splitlines()) == 1
    assert not {"\x1b", "\x9b", "\x08", "\u202e"} & set(plain(text))
