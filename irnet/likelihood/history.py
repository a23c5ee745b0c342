"""A network with its nodes in a possible order of arrival, and how much of that order is known."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from irnet.support.jit import kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class History:
    """One order in which a network could have grown. Nodes are numbered in that order.

    The data fix the order only up to ties. With no times, all the nodes of a tree tie; with a
    known root, all but node 0.

    Parameters
    ----------
    names, nodes
        Node i is called ``names[nodes[i]]``.
    edges
        The rows (newcomer, host), sorted by newcomer.
    ties
        For each node, the first node that it ties with.
    timed
        Whether the data give times of arrival.
    """

    names: Sequence[Hashable]
    nodes: Integers
    edges: Integers
    ties: Integers
    timed: bool

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    @cached_property
    def hosts(self) -> Integers:
        """In a tree, the node that each node joined. Node 0 is its own host."""
        return np.concatenate([[0], self.edges[:, 1]])

    @cached_property
    def degrees_and_inflows(self) -> tuple[Integers, Floats]:
        """The degree of each edge's host, and its Σ 1/k_u, just before the newcomer arrived."""
        return _degrees_and_inflows(self.edges)

    @property
    def candidates(self) -> int:
        """How many of the leading nodes may have come first."""
        return int(np.count_nonzero(self.ties == 0))

    def is_known_from(self, size: int) -> bool:
        """Whether the data fix the order of all the nodes after the first `size`."""
        return bool((self.ties[size:] == np.arange(size, self.size)).all())


@kernel
def _degrees_and_inflows(edges: Integers) -> tuple[Integers, Floats]:
    """A node reads the 1/k of its few earlier neighbours when asked, and tells them its own."""
    size = edges[-1, 0] + 1
    offsets = np.zeros(size + 1, np.int64)
    for edge in range(len(edges)):
        offsets[edges[edge, 0] + 1] += 1
    for node in range(size):
        offsets[node + 1] += offsets[node]
    degrees, from_later = np.zeros(size, np.int64), np.zeros(size)
    host_degrees, inflows = np.zeros(len(edges), np.int64), np.zeros(len(edges))
    for node in range(size):
        for edge in range(offsets[node], offsets[node + 1]):
            host = edges[edge, 1]
            host_degrees[edge], inflows[edge] = degrees[host], from_later[host]
            for earlier in range(offsets[host], offsets[host + 1]):
                inflows[edge] += 1 / degrees[edges[earlier, 1]]
        degrees[node] = offsets[node + 1] - offsets[node]
        for edge in range(offsets[node], offsets[node + 1]):
            host = edges[edge, 1]
            for earlier in range(offsets[host], offsets[host + 1]):
                from_later[edges[earlier, 1]] -= 1 / (degrees[host] * (degrees[host] + 1))
            from_later[host] += 1 / degrees[node]
            degrees[host] += 1
    return host_degrees, inflows
