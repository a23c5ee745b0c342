"""Interpret a table of measurements, such as genes by samples, as a labelled matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from irnet.errors import InputError, notify, option, setting
from irnet.io.sample_columns import (
    FAR_DISTANCE,
    MIN_ROW_COUNT,
    ColumnSelection,
    Values,
    compute_scale_distances,
    format_labels,
    format_selection,
    resolve_columns,
    select_sample_columns,
    validate_orientation,
)
lazy from irnet.io.table import MISSING_VALUES, Column, Table, is_number

_MAX_TITLE_ROWS = 100


class ColumnRoles(NamedTuple):
    """How the columns of a table were used. A column with no name has its number from 1.

    Attributes
    ----------
    names
        The column that names the table's rows, if there is one.
    values, ignored
        The columns of measurements, and all the others.
    transposed
        Whether the table's rows are the samples.
    """

    names: str | None
    values: list[str]
    ignored: list[str]
    transposed: bool

    def format(self) -> str:
        """Return the roles as one line of a report."""
        rows, columns = ("sample", "genes") if self.transposed else ("gene", "samples")
        parts = [] if self.names is None else [f"{self.names} ({rows} names)"]
        parts.append(f"{self.values[0]} to {self.values[-1]} ({len(self.values):,} {columns})")
        text = ", ".join(parts)
        return f"{text}; left out: {format_labels(self.ignored)}" if self.ignored else text


@dataclass(frozen=True, eq=False)
class LabelledMatrix:
    """Numbers with a name for each row and column.

    Attributes
    ----------
    rows, columns
        The names, or numbers from 1 where the table has none.
    values
        The numbers, with NaN for a missing value.
    column_roles
        Which columns of the table they came from.
    """

    rows: list[str]
    columns: list[str]
    values: Values
    column_roles: ColumnRoles | None = None


def parse_matrix(
    table: Table,
    *,
    header: bool | None = None,
    columns: ColumnSelection | None = None,
    drop_columns: ColumnSelection | None = None,
    name_column: str | int | None = None,
    transpose: bool | None = False,
) -> LabelledMatrix:
    """Choose the columns of names and of measurements. The parameters are `read_matrix`'s."""
    table = _split_header(table, header)
    names = [column.name for column in table.columns]
    dropped = [] if drop_columns is None else resolve_columns(drop_columns, names, "drop_columns")
    key = _resolve_name_column(table, name_column)
    excluded = {*dropped} if key is None else {*dropped, key.index}
    available = [column for column in table.columns if column.index not in excluded]

    if columns is None:
        measured = _find_measurements(table, available, name_column is None, transpose)
    else:
        requested = set(resolve_columns(columns, names, "columns"))
        measured = [column for column in available if column.index in requested]
        # The list may include the column of names.
        if name_column is None and measured and _is_text(measured[0]):
            key = measured.pop(0)
        if transpose is None and measured:
            validate_orientation(_stack_numbers(measured))
    if not measured:
        raise InputError("there is no column of numbers; expected a name and numbers in each row")
    measured_indices = {column.index for column in measured}
    others = [column for column in table.columns if column.index not in measured_indices]
    if key is None and name_column is None:
        key = _choose_name_column([c for c in others if c.index not in dropped or not _is_text(c)])

    values = table.to_matrix(measured, _format_cell_hint(measured, dropped, names))
    row_names = _get_row_names(table, key, others)
    ignored = [column for column in others if column is not key]
    unrequested = [column.label for column in ignored if column.index not in dropped]
    if unrequested and columns is None:
        notify(
            f"left out the columns that are not measurements: {format_labels(unrequested)}; "
            f"{option('columns')} overrides the choice"
        )
    labels = [column.label for column in measured]
    key_label = None if key is None else key.label
    roles = ColumnRoles(key_label, labels, [column.label for column in ignored], bool(transpose))
    if transpose:
        return _transpose_matrix(LabelledMatrix(row_names, labels, values, roles))
    return LabelledMatrix(row_names, labels, values, roles)


def _split_header(table: Table, header: bool | None) -> Table:
    """Return the rows of data, without a title above them and with any header as column names."""
    is_wide = table.widths[:_MAX_TITLE_ROWS] >= max(2, np.median(table.widths) - 1)
    # A row of data may end in empty cells, so a narrow row is a title only if it has no numbers.
    if header is False:
        is_wide |= [any(map(is_number, table.get_row(row)[1:])) for row in range(len(is_wide))]
    table = table.select_rows(slice(int(is_wide.argmax()), None))
    if header is False:
        return table
    if len(table) < 2 or table.widths.max() < 2:
        raise table.make_error(0, "should be a header, above rows with a name and numbers")

    first_row, widths = table.get_row(0), table.widths[1:]
    # R's write.table has no field above the row names.
    has_row_names = bool(first_row[0]) and 2 * np.sum(widths == len(first_row) + 1) > len(widths)
    body = table.split_header(has_row_names=bool(has_row_names))
    if header is None and not _has_header(body):
        hint = f"give {setting('header', True)} or {setting('header', False)}"
        raise table.make_error(0, f"may be the names of the samples, or a row of numbers; {hint}")
    if (is_too_wide := widths > len(body.column_names)).any():
        cause = f"has more fields than the {len(body.column_names)} of the header"
        raise body.make_error(int(is_too_wide.argmax()), cause)
    return body


