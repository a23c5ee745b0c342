"""Reports as aligned text, as Markdown and as a LaTeX document."""

import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import chain, repeat
from typing import TextIO

lazy from rich.cells import cell_len

from irnet.results import latex
from irnet.results.report import Batch, Formula, Kind, Report, Table, cell_text

WIDEST_PADDING = 300
"""A wider cell overflows, so that one long cell cannot multiply the size of the output."""
MAX_BUFFERED_ROWS = 200_000
LONGEST_TYPESET_FRACTION = 120

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|$~&]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def write(report: Report, stream: TextIO, format: str, rows: int | None) -> None:
    """Write a report, with at most `rows` rows of each table."""
    writer = {"table": _text, "markdown": _markdown, "latex": _latex}[format]
    stream.writelines(writer(report, rows))


def for_notebook(report: Report, rows: int) -> str:
    """Return Markdown in which fractions, too, are typeset."""
    return "".join(_markdown(report, rows, _notebook_cell))


def markdown_text(text: str) -> str:
    """Spell any text so that Markdown shows it as it stands."""
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _visible(text))


def _text(report: Report, rows: int | None) -> Iterator[str]:
    yield _visible(report.title) + "\n"
    labels = [_visible(label) for label, _ in report.facts]
    padded_labels = _pad_column(Kind.TEXT, labels, _measure_column(labels))
    yield "\n" * bool(report.facts)
    for label, (_, value) in zip(padded_labels, report.facts, strict=True):
        yield f"{label}  {_visible(cell_text(value))}\n"
    for table in report.tables:
        yield f"\n{_visible(table.title)}\n" if table.title else "\n"
        yield from _aligned(table, rows)
        yield _rest(table, rows)
    yield "\n" * bool(report.notes)
    yield from (f"{_visible(note)}\n" for note in report.notes)


def _aligned(table: Table, rows: int | None) -> Iterator[str]:
    """Pad each column to its widest cell. A table too long to buffer is generated twice."""
    kinds = list(table.columns.values())

    def generate_batches() -> Iterator[Batch]:
        for batch in _head(table, rows):
            yield list(map(_escape_column, kinds, batch, strict=True))

    row_count = table.length if rows is None else min(rows, table.length)
    buffer = list(generate_batches()) if row_count <= MAX_BUFFERED_ROWS else None
    names = list(map(_visible, table.columns))
    widths = list(map(_measure_width, names))
    for batch in buffer or generate_batches():
        widths = [
            max(width, min(WIDEST_PADDING, _measure_column(cells)))
            for width, cells in zip(widths, batch, strict=True)
        ]
    heading = [[name, "-" * width] for name, width in zip(names, widths, strict=True)]
    for batch in chain([heading], buffer or generate_batches()):
        columns = map(_pad_column, kinds, batch, widths, strict=True)
        yield "\n".join(map(str.rstrip, map("  ".join, zip(*columns, strict=True)))) + "\n"


def _escape_column(kind: Kind, cells: Sequence[str]) -> Sequence[str]:
    is_safe = kind is not Kind.TEXT or "".join(cells).isprintable()
    return cells if is_safe else list(map(_visible, cells))


def _measure_width(text: str) -> int:
    """Return the terminal columns of `text`: two for 東, and none for a combining accent."""
    return len(text) if text.isascii() else cell_len(text)


def _measure_column(cells: Sequence[str]) -> int:
    return max(map(len if "".join(cells).isascii() else _measure_width, cells), default=0)


def _pad_column(kind: Kind, cells: Sequence[str], width: int) -> Iterator[str]:
    justify = str.rjust if kind is Kind.NUMBER else str.ljust
    if "".join(cells).isascii():
        return map(justify, cells, repeat(width), strict=False)
    return (justify(cell, width + len(cell) - _measure_width(cell)) for cell in cells)


def _markdown_cell(kind: Kind, cell: str) -> str:
    if isinstance(cell, Formula):
        return "$" + cell.latex.replace("|", r"\vert ") + "$"
    if kind in (Kind.NUMBER, Kind.FRACTION, Kind.INTEGERS):
        return cell
    return markdown_text(cell)


def _notebook_cell(kind: Kind, cell: str) -> str:
    if kind is Kind.FRACTION and "/" in cell and len(cell) <= LONGEST_TYPESET_FRACTION:
        return r"$\dfrac{{{}}}{{{}}}$".format(*cell.split("/"))
    return _markdown_cell(kind, cell)


def _markdown(
    report: Report, rows: int | None, spell: Callable[[Kind, str], str] = _markdown_cell
) -> Iterator[str]:
    yield f"### {spell(Kind.TEXT, report.title)}\n" + "\n" * bool(report.facts)
    for label, value in report.facts:
        yield f"- {spell(Kind.TEXT, label)}: {_fact(value, spell)}\n"
    for table in report.tables:
        yield f"\n**{spell(Kind.TEXT, table.title)}**\n\n" if table.title else "\n"
        yield f"| {' | '.join(spell(Kind.TEXT, name) for name in table.columns)} |\n"
        rules = ("--:" if kind is Kind.NUMBER else ":--" for kind in table.columns.values())
        yield f"|{'|'.join(rules)}|\n"
        yield from (f"| {' | '.join(row)} |\n" for row in _rows(table, rows, spell))
        yield f"\n{rest}" if (rest := _rest(table, rows)) else ""
    yield from (f"\n{spell(Kind.TEXT, note)}\n" for note in report.notes)


def _latex(report: Report, rows: int | None) -> Iterator[str]:
    yield latex.OPENING + rf"\section*{{{latex.escape(report.title)}}}" + "\n"
    for label, value in report.facts:
        yield rf"\textbf{{{latex.escape(label)}:}} {_fact(value, latex.fitted_cell)}" + "\n\n"
    for table in report.tables:
        yield rf"\subsection*{{{latex.escape(table.title)}}}" + "\n" if table.title else ""
        yield from latex.table(table, _rows(table, rows, latex.cell))
        yield latex.escape(_rest(table, rows).strip()) + "\n"
    yield from (latex.escape(note) + "\n\n" for note in report.notes)
    yield latex.CLOSING


def _fact(value: object, spell: Callable[[Kind, str], str]) -> str:
    return spell(Kind.FRACTION if isinstance(value, Fraction) else Kind.TEXT, cell_text(value))


def _head(table: Table, rows: int | None) -> Iterator[Batch]:
    left = table.length if rows is None else rows
    for batch in table.batches():
        yield [cells[:left] for cells in batch] if len(batch[0]) > left else batch
        left -= len(batch[0])
        if left <= 0:
            return


def _rows(table: Table, rows: int | None, spell: Callable[[Kind, str], str]) -> Iterator[list[str]]:
    kinds = list(table.columns.values())
    for batch in _head(table, rows):
        yield from (list(map(spell, kinds, row, strict=True)) for row in zip(*batch, strict=True))


def _rest(table: Table, rows: int | None) -> str:
    if rows is None or table.length <= rows:
        return ""
    return (
        f"... {table.length - rows:,} more rows. "
        "A pipe or a file gets them all: -o FILE, or .save(FILE) in Python.\n"
    )


def _visible(text: str) -> str:
    """Spell out control characters, which would break a line or steer a terminal."""
    return text if text.isprintable() else _CONTROL.sub(lambda found: repr(found[0])[1:-1], text)
