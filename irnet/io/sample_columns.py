"""Separate the samples of a table from its numeric annotation, by the values alone.

Samples share one scale. A column is compared with them by its deciles, by whether it holds
integers, and by its rank correlation with the rows' medians. One difference makes it ambiguous;
two, or deciles far outside the scale, make it annotation.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.errors import InputError, option, setting, unknown_name

type ColumnSelection = str | int | Sequence[str | int]
type Mask = NDArray[np.bool_]
type Values = NDArray[np.float64]

MIN_ROW_COUNT = 10
"""With fewer values, a column's distribution shows only whether it is far outside the scale."""
FAR_DISTANCE = 4.5
"""asinh 45: the deciles are about 45 interquartile ranges from those of the samples."""
OUTLIER_DISTANCE, OUTLIER_RATIO = 1.5, 6
"""An outlier is this distant, and this many times as distant as the median column."""
UNSHARED_SCALE_DISTANCE = 0.8
MIN_SHARED_CORRELATION = 0.7

_MAX_SAMPLED_ROWS = 2000
_MAX_LISTED_LABELS = 10
_SHELL_SAFE_NAME = re.compile(r"\w[\w.+-]*", re.ASCII)


def resolve_columns(selection: ColumnSelection, names: Sequence[str], keyword: str) -> list[int]:
    """Return the indices of columns given by name, by number from 1, or as ranges ``FIRST:LAST``.

    A name takes precedence over a number, since samples are often named by numbers.

    >>> resolve_columns("gene,3:late", ["gene", "id", "early", "mid", "late"], "columns")
    [0, 2, 3, 4]
    """
    index_of = {str(index + 1): index for index in range(len(names))}
    index_of |= {name.casefold(): index for index, name in enumerate(names) if name}
    index_of |= {name: index for index, name in reversed(list(enumerate(names))) if name}

    def find_index(name: str) -> int:
        for spelling in (name.strip(), name.strip().casefold()):
            if spelling in index_of:
                return index_of[spelling]
        choices = [*filter(None, names[:_MAX_LISTED_LABELS]), f"1 to {len(names)}"]
        raise unknown_name(f"column in {option(keyword)}", name, choices)

    if isinstance(selection, str):
        selection = [selection] if selection in index_of else selection.split(",")
    indices: set[int] = set()
    for item in map(str, [selection] if isinstance(selection, int) else selection):
        ends = [find_index(end) for end in ([item] if item in index_of else item.split(":", 1))]
        indices.update(range(min(ends), max(ends) + 1))
    return sorted(indices)


def format_selection(indices: Sequence[int], names: Sequence[str]) -> str:
    """Return text that needs no shell quotes, and that `resolve_columns` reads as `indices`."""
    name_counts = Counter(names)

    def format_column(index: int) -> str:
        is_usable = name_counts[names[index]] == 1 and _SHELL_SAFE_NAME.fullmatch(names[index])
        return names[index] if is_usable else str(index + 1)

    runs = np.split(np.array(indices), np.flatnonzero(np.diff(indices) != 1) + 1)
    return ",".join(":".join(map(format_column, sorted({run[0], run[-1]}))) for run in runs)


def format_labels(labels: Sequence[str]) -> str:
    """Join the first labels for a message, and count the others."""
    text, remainder = ", ".join(labels[:_MAX_LISTED_LABELS]), len(labels) - _MAX_LISTED_LABELS
    return f"{text} and {remainder:,} more" if remainder > 0 else text


def select_sample_columns(
    values: Values,
    indices: Sequence[int],
    names: Sequence[str],
    *,
    may_start_with_ids: bool = False,
) -> list[int]:
    """Return those of `indices` that are samples.

    Parameters
    ----------
    values
        A column of numbers for each of `indices`.
    indices, names
        The positions of those columns in their table, and the names of all its columns.
    may_start_with_ids
        Whether the first column is a key of integers, in a table with no other row names.

    Raises
    ------
    InputError
        If a column may be either a sample or annotation. It names the option for each reading.
    """
    if len(indices) < 2:
        return list(indices)
    values = _sample_rows(values)
    distances = compute_scale_distances(values)
    is_far = distances > FAR_DISTANCE
    difference_counts = 2 * is_far.astype(int)
    if len(values) >= MIN_ROW_COUNT and not is_far.all():
        typical_distance = np.median(distances[~is_far])
        difference_counts += distances > max(OUTLIER_DISTANCE, OUTLIER_RATIO * typical_distance)
        difference_counts += _find_type_mismatches(values, ~is_far)
        difference_counts += _find_uncorrelated_columns(values, ~is_far)
    difference_counts[0] += may_start_with_ids
    # Annotation comes in blocks, so an unusual column that it cuts off from the samples is more.
    regular = np.flatnonzero(difference_counts == 0)
    certain = np.flatnonzero(difference_counts > 1)
    if len(regular):
        difference_counts[: certain[certain < regular[0]].max(initial=0)] += 1
        difference_counts[certain[certain > regular[-1]].min(initial=len(indices)) :] += 1

    samples = [indices[position] for position in regular.tolist()]
    is_minority = 2 * len(samples) <= len(indices)
    is_ambiguous = difference_counts > 0 if is_minority else difference_counts == 1
    if not is_ambiguous.any():
        return samples
    ambiguous = [indices[position] for position in np.flatnonzero(is_ambiguous).tolist()]
    labels = format_labels([names[index] or str(index + 1) for index in ambiguous])
    with_ambiguous = setting("columns", format_selection(sorted(samples + ambiguous), names))
    without_ambiguous = setting("columns", format_selection(samples or ambiguous[1:], names))
    raise InputError(
        f"these columns differ from the other numeric ones, and may be annotation or samples: "
        f"{labels}; give {without_ambiguous} to leave them out, or {with_ambiguous} to use them"
    )


