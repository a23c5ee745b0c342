"""The graph that every method works on, whose nodes may stand for whole groups of nodes.

A partition is an array of labels ``0 .. K-1``. Merging the nodes of each label gives a graph of
the same kind, which holds Zhang's N_k, L_kk and L_kl. A link counts as much as its weight.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array

from irnet.support.jit import kernel

Array = NDArray[Any]
Matrix = Any  # a dense or a sparse array

LARGEST_DENSE = 300
"""Up to this many nodes, dense linear algebra is the faster kind."""


@dataclass(frozen=True, eq=False)
class Graph:
    """Each linked pair once, with its weight; and each node's size and volume.

    A node's volume is the total weight at the nodes that it stands for: without weights, the sum
    of their degrees.
    """

    tails: Array
    heads: Array
    weights: Array
    sizes: Array
    volumes: Array

    @classmethod
    def simple(cls, tails: Array, heads: Array, order: int, weights: Array | None = None) -> Graph:
        """Return the graph with these edges on the nodes ``0 .. order-1``."""
        tails, heads = (np.ascontiguousarray(ends, np.int32) for ends in (tails, heads))
        weights = np.ones(len(tails)) if weights is None else weights
        volumes = _strengths(tails, heads, weights, order)
        return cls(tails, heads, weights, np.broadcast_to(1, order), volumes)

    @property
    def order(self) -> int:
        """The number of nodes."""
        return len(self.sizes)

    @cached_property
    def is_weighted(self) -> bool:
        """Whether any link has a weight other than one."""
        return bool((self.weights != 1).any())

    @cached_property
    def degrees(self) -> Array:
        """The number of neighbours of each node."""
        return _degrees(self.tails, self.heads, self.order)

    @cached_property
    def outside(self) -> Array:
        """The weight that leaves each node: Σ_{l≠k} L_kl."""
        return _strengths(self.tails, self.heads, self.weights, self.order)

    @cached_property
    def inside(self) -> Array:
        """Twice the weight within each node: L_kk."""
        return self.volumes - self.outside

    @cached_property
    def adjacency(self) -> csr_array:
        """The links between distinct nodes. It does not depend on the order of the edges."""
        half = csr_array((self.weights, (self.tails, self.heads)), (self.order, self.order))
        return half + half.T

    @cached_property
    def matrix(self) -> Matrix:
        """The adjacency matrix, which is dense if it is small."""
        if self.order > LARGEST_DENSE:
            return self.adjacency
        half = np.zeros((self.order, self.order))
        half[self.tails, self.heads] = self.weights
        return half + half.T

    @cached_property
    def components(self) -> Array:
        """The partition into connected components, in the order of their first nodes."""
        return _components(self.tails, self.heads, self.order)

    @property
    def is_forest(self) -> bool:
        """Whether the graph has no cycle."""
        return len(self.tails) == self.order - count_of(self.components)

    def reweighted(self, weights: Array | None) -> Graph:
        """Return the simple graph with other weights, or with none."""
        return Graph.simple(self.tails, self.heads, self.order, weights)

    def merged(self, labels: Array) -> Graph:
        """Return the graph with one node for each label, and its links in order."""
        count, labels = count_of(labels), labels.astype(np.int32, copy=False)
        tails, heads, weights = _cut_links(self.tails, self.heads, self.weights, labels)
        if count <= LARGEST_DENSE:
            table = np.bincount(tails * count + heads, weights, count**2).astype(float)
            pairs = np.flatnonzero(table).astype(np.int32)
            (tails, heads), weights = np.divmod(pairs, count), table[pairs]
        else:
            links = coo_array((weights, (tails, heads)), (count, count)).tocsr().tocoo()
            (tails, heads), weights = links.coords, links.data
        sizes, volumes = _totals(labels, self.sizes, self.volumes, count)
        return Graph(tails, heads, weights, sizes, volumes)

    def induced(self, kept: Array) -> Graph:
        """Return the simple graph on the nodes that a mask keeps."""
        if kept.all():
            return self
        position = np.cumsum(kept, dtype=np.int32) - 1
        edges = np.flatnonzero(kept[self.tails] & kept[self.heads])
        tails, heads = position[self.tails[edges]], position[self.heads[edges]]
        return Graph.simple(tails, heads, int(position[-1]) + 1, self.weights[edges])

    def subgraphs(self, labels: Array, wanted: Array) -> Iterator[tuple[Array, Graph]]:
        """Yield the nodes of each label in `wanted`, and the simple graph on them."""
        if not len(wanted):
            return
        if not labels.any():
            yield np.arange(self.order), self
            return
        nodes = np.argsort(labels, kind="stable")
        inner = np.flatnonzero(labels[self.tails] == labels[self.heads])
        edges = inner[np.argsort(labels[self.tails[inner]], kind="stable")]
        bounds = np.arange(count_of(labels) + 1)
        node_offsets = np.searchsorted(labels[nodes], bounds)
        edge_offsets = np.searchsorted(labels[self.tails[edges]], bounds)
        position = np.empty(self.order, np.int32)
        position[nodes] = np.arange(self.order) - node_offsets[labels[nodes]]
        for label in wanted:
            members = nodes[node_offsets[label] : node_offsets[label + 1]]
            links = edges[edge_offsets[label] : edge_offsets[label + 1]]
            tails, heads = position[self.tails[links]], position[self.heads[links]]
            yield members, Graph.simple(tails, heads, len(members), self.weights[links])


def count_of(labels: Array) -> int:
    """Return the number of modules of a partition."""
    return int(labels.max()) + 1


def compact(labels: Array) -> Array:
    """Renumber non-negative labels so that none is skipped."""
    used = np.zeros(count_of(labels), bool)
    used[labels] = True
    return (np.cumsum(used) - 1)[labels]


def largest_first(labels: Array) -> Array:
    """Renumber modules by falling size, and equal ones by their first node."""
    labels = labels.astype(np.int32, copy=False)
    sizes, firsts = _sizes_and_firsts(labels, count_of(labels))
    return np.argsort(np.lexsort((firsts, -sizes))).astype(np.int32)[labels]


def intersection(first: Array, second: Array) -> Array:
    """Return the partition that parts two nodes if either of these does."""
    return np.unique(first.astype(np.int64) * count_of(second) + second, return_inverse=True)[1]


@kernel
def _degrees(tails: Array, heads: Array, order: int) -> Array:
    degrees = np.zeros(order, np.int32)
    for edge in range(len(tails)):
        degrees[tails[edge]] += 1
        degrees[heads[edge]] += 1
    return degrees


@kernel
def _strengths(tails: Array, heads: Array, weights: Array, order: int) -> Array:
    """Return s_u = Σ_v w_uv for each node."""
    strengths = np.zeros(order)
    for edge in range(len(tails)):
        strengths[tails[edge]] += weights[edge]
        strengths[heads[edge]] += weights[edge]
    return strengths


@kernel
def _totals(labels: Array, sizes: Array, volumes: Array, count: int) -> tuple[Array, Array]:
    """Add up the sizes and the volumes of each label's nodes."""
    module_sizes, module_volumes = np.zeros(count, np.int64), np.zeros(count)
    for node in range(len(labels)):
        module_sizes[labels[node]] += sizes[node]
        module_volumes[labels[node]] += volumes[node]
    return module_sizes, module_volumes


