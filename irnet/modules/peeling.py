"""Strip leaves from a graph until none is left, which needs no adjacency lists.

Each node keeps its degree and the XOR of its neighbours, which for a leaf is its one neighbour.
What remains is the 2-core, with one root from each component that is a tree.
"""

from typing import NamedTuple

import numpy as np

from irnet.modules.graph import Array, Graph
from irnet.support.jit import kernel


class Peeling(NamedTuple):
    """The nodes removed, children first, those remaining, and where each node hung.

    A node's anchor is the remaining node above it. One that remains is its own parent and anchor.
    """

    removed: Array
    remaining: Array
    parents: Array
    anchors: Array


def peel(graph: Graph, spared: Array | None = None) -> Peeling:
    """Remove nodes whose degree is one, except those listed as `spared`."""
    degrees = graph.degrees.copy()
    if spared is not None:
        degrees[spared] += 2
    parents, removed = np.zeros_like(degrees), np.empty_like(degrees)
    anchors = np.arange(graph.order, dtype=np.int32)
    removed = removed[: _strip(graph.tails, graph.heads, degrees, parents, removed, anchors)]
    remaining = np.flatnonzero(degrees >= 0).astype(np.int32)
    parents[remaining] = remaining
    return Peeling(removed, remaining, parents, anchors)


def without_pendant_trees(graph: Graph, spared: Array | None = None) -> tuple[Array, Array]:
    """Return a mask of the nodes that remain, and each node's anchor as a place among those."""
    peeling = peel(graph, spared)
    kept = np.zeros(graph.order, bool)
    kept[peeling.remaining] = True
    places = np.empty(graph.order, np.int32)
    places[peeling.remaining] = np.arange(len(peeling.remaining))
    return kept, places[peeling.anchors]


@kernel
def _strip(
    tails: Array, heads: Array, degrees: Array, neighbours: Array, queue: Array, anchors: Array
) -> int:
    """Work through a queue of leaves, and return how many were removed.

    Those end up at the head of the queue, with degree −1 and their parents in `neighbours`.
    """
    for edge in range(len(tails)):
        neighbours[tails[edge]] ^= heads[edge]
        neighbours[heads[edge]] ^= tails[edge]
    removed = place = queued = 0
    for node in range(len(degrees)):
        queue[queued] = node
        queued += degrees[node] == 1
    while place < queued:
        leaf = queue[place]
        place += 1
        if degrees[leaf] == 1:
            parent = neighbours[leaf]
            degrees[leaf] = -1
            degrees[parent] -= 1
            neighbours[parent] ^= leaf
            queue[removed] = leaf
            removed += 1
            if degrees[parent] == 1:
                queue[queued] = parent
                queued += 1
    for place in range(removed - 1, -1, -1):
        anchors[queue[place]] = anchors[neighbours[queue[place]]]
    return removed
