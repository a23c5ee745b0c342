"""Choose and read the column of an edge list that contains the weights."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from irnet.errors import InputError, setting
from irnet.io.header import MAX_SEARCHED_COLUMNS
from irnet.io.table import SAMPLE_ROW_COUNT, Column, Table

# No structure tells a strength from a distance, or a small time from either. Only a name does.
_WEIGHT_NAME = re.compile(r"(edge[\W_]?)?weights?", re.IGNORECASE)
_TIME_NAME = re.compile(r"time|date|year|^(t|ts|day|step|order|created.*)$", re.IGNORECASE)
_DISTANCE_NAME = re.compile(
    r"(?<![a-z])(dist(ances?)?|dissimilarity|length|cost|[pqe][\W_]?val(ues?)?|p|padj|fdr)(?![a-z])",
    re.IGNORECASE,
)
_DICTIONARY_WEIGHT = r"'weight': ?(?:np\.\w+\()?(?P<weight>[^,)}]+)"


def is_measurement(column: Column) -> bool:
    """Return whether `column` is named weight, or has numbers that are not all integers."""
    if _WEIGHT_NAME.fullmatch(column.name):
        return True
    if column.numeric_fraction < 1 or all(map(str.isdecimal, column.sample)):
        return False
    values = column.numbers[:SAMPLE_ROW_COUNT]
    return bool((values[np.isfinite(values)] % 1).any())


def list_unused_columns(table: Table, used: Collection[int]) -> list[Column]:
    """Return the columns whose index is not in `used`, apart from row numbers."""
    columns = table.columns[:MAX_SEARCHED_COLUMNS]
    return [column for column in columns if column.index not in used and not column.is_row_index]


def choose_weight_column(columns: list[Column], last_endpoint: int) -> Column | None:
    """Return the one of `columns` named weight, or else a lone column of numbers that are no times.

    Integers are weights only right after the endpoints. Elsewhere they are likelier to be ids.

    Raises
    ------
    InputError
        If several columns may be the weights, or the lone one is named like a distance.
    """
    if named := [column for column in columns if _WEIGHT_NAME.fullmatch(column.name)]:
        return named[0]
    numeric = [c for c in columns if c.numeric_fraction > 0.5 and not _contains_times(c)]
    if len(numeric) > 1:
        numeric = [column for column in numeric if len({*column.sample}) > 1]
    if not any(is_measurement(c) or c.index == last_endpoint + 1 for c in numeric):
        return None
    unweighted = setting("weights", False)
    choices = " or ".join(setting("weights", _format_label(column)) for column in numeric[:4])
    if len(numeric) > 1:
        raise InputError(
            f"{len(numeric)} columns of numbers may be the weights; give {choices} or {unweighted}"
        )
    if _DISTANCE_NAME.search(numeric[0].name):
        raise InputError(
            f"{numeric[0]} may be a distance or a p-value, and a weight is a strength; give "
            f"{unweighted}, or {choices} if a larger value is a stronger edge"
        )
    return numeric[0]


def read_weights(column: Column) -> NDArray[np.float64]:
    """Return the finite number in each row. With no header, a row that ends early counts 1."""
    table, hint = column.table, f"correct the weight, or give {setting('weights', False)}"
    values = table.to_matrix([column], hint)[:, 0]
    if not column.name:
        values[table.widths <= column.index] = 1
    if (is_missing := np.isnan(values)).any():
        raise table.make_error(int(is_missing.argmax()), f"lacks {column}; {hint}")
    column.reject_cells(np.isinf(values), f"which is not finite; {hint}")
    return values


def expand_dictionaries(table: Table) -> Table:
    """Replace the dictionaries that networkx appends, ``{'weight': 4}``, by a column of weights."""
    if len(table.cells) < 3 or not table.cells[2][-1].as_py().startswith(("{'", "{}")):
        return table
    has_dictionary = np.asarray(pc.starts_with(table.cells[2], "{"))
    if not (has_dictionary | (table.widths <= 2)).all():
        return table
    delimiter = pc.cast(table.source.delimiter, table.cells[2].type)
    dictionaries = pc.binary_join_element_wise(*table.cells[2:], delimiter)
    weights = pc.struct_field(pc.extract_regex(dictionaries, _DICTIONARY_WEIGHT), "weight")
    if weights.null_count == len(weights):
        return replace(table, cells=table.cells[:2], widths=np.minimum(table.widths, 2))
    cells = [*table.cells[:2], pc.utf8_trim_whitespace(weights).fill_null("1")]
    return replace(table, cells=cells, widths=np.full(len(table), 3))


def _format_label(column: Column) -> str:
    return column.name if column.name.isidentifier() else str(column.index + 1)


def _contains_times(column: Column) -> bool:
    """Return whether these are times by their name, or years, Unix times or rising steps."""
    if _TIME_NAME.search(column.name):
        return True
    if not all(map(str.isdecimal, column.sample)):
        return False
    values = np.array(column.sample, float)
    low, high = values.min(), values.max()
    is_rising = (np.diff(values) >= 0).all() and len(set(values)) > max(10, len(values) / 2)
    return bool(1900 <= low <= high <= 2100 or max(1e7, high / 4) < low or is_rising)
