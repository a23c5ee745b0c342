"""What a result shows, apart from the format that it is shown in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import Any

lazy import sympy

from irnet.support.numbers import exact_text

Batch = Sequence[Sequence[str]]
"""Consecutive rows of a table, as one sequence of cells for each column."""


class Kind(Enum):
    """What a column holds, which decides how each format escapes and aligns it."""

    TEXT = auto()  # anything, the user's own words included
    CODE = auto()  # graph6, and so printable ASCII from "?" up
    NUMBER = auto()  # an integer or a decimal; empty where there is none
    FRACTION = auto()  # "37/120" or "1"
    INTEGERS = auto()  # numbers separated by spaces; a list in JSON
    FORMULA = auto()  # `Formula` cells


class Formula(str):
    """Mathematics as plain text, with its LaTeX beside it."""

    latex: str
    expression: Any
    """SymPy's form, where the text was written from one."""

    def __new__(cls, text: str, latex: str = "", expression: Any = None) -> Formula:
        formula = super().__new__(cls, text)
        formula.latex, formula.expression = latex, expression
        return formula

    @classmethod
    def of(cls, expression: Any) -> Formula:
        """Write a SymPy expression both ways."""
        return cls(str(expression), sympy.latex(expression), expression)


def cell_text(value: object) -> str:
    """Write one value of a table."""
    if isinstance(value, str):
        return value
    if isinstance(value, Fraction | int) and not isinstance(value, bool):
        return exact_text(value)
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return "" if value is None else str(value)


@dataclass(frozen=True)
class Table:
    """Named columns, and a source of their rows that may be far larger than memory."""

    columns: Mapping[str, Kind]
    length: int
    batches: Callable[[], Iterator[Batch]]
    title: str = ""

    @classmethod
    def of(
        cls, columns: Mapping[str, Kind], rows: Iterable[Sequence[object]], title: str = ""
    ) -> Table:
        """Return the table of rows that are already in memory."""
        cells = [list(map(cell_text, column)) for column in zip(*rows, strict=True)]
        return cls(
            columns, len(cells[0]) if cells else 0, lambda: iter([cells] * bool(cells)), title
        )

    @classmethod
    def of_columns(cls, columns: Mapping[str, Kind], values: Sequence[Any]) -> Table:
        """Return the table of long columns of names or numbers, which are spelled on demand."""
        length = len(values[0])
        return cls(
            columns, length, lambda: iter([[list(map(str, v)) for v in values]] * bool(length))
        )


@dataclass(frozen=True)
class Report:
    """A result for people to read: a title, labelled facts, tables, and closing notes.

    A fact is text, a `Formula` or an exact number.
    """

    title: str
    facts: Sequence[tuple[str, object]] = ()
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()