@kernel
def _sizes_and_firsts(labels: Array, count: int) -> tuple[Array, Array]:
    """Count each label's nodes, and find the first of them."""
    sizes, firsts = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for node in range(len(labels) - 1, -1, -1):
        sizes[labels[node]] += 1
        firsts[labels[node]] = node
    return sizes, firsts


@kernel
def _cut_links(
    tails: Array, heads: Array, weights: Array, labels: Array
) -> tuple[Array, Array, Array]:
    """List the links between different labels: the lower label, the higher, and the weight."""
    lower, higher, kept = np.empty_like(tails), np.empty_like(tails), np.empty_like(weights)
    count = 0
    for edge in range(len(tails)):
        one, other = labels[tails[edge]], labels[heads[edge]]
        lower[count], higher[count], kept[count] = min(one, other), max(one, other), weights[edge]
        count += one != other
    return lower[:count], higher[:count], kept[:count]


@kernel
def _components(tails: Array, heads: Array, order: int) -> Array:
    """Label the components by union-find, in which each node points to an earlier one."""
    parents = np.empty(order, np.int32)
    for node in range(order):
        parents[node] = node
    for edge in range(len(tails)):
        one, other = tails[edge], heads[edge]
        # Rem's algorithm: climb from both ends, and splice the later path into the earlier.
        while parents[one] != parents[other]:
            if parents[one] < parents[other]:
                one, other = other, one
            parents[one], one = parents[other], parents[one]
    count = 0
    for node in range(order):
        is_first = parents[node] == node
        parents[node] = count if is_first else parents[parents[node]]
        count += is_first
    return parents
