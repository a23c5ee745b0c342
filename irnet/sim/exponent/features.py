"""Local features of an IR tree's nucleus, and how fast the growth rule changes each of them.

A nucleus node has degree d and l leaves. Describe it by x = 1/d and y = (d - l)/d, which both
vanish at a hub, and call x^i y^j a monomial of order i + j. A feature is a product of monomials,
of total order at most `ORDER`, summed over all the nodes, all the links or all the two-link paths
of the nucleus. On a link or a path every factor has an order of at least 1, because a hub passes
on no influence.

The drift of a feature F is GF = N E[F(N + 1) - F(N) | the tree at N]. Two events change a node:

* it gains a leaf, at rate l + Σ 1/d over its neighbours in the nucleus;
* it promotes one of its leaves to the nucleus, with d = 2 and l = 1, at rate l/d.

Each event changes one node, so a product drifts by Leibniz's rule, plus the new terms that end
at a promoted leaf.
"""

from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from irnet.sim.running.moments import Floats
from irnet.sim.samplers.snapshots import Snapshots, stored_graph
from irnet.support.jit import helper, kernel

Links = NDArray[np.int32]

ORDER = 5

# Monomials are numbered 1, x, y, x², xy, y², ...
_X, _Y = 1, 2
_ORDERS = np.array([order for order in range(ORDER + 1) for _ in range(order + 1)])
_MONOMIALS = len(_ORDERS)
_AT_PROMOTED_LEAF = 0.5**_ORDERS

_ENDS = [(i, j) for i in range(1, _MONOMIALS) for j in range(1, i + 1)]
_LINKS = np.array([(i, j) for i, j in _ENDS if _ORDERS[i] + _ORDERS[j] <= ORDER])
_PATHS = np.array(
    [
        (i, middle, j)
        for i, j in _ENDS
        for middle in range(1, _MONOMIALS)
        if _ORDERS[i] + _ORDERS[middle] + _ORDERS[j] <= ORDER
    ]
)
_SUMMED_AROUND = int(_PATHS.max()) + 1

FEATURES = _MONOMIALS + len(_LINKS) + len(_PATHS)
NUCLEUS_SIZE = 0
"""The feature that sums the monomial 1."""

VALUE, DRIFT = range(2)

# A sum over nodes vectorises only if its terms may be added in any order.
_summing = numba.njit(fastmath={"reassoc", "contract"}, error_model="numpy", _nrt=False)


class _Factors(NamedTuple):
    """Tables with a row for each monomial and a column for each node."""

    own: Floats
    drift: Floats
    promoting: Floats  # the value after a promotion, times the rate of promotions
    around: Floats  # `own`, summed over the neighbours in the nucleus
    drift_around: Floats


@kernel
def measure(nuclei: Snapshots, features: Floats) -> None:
    """Fill an array that is indexed by run, by `VALUE` or `DRIFT`, and by feature."""
    for run in range(len(features)):
        degrees, links = stored_graph(nuclei, run)
        _measure_one(degrees.astype(np.float64), links, features[run, VALUE], features[run, DRIFT])


@numba.njit
def _measure_one(degree: Floats, links: Links, values: Floats, drifts: Floats) -> None:
    """Work in the arithmetic of `degree`, so that the same source can be run on fractions."""
    tables = np.empty((5, _MONOMIALS, len(degree)), degree.dtype)
    factors = _Factors(tables[0], tables[1], tables[2], tables[3], tables[4])
    _fill_own(factors, degree, links, np.empty((2, len(degree)), degree.dtype))
    _fill_around(factors, links)
    for i in range(_MONOMIALS):
        values[i], drifts[i] = _over_nodes(factors, i)
    for row in range(len(_LINKS)):
        feature = _MONOMIALS + row
        values[feature], drifts[feature] = _over_links(factors, _LINKS[row, 0], _LINKS[row, 1])
    for row in range(len(_PATHS)):
        feature = _MONOMIALS + len(_LINKS) + row
        i, middle, j = _PATHS[row, 0], _PATHS[row, 1], _PATHS[row, 2]
        values[feature], drifts[feature] = _over_paths(factors, i, middle, j)


