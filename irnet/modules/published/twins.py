"""Merge twins, the nodes with the same neighbours and weights, which are most of an IR network.

The difference of two twins of degree d is an eigenvector of 2A − D, with the eigenvalue −d. Every
eigenvector orthogonal to those is equal on twins, and so comes from the merged graph.
"""

import numpy as np

from irnet.modules.graph import Array, Graph, compact
from irnet.modules.weights import STEP


def twin_classes(graph: Graph, kept: int) -> Array:
    """Return a partition into twins whose merging keeps the `kept` largest eigenvalues.

    Each twin that is left apart keeps one eigenvalue −d, so those of least degree are left.
    """
    # Sums of random 64-bit marks tell weighted sets of neighbours apart.
    marks = np.random.default_rng(0).integers(2**64, size=graph.order, dtype=np.uint64)
    sums = np.zeros_like(marks)
    factors = (graph.weights / STEP).astype(np.uint64) * 2 + 1
    np.add.at(sums, graph.tails, marks[graph.heads] * factors)
    np.add.at(sums, graph.heads, marks[graph.tails] * factors)
    _, firsts, classes = np.unique(sums, return_index=True, return_inverse=True)
    first_twin = firsts[classes]
    later = np.flatnonzero(first_twin != np.arange(graph.order))
    apart = later[np.argsort(graph.volumes[later], kind="stable")[:kept]]
    first_twin[apart] = apart
    return compact(first_twin)