def validate_orientation(values: Values) -> None:
    """Raise an `InputError` if the columns of `values` may be the genes."""
    row_count, column_count = values.shape
    if 3 <= row_count < column_count:
        cause = f"there are more columns of numbers ({column_count:,}) than rows ({row_count:,})"
    elif (
        row_count >= MIN_ROW_COUNT
        and column_count >= 3
        and np.quantile(compute_scale_distances(values), 1 / 3) > UNSHARED_SCALE_DISTANCE
    ):
        cause = "the columns of numbers do not share one scale, as samples do"
    else:
        return
    raise InputError(
        f"{cause}; give {setting('transpose', True)} if each row is a sample, or "
        f"{setting('transpose', False)} if each row is a gene"
    )


def compute_scale_distances(values: Values) -> Values:
    """Return how far each column's deciles are from those of the largest group of columns.

    The distance is the mean of |g(decile) − g(reference decile)|, where g(x) = asinh((x − m)/s)
    for the group's median m and interquartile range s. It is linear within the group's range,
    and logarithmic outside it.
    """
    values = _sample_rows(values)
    deciles = _compute_quantiles(values, np.linspace(0.1, 0.9, 9))
    # The group is the largest set of columns whose magnitudes are within a factor of 10.
    magnitudes = np.abs(deciles).mean(axis=0)
    order = np.argsort(magnitudes, kind="stable")
    stops = np.searchsorted(magnitudes[order], 10 * magnitudes[order], side="right")
    start = int((stops - np.arange(len(order))).argmax())
    group = order[start : stops[start]]

    lower, centre, upper = np.median(_compute_quantiles(values[:, group], [0.25, 0.5, 0.75]), 1)
    pooled = np.nan_to_num(values[:, group], nan=centre)
    # The quartiles of sparse counts coincide, and those of a few rows say little.
    has_quartiles = upper > lower and len(values) >= MIN_ROW_COUNT
    spread = upper - lower if has_quartiles else np.ptp(pooled) or abs(centre) or 1
    transformed = np.arcsinh((deciles - centre) / spread)
    reference = np.median(transformed[:, group], axis=1, keepdims=True)
    return np.asarray(np.abs(transformed - reference).mean(axis=0))


def _sample_rows(values: Values) -> Values:
    """Return evenly spaced rows, with NaN in place of an infinity."""
    rows = values[:: -(-len(values) // _MAX_SAMPLED_ROWS)]
    return np.where(np.isfinite(rows), rows, np.nan)


def _compute_quantiles(values: Values, probabilities: Any) -> Values:
    """Return a row for each probability. Unlike `np.nanquantile`, this has no loop over columns."""
    last_ranks = (np.count_nonzero(~np.isnan(values), axis=0) - 1).clip(0)
    ranks = np.rint(np.outer(probabilities, last_ranks)).astype(np.intp)
    return np.nan_to_num(np.take_along_axis(np.sort(values, axis=0), ranks, axis=0))


def _find_type_mismatches(values: Values, is_reference: Mask) -> Mask:
    """Return the columns of integers among columns of fractions, or the reverse."""
    nonzero_counts = np.count_nonzero(np.nan_to_num(values), axis=0)
    fraction_rates = np.count_nonzero(values % 1 > 0, axis=0) / nonzero_counts.clip(1)
    typical_rate = np.median(fraction_rates[is_reference])
    is_mismatch = fraction_rates == 0 if typical_rate > 0.7 else fraction_rates > typical_rate + 0.7
    return np.asarray(is_mismatch & (nonzero_counts >= MIN_ROW_COUNT))


def _find_uncorrelated_columns(values: Values, is_reference: Mask) -> Mask:
    """Return the columns that do not rank the rows as the others do, if the others agree."""
    row_medians = _compute_quantiles(values[:, is_reference].T, [0.5]).T
    filled = np.column_stack([row_medians, np.where(np.isnan(values), row_medians, values)])
    # Twice the mid-rank, so that tied values share one.
    ranks = np.array(
        [
            np.searchsorted(ordered, column) + np.searchsorted(ordered, column, side="right")
            for column, ordered in zip(filled.T, np.sort(filled.T), strict=True)
        ],
        float,
    )
    ranks -= ranks.mean(axis=1, keepdims=True)
    ranks /= np.linalg.norm(ranks, axis=1, keepdims=True).clip(1)
    correlations = ranks[1:] @ ranks[0]
    typical = np.median(correlations[is_reference])
    # In Fisher's z, a gap of 4 standard errors is not sampling error.
    z_gaps = np.arctanh(typical.clip(-0.999, 0.999)) - np.arctanh(correlations.clip(-0.999, 0.999))
    is_lower = (correlations < 0.6 * typical) & (z_gaps * np.sqrt(len(values) - 3) > 4)
    return np.asarray(is_lower & (typical > MIN_SHARED_CORRELATION))
