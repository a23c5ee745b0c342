"""Validate expression levels that come from a file, a ``DataFrame`` or an array."""

from collections import Counter
from collections.abc import Hashable, Sequence
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from irnet.errors import InputError, notify, option
from irnet.io.matrix import ColumnRoles, LabelledMatrix
from irnet.io.reading import read_matrix
from irnet.io.sample_columns import (
    ColumnSelection,
    format_labels,
    resolve_columns,
    select_sample_columns,
)
from irnet.modules.expression.profiles import MIN_SAMPLES
from irnet.modules.graph import Array


class ExpressionLevels(NamedTuple):
    """A row of `values` for each of the distinct `genes`, with NaN for a missing value."""

    genes: Sequence[Hashable]
    values: Array
    column_roles: ColumnRoles | None


def load_expression(
    source: Any, genes: Sequence[Hashable] | None, transpose: bool | None, **options: Any
) -> ExpressionLevels:
    """Return the levels in `source`. The parameters are those of `coexpression`."""
    options = {keyword: value for keyword, value in options.items() if value is not None}
    if isinstance(source, str | PathLike):
        matrix = read_matrix(source, transpose=transpose, **options)
        levels = ExpressionLevels(matrix.rows, matrix.values, matrix.column_roles)
    elif hasattr(source, "iloc") and source.ndim == 2:
        selections = options.pop("columns", None), options.pop("drop_columns", None)
        _reject_options(options, source)
        levels = _convert_data_frame(source, *selections, transpose=bool(transpose))
    else:
        _reject_options(options, source)
        levels = _convert_array(source, transpose=bool(transpose))

    values = np.array(levels.values, float, order="C")
    if values.ndim != 2 or not len(values) or values.shape[1] < MIN_SAMPLES:
        raise InputError(
            f"expression levels need a row for each gene and at least {MIN_SAMPLES} columns of "
            f"samples; got the shape {values.shape}"
        )
    names = list(genes) if genes is not None else levels.genes or range(len(values))
    if len(names) != len(values):
        raise InputError(f"{option('genes')} has {len(names):,} names for {len(values):,} rows")
    if (is_infinite := np.isinf(values)).any():
        notify(f"{is_infinite.sum():,} infinite values, such as log 0, are taken as missing")
        values[is_infinite] = np.nan
    return ExpressionLevels(_deduplicate_names(names), values, levels.column_roles)


def _reject_options(options: dict[str, Any], source: Any) -> None:
    for keyword in options:
        raise InputError(f"{option(keyword)} does not apply to a {type(source).__name__}")


def _convert_array(source: Any, *, transpose: bool) -> ExpressionLevels:
    if isinstance(source, LabelledMatrix):
        if transpose:
            return ExpressionLevels(source.columns, source.values.T, None)
        return ExpressionLevels(source.rows, source.values, source.column_roles)
    values = _convert_to_floats(source)
    return ExpressionLevels((), values.T if transpose else values, None)


def _convert_data_frame(
    frame: Any,
    columns: ColumnSelection | None,
    drop_columns: ColumnSelection | None,
    *,
    transpose: bool,
) -> ExpressionLevels:
    names = list(map(str, frame.columns))
    requested = range(len(names)) if columns is None else resolve_columns(columns, names, "columns")
    dropped = [] if drop_columns is None else resolve_columns(drop_columns, names, "drop_columns")
    selected = available = sorted({*requested} - {*dropped})
    values = _convert_to_floats(frame.iloc[:, available])
    if columns is None and not transpose and len(values):
        selected = select_sample_columns(values, available, names)
        values = values[:, np.isin(available, selected)]
    if annotation := [names[index] for index in sorted({*available} - {*selected})]:
        notify(f"left out the columns that are not measurements: {format_labels(annotation)}")
    ignored = [names[index] for index in sorted({*range(len(names))} - {*selected})]
    roles = ColumnRoles(None, [names[index] for index in selected], ignored, transpose)
    if transpose:
        return ExpressionLevels(list(frame.columns[selected]), values.T, roles)
    return ExpressionLevels(list(frame.index), values, roles)


def _convert_to_floats(source: Any) -> Array:
    try:
        if hasattr(source, "iloc"):
            source = source.to_numpy(float, na_value=np.nan)
        return np.asarray(source, float)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"expression levels must be numbers, with any names as the index: {error}"
        ) from None


def _deduplicate_names(names: Sequence[Hashable]) -> Sequence[Hashable]:
    """Number the repeats of a name, as when several probes measure one gene."""
    existing = set(names)
    if len(existing) == len(names):
        return names
    repeat_count = len(names) - len(existing)
    notify(f"{repeat_count:,} rows repeat a gene's name, and are numbered as NAME (2)")
    counts, distinct = Counter[Hashable](), []
    for name in names:
        counts[name] += 1
        while counts[name] > 1 and f"{name} ({counts[name]})" in existing:
            counts[name] += 1
        distinct.append(name if counts[name] == 1 else f"{name} ({counts[name]})")
    return distinct
