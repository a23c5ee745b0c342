"""Columns line up. The `command` fixture also checks every table that it sees."""

import pytest

from irnet.results import documents
from irnet.results.report import Kind, Report, Table
from tests.alignment import assert_aligned


def render_text(report, rows=None):
    return "".join(documents._text(report, rows))


@pytest.mark.parametrize(
    "table", ["x    y\n---  -\n0.25  1", "x    y\n---  -\n0.2  10", "x   y\n--  -\n東京  1"]
)
def test_assert_aligned_detects_overflow(table):
    with pytest.raises(AssertionError, match="misaligned"):
        assert_aligned(table)


@pytest.mark.parametrize("max_buffered_rows", [0, 100])
def test_table_widths_cover_every_batch(max_buffered_rows, monkeypatch):
    monkeypatch.setattr(documents, "MAX_BUFFERED_ROWS", max_buffered_rows)
    batches = [[["1"], ["a"]], [["0.0916667", "2"], ["b", "ccc"]]]
    report = Report("T", tables=[Table({"x": Kind.NUMBER, "y": Kind.TEXT}, 3, batches.__iter__)])
    assert render_text(report).splitlines()[2:] == [
        "        x  y",
        "---------  ---",
        "        1  a",
        "0.0916667  b",
        "        2  ccc",
    ]
    assert render_text(report, rows=1).splitlines()[2:5] == ["x  y", "-  -", "1  a"]


def test_table_widths_count_terminal_columns():
    rows = [("東京", 1), ("Zoe\u0308", 2), ("a\tbc", 3)]
    table = Table.of({"名": Kind.TEXT, "n": Kind.NUMBER}, rows)
    assert render_text(Report("T", [("東", 1), ("abc", 2)], [table])).splitlines()[2:] == [
        "東   1",
        "abc  2",
        "",
        "名     n",
        "-----  -",
        "東京   1",
        "Zoe\u0308    2",
        "a\\tbc  3",
    ]


def test_table_without_rows_prints_its_heading():
    table = Table.of({"x": Kind.NUMBER, "name": Kind.TEXT}, [])
    assert render_text(Report("T", tables=[table])) == "T\n\nx  name\n-  ----\n"


@pytest.mark.parametrize(
    ("arguments", "table_count"),
    [
        ("enumerate 6 --all-sizes", 5),
        ("enumerate 6 --redirect r", 1),
        ("enumerate 7 --links 2", 1),
        ("law 9 nucleus mean-distance", 1),
        ("derive one-defect", 1),
        ("verify --list", 1),
    ],
)
def test_command_prints_aligned_tables(command, arguments, table_count):
    assert assert_aligned(command(*arguments.split()).out) == table_count
