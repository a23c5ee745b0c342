"""Distances in trees. Reading the edges backwards meets every node before its parent."""

import numpy as np
from numpy.typing import NDArray

from irnet.sim.samplers.snapshots import Snapshots, count_unstored_leaves, stored_graph
from irnet.support.jit import helper, kernel
from irnet.support.resources import require_memory


def diameter(snapshots: Snapshots) -> NDArray[np.int64]:
    """Return each run's longest distance."""
    values = np.empty(len(snapshots.spans), np.int64)
    _diameter(snapshots, snapshots.scratch(), values)
    return values


def eccentricity(snapshots: Snapshots, places: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return each run's greatest distance from one stored node."""
    values = np.empty(len(snapshots.spans), np.int64)
    _eccentricity(snapshots, places, snapshots.scratch(2), values)
    return values


def mean_distance(snapshots: Snapshots) -> NDArray[np.float64]:
    """Return each run's mean distance."""
    values = np.empty(len(snapshots.spans))
    _mean_distance(snapshots, snapshots.scratch(), values)
    return values


def distance_counts(snapshots: Snapshots) -> NDArray[np.float64]:
    """Return the number of pairs of nodes in each run (row) at each distance."""
    shape, scratch = (len(snapshots.spans), diameter(snapshots).max() + 1), snapshots.scratch(3)
    counts, room = np.zeros(shape), 4 * scratch.shape[1]
    while needed := _count_distances(snapshots, scratch, np.empty(room), counts):
        counts[:], room = 0, 2 * needed
        require_memory(8 * room, "counting the distances in so deep a tree")
    return counts


@kernel
def _diameter(snapshots: Snapshots, height: NDArray[np.int64], values: NDArray[np.int64]) -> None:
    for run in range(len(values)):
        count_unstored_leaves(snapshots, run, height)
        values[run] = _find_heights(snapshots, run, height)


@helper
def _find_heights(snapshots: Snapshots, run: int, height: NDArray[np.int64]) -> int:
    """Turn each node's count of unstored leaves into its height, and return the diameter.

    A longest path joins the two highest branches of some node.
    """
    degrees, edges = stored_graph(snapshots, run)
    longest = min(height[0], 2)
    for node in range(len(degrees)):
        height[node] = height[node] > 0
    for edge in range(len(edges) - 1, -1, -1):
        child, parent = np.uint32(edges[np.uint64(edge), 0]), np.uint32(edges[np.uint64(edge), 1])
        longest = max(longest, height[child] + 1 + height[parent])
        height[parent] = max(height[parent], height[child] + 1)
    return longest


@kernel
def _eccentricity(
    snapshots: Snapshots,
    places: NDArray[np.int64],
    scratch: NDArray[np.int64],
    values: NDArray[np.int64],
) -> None:
    """Go up from the node to the root. Any node off that path is one farther than its parent."""
    leaves, distance = scratch[0], scratch[1]
    for run in range(len(values)):
        degrees, edges = stored_graph(snapshots, run)
        count_unstored_leaves(snapshots, run, leaves)
        for node in range(len(degrees)):
            distance[node] = 0 if node == places[run] else -1
        for edge in range(len(edges) - 1, -1, -1):
            if distance[edges[edge, 0]] >= 0:
                distance[edges[edge, 1]] = distance[edges[edge, 0]] + 1
        for edge in range(len(edges)):
            if distance[edges[edge, 0]] < 0:
                distance[edges[edge, 0]] = distance[edges[edge, 1]] + 1
        farthest = 0
        for node in range(len(degrees)):
            farthest = max(farthest, distance[node] + (leaves[node] > 0))
        values[run] = farthest


@kernel
def _mean_distance(
    snapshots: Snapshots, descendants: NDArray[np.int64], values: NDArray[np.float64]
) -> None:
    """The distances sum to Σ s (N - s) over the edges, for the s nodes on one side of each."""
    size = float(snapshots.size)
    for run in range(len(values)):
        degrees, edges = stored_graph(snapshots, run)
        count_unstored_leaves(snapshots, run, descendants)
        total = (size - len(degrees)) * (size - 1)
        for edge in range(len(edges) - 1, -1, -1):
            side = descendants[edges[edge, 0]] + 1
            descendants[edges[edge, 1]] += side
            total += side * (size - side)
        values[run] = total / (size * (size - 1) / 2)


@kernel
def _count_distances(
    snapshots: Snapshots,
    scratch: NDArray[np.int64],
    profiles: NDArray[np.float64],
    counts: NDArray[np.float64],
) -> int:
    """Join each subtree to its parent's. Return 0, or the length that `profiles` must have.

    A node's profile p(i) counts the nodes joined so far at depth i below it. Joining a child of
    profile c adds p(i) c(j) pairs at distance i + j + 1.
    """
    leaves, height, offset = scratch[0], scratch[1], scratch[2]
    for run in range(len(counts)):
        degrees, edges = stored_graph(snapshots, run)
        count_unstored_leaves(snapshots, run, leaves)
        for node in range(len(degrees)):
            height[node] = leaves[node]
        _find_heights(snapshots, run, height)
        length = 0
        for node in range(len(degrees)):
            offset[node], length = length, length + height[node] + 1
        if length > len(profiles):
            return length
        for place in range(length):
            profiles[place] = 0
        for node in range(len(degrees)):
            profiles[offset[node]] = 1
            if leaves[node]:
                profiles[offset[node] + 1] = leaves[node]
                counts[run, 1] += leaves[node]
            if leaves[node] > 1:
                counts[run, 2] += leaves[node] * (leaves[node] - 1.0) / 2
        for edge in range(len(edges) - 1, -1, -1):
            child, parent = edges[edge, 0], edges[edge, 1]
            for i in range(height[parent] + 1):
                above = profiles[offset[parent] + i]
                if above == 0:
                    break
                for j in range(height[child] + 1):
                    counts[run, i + j + 1] += above * profiles[offset[child] + j]
            for j in range(height[child] + 1):
                profiles[offset[parent] + j + 1] += profiles[offset[child] + j]
    return 0