@helper
def _fill_own(factors: _Factors, degree: Floats, links: Links, scratch: Floats) -> None:
    own, drift, promoting, _, _ = factors
    nodes, leaves, gains = len(degree), scratch[0], scratch[1]
    for v in range(nodes):
        leaves[v] = gains[v] = degree[v]
    for link in range(len(links)):
        u, v = links[link, 0], links[link, 1]
        leaves[u] -= 1
        leaves[v] -= 1
        gains[u] += 1 / degree[v] - 1
        gains[v] += 1 / degree[u] - 1
    # Two tables first hold the values after a gain and after a promotion.
    for table, gained, promoted in ((own, 0, 0), (drift, 1, 0), (promoting, 0, 1)):
        for v in range(nodes):
            x = 1 / (degree[v] + gained)
            table[0, v], table[_X, v], table[_Y, v] = 1, x, (degree[v] - leaves[v] + promoted) * x
        for i in range(_Y + 1, _MONOMIALS):
            order = _ORDERS[i]
            lower, variable = (i - order, _X) if _ORDERS[i - order] < order else (i - order - 1, _Y)
            for v in range(nodes):
                table[i, v] = table[lower, v] * table[variable, v]
    for i in range(_MONOMIALS):
        for v in range(nodes):
            promotions, now = leaves[v] * own[_X, v], own[i, v]
            drift[i, v] = gains[v] * (drift[i, v] - now) + promotions * (promoting[i, v] - now)
            promoting[i, v] *= promotions


@helper
def _fill_around(factors: _Factors, links: Links) -> None:
    own, drift, _, around, drift_around = factors
    for i in range(1, _SUMMED_AROUND):
        for v in range(own.shape[1]):
            around[i, v] = drift_around[i, v] = 0
    for link in range(len(links)):
        u, v = links[link, 0], links[link, 1]
        for i in range(1, _SUMMED_AROUND):
            around[i, u] += own[i, v]
            around[i, v] += own[i, u]
            drift_around[i, u] += drift[i, v]
            drift_around[i, v] += drift[i, u]


@_summing
def _over_nodes(factors: _Factors, i: int) -> tuple[float, float]:
    own, drift, promoting, _, _ = factors
    new = _AT_PROMOTED_LEAF[i]
    total, total_drift = 0, 0
    for v in range(own.shape[1]):
        total += own[i, v]
        total_drift += drift[i, v] + promoting[0, v] * new
    return total, total_drift


@_summing
def _over_links(factors: _Factors, i: int, j: int) -> tuple[float, float]:
    own, drift, promoting, around, drift_around = factors
    new_i, new_j = _AT_PROMOTED_LEAF[i], _AT_PROMOTED_LEAF[j]
    total, total_drift = 0, 0
    for v in range(own.shape[1]):
        total += own[i, v] * around[j, v]
        total_drift += (drift[i, v] * around[j, v] + own[i, v] * drift_around[j, v]) + (
            promoting[i, v] * new_j + new_i * promoting[j, v]
        )
    return total, total_drift


@_summing
def _over_paths(factors: _Factors, i: int, middle: int, j: int) -> tuple[float, float]:
    """Sum over walks of two steps by their middle, less those that turn back by their end."""
    own, drift, promoting, around, drift_around = factors
    new_i, new_j = _AT_PROMOTED_LEAF[i], _AT_PROMOTED_LEAF[j]
    total, total_drift = 0, 0
    for v in range(own.shape[1]):
        ends = around[i, v] * around[j, v]
        ends_drift = drift_around[i, v] * around[j, v] + around[i, v] * drift_around[j, v]
        new_ends = new_i * around[j, v] + around[i, v] * new_j
        back = own[i, v] * own[j, v]
        back_drift = drift[i, v] * own[j, v] + own[i, v] * drift[j, v]
        total += own[middle, v] * ends - back * around[middle, v]
        total_drift += (
            (drift[middle, v] * ends + own[middle, v] * ends_drift)
            - (back_drift * around[middle, v] + back * drift_around[middle, v])
            + promoting[middle, v] * new_ends
        )
    return total, total_drift
