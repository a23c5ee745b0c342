"""A table as a pandas DataFrame, with numbers as numbers and exact values as Fractions."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from sys import float_info
from typing import Any

lazy import pandas as pd

from irnet.results.report import Formula, Kind, Table


def data_frame(table: Table) -> pd.DataFrame:
    """Return the table with each cell as the value that it spells, or None if it is empty."""
    try:
        frame = pd.DataFrame
    except ImportError:
        raise ImportError("to_pandas() needs pandas: pip install pandas") from None

    columns: dict[str, list[Any]] = {name: [] for name in table.columns}
    for batch in table.batches():
        for (name, kind), cells in zip(table.columns.items(), batch, strict=True):
            columns[name] += (_VALUE_OF[kind](cell) if cell else None for cell in cells)
    return frame(columns)


def _integer(text: str) -> int:
    """Python's own `int` gives up at 4,300 digits."""
    return int(Decimal(text))


def _number(text: str) -> int | float | Decimal:
    """A probability below the range of floats stays a Decimal, and does not become 0."""
    if text.lstrip("-").isdecimal():
        return _integer(text)
    value = float(text)
    return (
        value
        if float_info.min < abs(value) < float_info.max or not Decimal(text)
        else Decimal(text)
    )


def _expression(cell: str) -> Any:
    return (
        cell.expression if isinstance(cell, Formula) and cell.expression is not None else str(cell)
    )


_VALUE_OF: dict[Kind, Callable[[str], Any]] = {
    Kind.TEXT: str,
    Kind.CODE: str,
    Kind.NUMBER: _number,
    Kind.FRACTION: lambda cell: Fraction(*map(_integer, cell.split("/"))),
    Kind.INTEGERS: lambda cell: tuple(map(_number, cell.split())),
    Kind.FORMULA: _expression,
}
