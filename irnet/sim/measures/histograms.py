"""Bins and counts: of a value across runs, and of the degrees or distances within a network."""

from math import floor, log2
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.model import Model
from irnet.model.observables import Observable
from irnet.sim.measures.quantities import Quantity
from irnet.sim.running.moments import Floats
from irnet.sim.samplers.snapshots import (
    Snapshots,
    members,
    stored_graph,
    stored_twins,
    unstored_leaves,
)
from irnet.support.intrinsics import leading_zeros
from irnet.support.jit import helper, kernel

_OCTAVE_BITS = 4
_PER_OCTAVE = 1 << _OCTAVE_BITS
_LARGEST_WHOLE = 2**62


def rank_of(quantity: Quantity) -> int:
    """Return m for the m-th largest degree, and 0 for any other quantity."""
    if isinstance(quantity, Observable) and quantity.kind in ("max-degree", "degree-rank"):
        return quantity.index or 1
    return 0


def fixed_edges(quantity: Quantity, size: int, model: Model, bins: int) -> NDArray[np.int64] | None:
    """Return the bins of a count with known bounds. Those of other values follow from the runs."""
    if not (isinstance(quantity, Observable) and quantity.whole):
        return None
    low, high = quantity.bounds(model, size)
    if low < 0 or high == np.inf:
        return None
    if not (rank := rank_of(quantity)):
        return widening_edges(max(size, int(high)))
    # The other nodes take at least `links` ends each.
    most_edges = int(Observable("edges").bounds(model, size)[1])
    stop = min(size - 1, (2 * most_edges - model.links * (size - rank)) // rank) + 1
    bins = min(bins, stop)
    return np.array([stop * index // bins for index in range(bins + 1)])


def widening_edges(largest: int) -> NDArray[np.int64]:
    """Return a bin for each value up to 31, and then 16 for each doubling."""
    largest = min(largest, _LARGEST_WHOLE)
    octaves = range(1, largest.bit_length())
    wide = [step << octave for octave in octaves for step in range(_PER_OCTAVE, 2 * _PER_OCTAVE)]
    return np.array([k for k in (*range(2 * _PER_OCTAVE), *wide) if k <= largest] + [largest + 1])


def bin_values(values: Floats, edges: NDArray[np.int64]) -> Floats:
    """Return, for each bin, the sum over runs of its count and of that count's square."""
    counts = np.bincount(edges.searchsorted(values, "right") - 1, minlength=len(edges) - 1)
    return np.array([counts, counts], np.float64)


def bin_degrees(snapshots: Snapshots, edges: NDArray[np.int64]) -> Floats:
    """Return the same sums for the degrees of all nodes, in `widening_edges`."""
    sums = np.zeros((2, len(edges) - 1))
    _bin_degrees(snapshots, np.zeros(len(edges) - 1, np.int64), sums)
    return sums


def added(first: Floats, second: Floats) -> Floats:
    """Add two such arrays of sums, of which one may have more bins."""
    shorter, longer = sorted((first, second), key=np.size)
    total = longer.copy()
    total[:, : shorter.shape[1]] += shorter
    return total


def as_groups(values: Floats) -> Floats:
    """Make each value a group: a column of its least, its greatest, its count and its fractions."""
    return np.array([values, values, np.ones(len(values)), values % 1 != 0])


def regrouped(groups: Floats, bins: int) -> Floats:
    """Merge the groups that share an even bin.

    The width is a power of two, so it only ever merges whole bins as more runs widen the range.
    """
    groups = groups[:, groups[0].argsort()]
    _, firsts = np.unique(np.floor(groups[0] / _width(groups, bins)), return_index=True)
    merges = (np.minimum, np.maximum, np.add, np.add)
    return np.array(
        [merge.reduceat(row, firsts) for merge, row in zip(merges, groups, strict=True)]
    )


def even_bins(groups: Floats, bins: int) -> tuple[NDArray[Any], Floats]:
    """Return the edges of some groups' bins, as integers if all values are, and the counts."""
    whole = not groups[3].any() and abs(groups[:2]).max() < _LARGEST_WHOLE / 4
    width = max(_width(groups, bins), whole)
    cells = np.floor(groups[0] / width)
    counts = np.bincount((cells - cells[0]).astype(np.intp), groups[2])
    edges = (cells[0] + np.arange(len(counts) + 1)) * width
    return edges.astype(np.int64 if whole else np.float64), np.asarray(counts, np.float64)


def _width(groups: Floats, bins: int) -> float:
    """Return the least power of two whose multiples cut the range into at most so many bins."""
    low, high = groups[0].min(), groups[1].max()
    # Bins are never so narrow that they would tell values apart by their rounding.
    span = max(high - low, 1e-9 * abs(high), np.finfo(np.float32).tiny)
    width = 2.0 ** floor(log2(span / bins))
    while floor(high / width) - floor(low / width) >= max(bins, 2):
        width *= 2
    return width


@kernel
def _bin_degrees(snapshots: Snapshots, counts: NDArray[np.int64], sums: Floats) -> None:
    for run in range(len(snapshots.spans)):
        (degrees, _), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        counts[1] = unstored_leaves(snapshots, run)
        for node in range(len(degrees)):
            counts[_widening_bin(degrees[node])] += members(twins, node)
        for index in range(len(counts)):
            count, counts[index] = float(counts[index]), 0
            sums[0, index] += count
            sums[1, index] += count * count


@helper
def _widening_bin(k: int) -> int:
    octave = max(63 - _OCTAVE_BITS - leading_zeros(np.uint64(k)), 0)
    return _PER_OCTAVE * octave + (k >> octave)
