"""Read a column of times: numbers, or dates in any spelling that dateutil knows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
lazy from dateutil import parser as date_parser

from irnet.errors import InputError, option, setting, unknown_name
from irnet.io.table import Column, match_cells

DATE_ORDERS = ("dmy", "mdy", "ymd")

_NUMERIC_DATE = re.compile(r"(?<![\d:])(\d{1,4})([./ -])\s?(\d{1,2})\2\s?(\d{1,4})(?![\d:])")
_NO_DATE = datetime(4, 1, 1)
"""What dateutil fills in where a cell has no year."""


def parse_times(column: Column, date_order: str | None = None) -> NDArray[Any]:
    """Return each row's number, or its date as seconds. A date with no time zone is in UTC.

    Parameters
    ----------
    column
        The column of times.
    date_order
        One of `DATE_ORDERS`, for dates such as 01/02/2024. By default it is any order that all
        the dates fit, provided that those sort the rows alike.

    Raises
    ------
    InputError
        If a cell is not a time, or if the order of the rows depends on `date_order`.

    Examples
    --------
    >>> from irnet.io.delimited import parse_table
    >>> table = parse_table("a,31/01/2024\\nb,01/02/2024")
    >>> np.diff(parse_times(table.columns[1]))
    array([86400.])
    """
    if date_order not in (None, *DATE_ORDERS):
        raise unknown_name(option("date_order"), str(date_order), DATE_ORDERS)
    column.reject_cells(column.is_missing, "where a time is required")
    if column.numeric_fraction > 0.5:
        # Nanoseconds since 1970 have more digits than a float.
        if match_cells(column.cells, r"^(\d{1,18}|[1-8]\d{18})$").all():
            return np.asarray(column.cells.cast(pa.int64()))
        return column.table.to_matrix([column], "correct the time")[:, 0]

    codes, texts = column.encode_values()
    with suppress(ValueError):
        return np.array([_to_seconds(datetime.fromisoformat(text)) for text in texts])[codes]
    orders = _find_date_orders(column, codes, texts, date_order)
    seconds, *alternatives = (_parse_dates(column, codes, texts, order) for order in orders)
    for other in alternatives:
        is_moved = _compute_ranks(seconds) != _compute_ranks(other)
        hint = " or ".join(setting("date_order", order) for order in orders)
        cause = f"whose day and month may be swapped, which changes the order; give {hint}"
        column.reject_cells(is_moved[codes], cause)
    return seconds[codes]


def _find_date_orders(
    column: Column, codes: NDArray[Any], texts: Sequence[str], requested: str | None
) -> list[str]:
    """Return the orders of day, month and year that every all-numeric date fits.

    dateutil would decide that for each date alone, and so read 12/03 and 13/03 differently.
    """
    orders, has_numeric_dates = [requested] if requested else list(DATE_ORDERS), False
    for code, text in enumerate(texts):
        if match := _NUMERIC_DATE.search(text):
            has_numeric_dates = True
            fitting = [order for order in orders if _fits_order(match.group(1, 3, 4), order)]
            if not fitting:
                cause = f"which is not a date in the column's order ({' or '.join(orders)})"
                column.reject_cells(codes == code, cause)
            orders = fitting
    return orders if has_numeric_dates else [requested or "mdy"]


def _fits_order(fields: Sequence[str], order: str) -> bool:
    day, month, year = (fields[order.index(letter)] for letter in "dmy")
    try:
        datetime(int(year) + (2000 if len(year) == 2 else 0), int(month), int(day))
    except ValueError:
        return False
    return len(year) in (2, 4) and len(day) <= 2


def _parse_dates(
    column: Column, codes: NDArray[Any], texts: Sequence[str], order: str
) -> NDArray[np.float64]:
    zone_names: set[str | None] = set()

    def resolve_zone(name: str | None, offset: int | None) -> int:
        # An abbreviation such as IST has no single offset, and is harmless only on every row.
        zone_names.add(name if offset is None else None)
        if len(zone_names) > 1:
            raise InputError("whose time zone differs from other rows; write offsets, as +01:00")
        return offset or 0

    seconds = np.empty(len(texts))
    for code, text in enumerate(texts):
        try:
            moment = date_parser.parse(
                text, default=_NO_DATE, tzinfos=resolve_zone,
                dayfirst=order == "dmy", yearfirst=order == "ymd",
            )  # fmt: skip
            if moment.year == _NO_DATE.year:
                raise InputError("which has no year")
            seconds[code] = _to_seconds(moment)
        except InputError as error:
            column.reject_cells(codes == code, str(error))
        except ValueError, OverflowError:
            column.reject_cells(codes == code, "which is neither a number nor a date")
    return seconds


def _to_seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _compute_ranks(values: NDArray[Any]) -> NDArray[Any]:
    return np.unique(values, return_inverse=True)[1]
