"""Recognize a square table of numbers, and read it as an adjacency matrix."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from irnet.errors import InputError
from irnet.io.converting import from_matrix
from irnet.io.network import Listing
from irnet.io.table import Table, is_number

_MAX_TITLE_ROWS = 30


def read_adjacency_matrix(table: Table, *, is_declared: bool) -> Listing | None:
    """List the edges of a square table of numbers.

    Parameters
    ----------
    table
        The parsed file, with any header as its first row.
    is_declared
        Whether the user said that it is a matrix.

    Returns
    -------
    Listing or None
        None if the table is not a matrix, and is not declared to be one.
    """
    width = len(table.columns)
    if is_declared or len(table) <= width + 1 + _MAX_TITLE_ROWS:
        is_wide = table.widths[:_MAX_TITLE_ROWS] >= max(2, np.median(table.widths) - 1)
        table = table.select_rows(slice(int(is_wide.argmax()), None))
        for has_header, has_names in product([True, False], repeat=2):
            size = width - has_names
            fits = size > 1 and len(table) == size + has_header
            if fits and (listing := _read_square(table, size, has_header, has_names, is_declared)):
                return listing
    if is_declared:
        raise InputError(f"a matrix is square, and this has {len(table)} rows of {width} fields")
    return None


def _read_square(
    table: Table, size: int, has_header: bool, has_names: bool, is_declared: bool
) -> Listing | None:
    """It is a matrix if the same words name its rows and columns, or if its numbers show it."""
    header = table.get_row(0) if has_header else []
    body = table.split_header() if has_header else table
    corner, column_names = header[:-size], header[-size:]
    if has_names:
        names = body.cells[0].to_pylist()
    else:
        names = column_names or [str(number + 1) for number in range(size)]
    is_labelled = has_names and sorted(names) == sorted(column_names)
    is_certain = is_labelled and not all(map(is_number, names))
    if is_certain and len(set(names)) < size:
        raise table.make_error(0, "starts a matrix in which two nodes have one name")
    if len(set(names)) < size or any(map(is_number, corner)):
        return None
    # R's header has no corner, and a triangular matrix may leave its last column empty.
    body = table.split_header(has_row_names=has_names and not corner) if has_header else table
    try:
        values = body.to_matrix(body.columns[has_names:], "correct the cell")
    except InputError:
        if is_certain:
            raise
        return None
    if is_labelled:
        index_of_name = {name: index for index, name in enumerate(column_names)}
        values = values[:, [index_of_name[name] for name in names]]
    values = _fill_blanks(values)
    is_full = body.widths.min() > 2  # Otherwise these may be edges, some with more columns.
    if is_certain or is_declared or (is_full and _resembles_adjacency(values)):
        return from_matrix(values, names)
    return None


def _fill_blanks(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Fill a blank from across the diagonal if the matrix is otherwise symmetric, else with 0."""
    is_paired = ~(np.isnan(values) | np.isnan(values.T) | np.eye(len(values), dtype=bool))
    if is_paired.any() and np.allclose(values[is_paired], values.T[is_paired]):
        values = np.where(np.isnan(values), values.T, values)
    return np.where(np.isnan(values), 0, values)


def _resembles_adjacency(values: NDArray[np.float64]) -> bool:
    """Three rows of three numbers may well be three weighted edges, and need stronger evidence."""
    is_symmetric, diagonal = np.allclose(values, values.T), set(values.diagonal())
    is_binary = np.isin(values, (0, 1)).all()
    if len(values) > 3:
        return bool(is_symmetric or is_binary or diagonal == {0})
    return len(values) == 3 and bool(is_symmetric or is_binary) and len(diagonal) == 1
