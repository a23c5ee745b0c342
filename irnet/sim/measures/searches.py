"""Distances in networks with cycles, by breadth-first searches of the stored nodes.

Twins are equally far from every other node, and at distance 2 from one another.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.samplers.snapshots import Snapshots, members, stored_graph, stored_twins
from irnet.support.jit import helper, kernel

_WORD_BITS = 64


class _Search(NamedTuple):
    """Node v has ``neighbours[offsets[v] : offsets[v + 1]]``. A distance of -1 is not yet known."""

    offsets: NDArray[np.int64]
    neighbours: NDArray[np.int32]
    distance: NDArray[np.int32]
    queue: NDArray[np.int32]


def diameter(snapshots: Snapshots) -> NDArray[np.int64]:
    """Return each run's longest distance."""
    values = np.empty(len(snapshots.spans), np.int64)
    _diameter(snapshots, _new_search(snapshots), snapshots.scratch(2, dtype=np.int32), values)
    return values


def eccentricity(snapshots: Snapshots, places: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return each run's greatest distance from one node that is stored on its own."""
    values = np.empty(len(snapshots.spans), np.int64)
    _eccentricity(snapshots, _new_search(snapshots), places, values)
    return values


def distance_counts(snapshots: Snapshots) -> NDArray[np.float64]:
    """Return the number of pairs of nodes in each run (row) at each distance."""
    counts = np.zeros((len(snapshots.spans), diameter(snapshots).max() + 1))
    _count_distances(snapshots, snapshots.scratch(3, dtype=np.uint64), counts)
    return counts


def mean_distance(snapshots: Snapshots) -> NDArray[np.float64]:
    """Return each run's mean distance."""
    counts = distance_counts(snapshots)
    return (counts * np.arange(counts.shape[1])).sum(axis=1) / counts.sum(axis=1)


def _new_search(snapshots: Snapshots) -> _Search:
    distance, queue = snapshots.scratch(2, dtype=np.int32)
    neighbours = np.empty(2 * snapshots.spans["edges"].max(), np.int32)
    return _Search(np.empty(len(queue) + 1, np.int64), neighbours, distance, queue)


@kernel
def _eccentricity(
    snapshots: Snapshots, search: _Search, places: NDArray[np.int64], values: NDArray[np.int64]
) -> None:
    for run in range(len(values)):
        _begin(search, snapshots, run)
        values[run] = search.distance[search.queue[_search(search, places[run]) - 1]]


@kernel
def _diameter(
    snapshots: Snapshots, search: _Search, bounds: NDArray[np.int32], values: NDArray[np.int64]
) -> None:
    """Search from one node after another, until no other can be the end of a longer path.

    A search from u, whose farthest node is e away, bounds the eccentricity of each v between
    max(d, e - d) and e + d, where d is their distance. Searches start by turns from the open node
    with the highest upper bound and from the searchable one with the lowest lower bound.
    """
    distance, queue, lower, upper = search.distance, search.queue, bounds[0], bounds[1]
    for run in range(len(values)):
        degrees, _ = stored_graph(snapshots, run)
        _begin(search, snapshots, run)
        for node in range(len(degrees)):
            lower[node], upper[node] = 0, len(degrees)
        longest, central = 2 if len(degrees) < snapshots.size else 0, True
        while True:
            remote, hub = _next_sources(degrees, lower, upper, longest)
            if remote < 0:
                break
            reached = _search(search, hub if central else remote)
            farthest = distance[queue[reached - 1]]
            longest, central = max(longest, farthest), not central
            for place in range(reached):
                node = queue[place]
                away, distance[node] = distance[node], -1
                lower[node] = max(lower[node], away, farthest - away)
                upper[node] = min(upper[node], farthest + away)
        values[run] = longest


@helper
def _next_sources(
    degrees: NDArray[np.int64], lower: NDArray[np.int32], upper: NDArray[np.int32], longest: int
) -> tuple[int, int]:
    """Return the open node that may be most remote (or -1), and the likeliest unknown centre."""
    remote = hub = -1
    for node in range(len(degrees)):
        if upper[node] > longest and (remote < 0 or upper[node] > upper[remote]):
            remote = node
        if lower[node] < upper[node] and (
            hub < 0 or (lower[node], -degrees[node]) < (lower[hub], -degrees[hub])
        ):
            hub = node
    return remote, hub if hub >= 0 else remote


@helper
def _begin(search: _Search, snapshots: Snapshots, run: int) -> None:
    """List the neighbours of one run's stored nodes, and forget all distances."""
    degrees, edges = stored_graph(snapshots, run)
    offsets = search.offsets
    for node in range(len(degrees)):
        offsets[node + 1], search.distance[node] = 0, -1
    offsets[0] = 0
    for edge in range(len(edges)):
        for end in range(2):
            offsets[edges[edge, end]] += 1
    for node in range(len(degrees)):
        offsets[node + 1] += offsets[node]
    for edge in range(len(edges)):
        for end in range(2):
            offsets[edges[edge, end]] -= 1
            search.neighbours[offsets[edges[edge, end]]] = edges[edge, 1 - end]


@helper
def _search(search: _Search, source: int) -> int:
    """Search breadth first, and return how many nodes are in the queue."""
    offsets, neighbours, distance, queue = search
    queue[0], distance[source] = source, 0
    done, reached = 0, 1
    while done < reached:
        node = queue[done]
        done += 1
        for place in range(offsets[node], offsets[node + 1]):
            other = neighbours[place]
            if distance[other] < 0:
                distance[other], queue[reached] = distance[node] + 1, other
                reached += 1
    return reached


@kernel
def _count_distances(
    snapshots: Snapshots, bits: NDArray[np.uint64], counts: NDArray[np.float64]
) -> None:
    """Search from 64 sources at once. Bit i of a node's word says that source i has reached it."""
    reached, newest, coming = bits[0], bits[1], bits[2]
    for run in range(len(counts)):
        (degrees, edges), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        for first in range(0, len(degrees), _WORD_BITS):
            for node in range(len(degrees)):
                is_source = first <= node < first + _WORD_BITS
                reached[node] = newest[node] = np.uint64(is_source) << np.uint64(node % _WORD_BITS)
                coming[node] = 0
            for distance in range(1, counts.shape[1]):
                for edge in range(len(edges)):
                    u, v = np.uint32(edges[edge, 0]), np.uint32(edges[edge, 1])
                    coming[u] |= newest[v]
                    coming[v] |= newest[u]
                pairs = 0.0
                for node in range(len(degrees)):
                    newest[node] = coming[node] & ~reached[node]
                    reached[node] |= newest[node]
                    pairs += members(twins, node) * _sources(newest[node], twins, first)
                counts[run, distance] += pairs / 2
                if pairs == 0:
                    break
        for node in range(len(twins)):
            if twins[node] > 1:
                counts[run, 2] += twins[node] * (twins[node] - 1.0) / 2


@helper
def _count_ones(word: np.uint64) -> int:
    """LLVM makes one instruction of this loop."""
    count = 0
    while word:
        word, count = word & (word - np.uint64(1)), count + 1
    return count


@helper
def _sources(word: np.uint64, twins: NDArray[np.int64], first: int) -> float:
    """Count the nodes that a word's bits stand for, where bit 0 is stored node `first`."""
    if not len(twins):
        return float(_count_ones(word))
    total = 0
    while word:
        lower = word - np.uint64(1)
        total += twins[first + _count_ones(lower & ~word)]
        word &= lower
    return float(total)
