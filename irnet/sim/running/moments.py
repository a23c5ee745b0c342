"""Means and covariances over runs, in a form that is pooled from chunk to chunk."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.support.jit import kernel

Floats = NDArray[np.float64]

Totals = Mapping[str, Any]
"""Named arrays or numbers that sum up some runs. Numbers resume from a file as 0-d arrays."""

_POOLING = {"lowest": np.minimum, "highest": np.maximum}


def moments_of(rows: Floats) -> dict[str, Any]:
    """Sum up some runs, each a row of measurements.

    The ``comoment`` is Σ (x - mean)(x - mean)ᵀ, since raw squares would cancel at large sizes.
    """
    runs, columns = rows.shape
    mean, lowest, highest, deviation = np.zeros((4, columns))
    comoment = np.zeros((columns, columns))
    _fill_means(np.ascontiguousarray(rows), mean, lowest, highest)
    _fill_comoment(np.ascontiguousarray(rows), mean, deviation, comoment)
    return {"runs": runs, "mean": mean, "comoment": comoment, "lowest": lowest, "highest": highest}


def pooled(totals: Totals, chunk: Totals) -> dict[str, Any]:
    """Return the totals with one more chunk. What `moments_of` does not give is simply added.

    >>> both = pooled(moments_of(np.array([[1.0], [2.0]])), moments_of(np.array([[6.0]])))
    >>> both["runs"].item(), both["mean"].item(), both["comoment"].item()
    (3, 3.0, 14.0)
    """
    if not totals:
        return dict(chunk)
    merged = {name: _POOLING.get(name, np.add)(totals[name], chunk[name]) for name in chunk}
    if "comoment" in chunk:
        shift, share = chunk["mean"] - totals["mean"], chunk["runs"] / merged["runs"]
        merged["mean"] = totals["mean"] + shift * share
        merged["comoment"] += np.outer(shift, shift) * (totals["runs"] * share)
    return merged


def covariance_of_means(totals: Totals) -> Floats:
    """Return the covariance of the means of at least two runs."""
    runs = float(totals["runs"])
    return np.asarray(totals["comoment"] / (runs - 1) / runs)


@kernel
def _fill_means(rows: Floats, mean: Floats, lowest: Floats, highest: Floats) -> None:
    """Sum in a fixed order, which a BLAS would not promise, and so that a constant stays exact."""
    runs, columns = rows.shape
    for column in range(columns):
        total = 0.0
        first = low = high = rows[0, column]
        for run in range(runs):
            value = rows[run, column]
            total, low, high = total + (value - first), min(low, value), max(high, value)
        mean[column], lowest[column], highest[column] = first + total / runs, low, high


@kernel
def _fill_comoment(rows: Floats, mean: Floats, deviation: Floats, comoment: Floats) -> None:
    runs, columns = rows.shape
    for run in range(runs):
        for column in range(columns):
            deviation[column] = rows[run, column] - mean[column]
        for row in range(columns):
            for column in range(columns):
                comoment[row, column] += deviation[row] * deviation[column]
