"""Observables made from the degrees of the nodes."""

import numpy as np
from numpy.typing import NDArray

from irnet.model.observables import undefined_assortativity
from irnet.sim.samplers.snapshots import (
    Snapshots,
    count_unstored_leaves,
    members,
    stored_graph,
    stored_twins,
    unstored_leaves,
)
from irnet.support.intrinsics import leading_zeros
from irnet.support.jit import helper, kernel


def count_between(snapshots: Snapshots, least: int, most: int) -> NDArray[np.int64]:
    """Return the number of nodes in each run with a degree from `least` to `most`."""
    values = np.empty(len(snapshots.spans), np.int64)
    # No degree reaches the size, so a larger one changes nothing and need not fit a word.
    _count_between(snapshots, min(least, snapshots.size), min(most, snapshots.size), values)
    return values


def ranked(snapshots: Snapshots, rank: int) -> NDArray[np.int64]:
    """Return each run's degree of this rank, where the largest has rank 1."""
    values = np.empty(len(snapshots.spans), np.int64)
    _ranked(snapshots, rank, values)
    return values


def of_node(snapshots: Snapshots, node: int) -> NDArray[np.int64]:
    """Return the degree in each run of a node, given by its arrival."""
    return snapshots.degrees[snapshots.spans["first_node"] + snapshots.place_of(node)]


def hub_birth(snapshots: Snapshots) -> NDArray[np.int64]:
    """Return each run's earliest node of largest degree. Nodes must be stored by arrival."""
    by_run = snapshots.degrees.reshape(-1, snapshots.size)
    return by_run.argmax(axis=1)[snapshots.spans["first_node"] // snapshots.size]


def edge_count(snapshots: Snapshots) -> NDArray[np.int64]:
    """Return each run's number of edges, half the sum of its degrees."""
    values = np.empty(len(snapshots.spans), np.int64)
    _edge_count(snapshots, values)
    return values


def assortativity(snapshots: Snapshots) -> NDArray[np.float64]:
    """Return each run's correlation between the degrees at the two ends of a link."""
    values = np.empty(len(snapshots.spans))
    _assortativity(snapshots, snapshots.scratch(), values)
    if np.isnan(values).any():
        raise undefined_assortativity(snapshots.size)
    return values


@kernel
def _count_between(snapshots: Snapshots, least: int, most: int, values: NDArray[np.int64]) -> None:
    for run in range(len(values)):
        (degrees, _), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        leaves = unstored_leaves(snapshots, run) if least <= 1 <= most else 0
        stored = _reaching(degrees, twins, least) - _reaching(degrees, twins, most + 1)
        values[run] = leaves + stored


@helper
def _reaching(degrees: NDArray[np.int64], twins: NDArray[np.int64], least: int) -> int:
    """Count the stored nodes that reach a degree, and then their further twins. It vectorises."""
    count = 0
    for node in range(len(degrees)):
        count += degrees[node] >= least
    for node in range(len(twins)):
        count += (twins[node] - 1) * (degrees[node] >= least)
    return count


@kernel
def _ranked(snapshots: Snapshots, rank: int, values: NDArray[np.int64]) -> None:
    """Find the largest degree that `rank` nodes reach, one binary digit after another."""
    for run in range(len(values)):
        (degrees, _), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        high = 1
        for node in range(len(degrees)):
            high = max(high, degrees[node])
        low = high if rank == 1 else 1
        step = (1 << 63 - leading_zeros(np.uint64(high))) * (rank > 1)
        while step:
            low += step * (_reaching(degrees, twins, low + step) >= rank)
            step >>= 1
        values[run] = low


@kernel
def _edge_count(snapshots: Snapshots, values: NDArray[np.int64]) -> None:
    for run in range(len(values)):
        (degrees, _), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        ends = unstored_leaves(snapshots, run)
        for node in range(len(degrees)):
            ends += members(twins, node) * degrees[node]
        values[run] = ends // 2


@kernel
def _assortativity(
    snapshots: Snapshots, leaves: NDArray[np.int64], values: NDArray[np.float64]
) -> None:
    """Find 2 Σ_links (j - m)(k - m) / Σ_nodes k (k - m)², with m = Σ k² / Σ k.

    Taking off the mean first keeps the digits of a nearly regular network.
    """
    for run in range(len(values)):
        (degrees, edges), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        count_unstored_leaves(snapshots, run, leaves)
        ends = squares = unstored = float(unstored_leaves(snapshots, run))
        for node in range(len(degrees)):
            own_ends = float(members(twins, node) * degrees[node])
            ends, squares = ends + own_ends, squares + own_ends * degrees[node]
        mean = squares / ends
        variance, covariance = unstored * (1 - mean) ** 2, 0.0
        for node in range(len(degrees)):
            excess = degrees[node] - mean
            variance += members(twins, node) * degrees[node] * excess**2
            covariance += leaves[node] * excess * (1 - mean)
        for edge in range(len(edges)):
            u, v = np.uint32(edges[edge, 0]), np.uint32(edges[edge, 1])
            covariance += members(twins, u) * (degrees[u] - mean) * (degrees[v] - mean)
        values[run] = 2 * covariance / variance