def _has_header(body: Table) -> bool:
    """Return whether the column names cannot be data. Times may name samples, but they increase."""
    names = [column.name for column in body.columns if _is_numeric(column)]
    if not body.column_names[0] or not all(is_number(n) or n in MISSING_VALUES for n in names):
        return True
    numbers = [float(n.replace(",", ".").replace("−", "-")) for n in names if is_number(n)]
    return len(numbers) == len(names) and bool((np.diff(numbers) > 0).all())


def _find_measurements(
    table: Table, available: Sequence[Column], needs_names: bool, transpose: bool | None
) -> list[Column]:
    numeric = [column for column in available if _is_numeric(column) and not _is_index(column)]
    if transpose is None and numeric:
        validate_orientation(_stack_numbers(numeric))
    if not numeric:
        return []
    has_names = not needs_names or any(map(_is_text, available))
    starts_with_ids = not has_names and numeric[0].index == 0 and _is_integer_key(numeric[0])
    if transpose and not starts_with_ids:
        return numeric  # Genes, unlike samples, need not share a scale.
    names, indices = [c.name for c in table.columns], [column.index for column in numeric]
    if transpose:
        raise InputError(
            f"{numeric[0]} may name the samples or be a gene; give "
            f"{setting('name_column', format_selection([0], names))} or "
            f"{setting('name_column', 'none')}"
        )
    values = _stack_numbers(numeric)
    selected = select_sample_columns(values, indices, names, may_start_with_ids=starts_with_ids)
    return [table.columns[index] for index in selected]


def _resolve_name_column(table: Table, name_column: str | int | None) -> Column | None:
    if name_column in (None, "none"):
        return None
    names = [column.name for column in table.columns]
    indices = resolve_columns([str(name_column)], names, "name_column")
    if len(indices) != 1:
        raise InputError(f"{option('name_column')} must be one column; got {name_column!r}")
    return table.columns[indices[0]]


def _choose_name_column(columns: Sequence[Column]) -> Column | None:
    """Return the first column whose cells are mostly distinct, preferring any to an index."""
    candidates = [
        c for c in columns if _is_text(c) or (c.index == 0 and (_has_integers(c) or _is_index(c)))
    ]
    candidates.sort(key=_is_index)
    distinct_counts = [len(column.cells.unique()) for column in candidates]
    for column, count in zip(candidates, distinct_counts, strict=True):
        # A lone first column names the rows however often it repeats, as probes of one gene do.
        if 2 * count > max(distinct_counts) and (
            column.index == 0 or 2 * count > len(column.cells)
        ):
            return column
    return None


def _get_row_names(table: Table, key: Column | None, others: Sequence[Column]) -> list[str]:
    if key is None:
        return [str(row + 1) for row in range(len(table))]
    row_names: list[str] = key.cells.to_pylist()
    if "" in row_names:
        complete = [c.index for c in others if not c.is_missing.any() and _is_key(c)]
        names = [column.name for column in table.columns]
        alternative = format_selection(complete[:1], names) if complete else "none"
        hint = f"fill it in, or give {setting('name_column', alternative)}"
        raise table.make_error(row_names.index(""), f"has an empty name in {key}; {hint}")
    return row_names


def _format_cell_hint(measured: Sequence[Column], dropped: list[int], names: list[str]) -> str:
    with_text = [column.index for column in measured if column.is_text.any()]
    if not with_text:
        return "write the numbers with a decimal point and no thousands separator"
    hint = "correct it, or write NA for a missing value"
    if 2 * len(with_text) > len(measured):
        return hint
    selection = format_selection(sorted(dropped + with_text), names)
    return f"{hint}, or give {setting('drop_columns', selection)}"


def _transpose_matrix(matrix: LabelledMatrix) -> LabelledMatrix:
    """Swap rows and columns, and leave out any row of annotation, such as the genes' ids."""
    is_far = compute_scale_distances(matrix.values.T) > FAR_DISTANCE
    names = np.array(matrix.rows, object)
    if is_far.any():
        labels = format_labels(names[is_far].tolist())
        notify(f"left out the rows that are far outside the scale of the samples: {labels}")
    samples, values = names[~is_far].tolist(), matrix.values[~is_far].T
    return LabelledMatrix(matrix.columns, samples, values, matrix.column_roles)


def _stack_numbers(columns: Sequence[Column]) -> Values:
    return np.column_stack([column.numbers for column in columns])


def _is_numeric(column: Column) -> bool:
    """Return whether numbers are the column's kind, so that any text is an error in a cell."""
    is_number_cell, is_text = ~np.isnan(column.numbers), column.is_text
    if not is_number_cell.any() or not is_text.any():
        return bool(is_number_cell.any())
    # Distinct values are counted, since annotation may have 0 for every unknown value.
    return len(np.unique(column.numbers[is_number_cell])) >= len(
        column.cells.filter(is_text).unique()
    )


def _is_text(column: Column) -> bool:
    return not _is_numeric(column) and not column.is_missing.all()


def _has_integers(column: Column) -> bool:
    numbers = column.numbers[np.isfinite(column.numbers)]
    return len(numbers) > 0 and not (numbers % 1).any()


def _is_key(column: Column) -> bool:
    return len(column.cells.unique()) == len(column.cells)


def _is_integer_key(column: Column) -> bool:
    return _has_integers(column) and _is_key(column)


def _is_index(column: Column) -> bool:
    """Return whether the column numbers the rows, or is the unnamed index of pandas or R."""
    if not _is_numeric(column):
        return False
    if column.index == 0 and column.table.column_names and not column.name:
        return True
    numbers = column.numbers
    return len(numbers) >= MIN_ROW_COUNT and np.array_equal(numbers[1:], numbers[:-1] + 1)
