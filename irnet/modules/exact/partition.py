"""The exact optimum of Φ over all partitions of a small graph, connected modules or not.

A set of nodes is a bit mask. The best partition of a set is a module that holds its highest node,
and the best partition of the rest: about 3^(N-1)/2 steps in all. Terms of Φ are scaled by
lcm(1..N), so that every comparison is between integers.
"""

from math import lcm

import numpy as np

from irnet.errors import TooLargeError, setting
from irnet.modules.graph import Array, Graph
from irnet.support.jit import kernel

MOST_NODES = 20
IMPOSSIBLE = -(2**62)
LARGEST_VOLUME = 2**32
"""Whole weights with a larger total are rounded, so that the scaled terms fit in 64 bits."""


def exact_partition(graph: Graph, count: int | None) -> Array:
    """Return a partition of greatest Φ, into `count` modules or into any number.

    The weights must be whole numbers.
    """
    if graph.order > MOST_NODES:
        raise TooLargeError(
            f"the exact optimiser takes at most {MOST_NODES} nodes, not {graph.order:,}; "
            f"use {setting('method', 'phi')}"
        )
    terms = _scaled_terms(graph)
    # tables[j] holds the best Φ of each set in j modules. Every module takes the highest
    # node left, so each table needs half the sets of the next.
    tables = [np.full(len(terms) // 2, IMPOSSIBLE)]
    tables[0][0] = 0
    if count is None:
        _add_module(terms, tables[0], tables[0])
    for taken in range((count or 1) - 1, 0, -1):
        tables.append(np.full(len(terms) >> taken, IMPOSSIBLE))
        _add_module(terms, tables[-2], tables[-1])

    labels = np.zeros(graph.order, np.intp)
    left, label = len(terms) - 1, 0
    while left:
        rests = np.arange(1 << left.bit_length() - 1)
        rests = rests[rests & left == rests]
        table = tables.pop() if count else tables[0]
        rest = int(rests[np.argmax(terms[left - rests] + table[rests])])
        labels[(left - rest) >> np.arange(graph.order) & 1 == 1] = label
        left, label = rest, label + 1
    return labels


def _scaled_terms(graph: Graph) -> Array:
    """Return the term in Φ of every set of nodes, times lcm(1..N)."""
    links = np.rint(graph.matrix / max(1, graph.volumes.sum() / LARGEST_VOLUME)).astype(np.int64)
    sets = np.arange(1 << graph.order)
    surplus, toward = np.zeros_like(sets), np.zeros_like(sets)
    for node in range(graph.order):
        # Adding a node to a set raises 2L_kk − V_k by 4 × (its weight toward the set) − its volume.
        for other in range(node):
            toward[1 << other : 2 << other] = toward[: 1 << other] + links[node, other]
        lower = slice(1 << node)
        surplus[1 << node : 2 << node] = surplus[lower] + 4 * toward[lower] - links[node].sum()
    sizes = np.bitwise_count(sets).astype(np.int64).clip(1)
    return surplus * (lcm(*range(1, graph.order + 1)) // sizes)


@kernel
def _add_module(terms: Array, fewer: Array, best: Array) -> None:
    """Fill `best` with one module more than `fewer` has. If they are one array, with any number."""
    highest = 1
    for nodes in range(1, len(best)):
        if nodes == 2 * highest:
            highest = nodes
        rest = others = nodes - highest
        most = terms[nodes] + fewer[0]
        while rest:
            most = max(most, terms[nodes - rest] + fewer[rest])
            rest = (rest - 1) & others
        best[nodes] = most
