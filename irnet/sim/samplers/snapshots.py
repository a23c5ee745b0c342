"""Many networks of one size, as flat arrays that kernels can measure."""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from irnet.model.nucleus import Nucleus
from irnet.sim.samplers.hints import borrowed
from irnet.support.jit import helper, kernel

SPAN = np.dtype([(name, np.int64) for name in ("first_node", "nodes", "first_edge", "edges")])


class Snapshots(NamedTuple):
    """Each run's span of `degrees` and of `edges`, in which its stored nodes count from 0.

    An edge runs from a node to its host. In a tree that is its parent, whose own edge comes
    earlier. A sampler stores networks in one of three ways:

    * Every node, `by_arrival`.
    * Of a tree, only the nucleus. The leaves show in the degrees of their hosts.
    * One node for each class of twins, with the number of its members in `twins`.

    In the last two, the node whose number by arrival is ``followed[i]`` is also stored on its own,
    as number ``places[run, i]``.
    """

    size: int
    spans: NDArray[Any]
    degrees: NDArray[np.int64]
    edges: NDArray[np.int32]
    twins: NDArray[np.int64] = np.empty(0, np.int64)
    followed: NDArray[np.int64] = np.empty(0, np.int64)
    places: NDArray[np.int64] = np.empty((0, 0), np.int64)
    by_arrival: bool = False

    def only(self, runs: NDArray[np.intp]) -> Snapshots:
        """Return the snapshots of some runs."""
        places = self.places[runs] if len(self.followed) else self.places
        return self._replace(spans=self.spans[runs], places=places)

    def place_of(self, node: int) -> NDArray[np.int64]:
        """Return the number under which each run stores a node, given by its arrival."""
        if self.by_arrival:
            return np.full(len(self.spans), node)
        return self.places[:, self.followed.tolist().index(node)].copy()

    def scratch(self, *width: int, dtype: Any = np.int64) -> NDArray[Any]:
        """Return working space with an entry for each stored node of any one run."""
        return np.empty((*width, self.spans["nodes"].max(initial=0)), dtype)

    def edges_of(self, run: int, most_twins: int | None = None) -> NDArray[np.int64]:
        """Return one run's edges, with at most `most_twins` of the nodes that are stored as one."""
        nodes, stored = self._stored(run)
        edges, degrees = stored.astype(np.int64), self.degrees[nodes]
        if len(degrees) == self.size:
            return edges
        if len(self.twins):
            # No node has one of several twins as its host, so only the first ends are repeated.
            members = self.twins[nodes].clip(max=most_twins or self.size)
            first, copies = members.cumsum() - members, members[edges[:, 0]]
            edges = np.repeat(first[edges], copies, axis=0)
            edges[:, 0] += np.arange(len(edges)) - np.repeat(copies.cumsum() - copies, copies)
            return edges
        leaves = degrees - np.bincount(edges.ravel(), minlength=len(degrees))
        hosts = np.repeat(np.arange(len(degrees)), leaves.clip(0, most_twins))
        leaf_edges = np.column_stack([len(degrees) + np.arange(len(hosts)), hosts])
        return np.concatenate([edges, leaf_edges])

    def nucleus_of(self, run: int) -> Nucleus:
        """Return one run's tree. Unless it is stored by arrival, no node may be followed."""
        nodes, edges = self._stored(run)
        degrees = self.degrees[nodes]
        count = np.count_nonzero(degrees > 1)
        parents = np.full(count, -1)
        if self.by_arrival:
            order = np.empty(count, np.int64)
            _order_of_joining(edges, np.full(self.size, -1, np.int32), order, parents)
            degrees = degrees[order]
        else:
            parents[1:] = edges[:, 1]
        children = np.bincount(parents[1:], minlength=count)
        return Nucleus(parents, degrees[:count] - children - (parents >= 0))

    def _stored(self, run: int) -> tuple[slice, NDArray[np.int32]]:
        first_node, nodes, first_edge, edges = self.spans[run].item()
        return slice(first_node, first_node + nodes), self.edges[first_edge : first_edge + edges]


def by_arrival(size: int, edges: NDArray[np.int32], first_edges: Any, counts: Any) -> Snapshots:
    """Return networks of `size` nodes, from where each one's edges begin and how many they are."""
    runs = len(first_edges)
    spans = np.empty(runs, SPAN)
    spans["first_node"], spans["nodes"] = np.arange(runs) * size, size
    spans["first_edge"], spans["edges"] = first_edges, counts
    snapshots = Snapshots(size, spans, np.zeros(runs * size, np.int64), edges, by_arrival=True)
    _count_degrees(snapshots)
    return snapshots


@helper
def stored_graph(snapshots: Snapshots, run: int) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Return the degrees of one run's stored nodes, and the edges among them."""
    span = snapshots.spans[run]
    degrees = snapshots.degrees[span.first_node : span.first_node + span.nodes]
    edges = snapshots.edges[span.first_edge : span.first_edge + span.edges]
    return borrowed(degrees), borrowed(edges)


@numba.njit(inline="always")  # A helper cannot return a lone view.
def stored_twins(snapshots: Snapshots, run: int) -> NDArray[np.int64]:
    """Return one run's part of `twins`, for `members`."""
    span = snapshots.spans[run]
    return borrowed(snapshots.twins[span.first_node : span.first_node + span.nodes])


@helper
def members(twins: NDArray[np.int64], node: Any) -> int:
    """Return how many nodes a stored node stands for."""
    return twins[np.uint64(node)] if len(twins) else 1


@helper
def unstored_leaves(snapshots: Snapshots, run: int) -> int:
    """Return how many leaves of one run show only in the degrees of their hosts."""
    return 0 if len(snapshots.twins) else snapshots.size - snapshots.spans[run].nodes


@helper
def count_unstored_leaves(snapshots: Snapshots, run: int, leaves: NDArray[np.int64]) -> None:
    """Write down how many of those leaves each stored node has."""
    degrees, edges = stored_graph(snapshots, run)
    any_unstored = unstored_leaves(snapshots, run) > 0
    for node in range(len(degrees)):
        leaves[node] = degrees[node] if any_unstored else 0
    for edge in range(len(edges) * any_unstored):
        leaves[np.uint32(edges[edge, 0])] -= 1
        leaves[np.uint32(edges[edge, 1])] -= 1


@kernel
def _count_degrees(snapshots: Snapshots) -> None:
    for run in range(len(snapshots.spans)):
        degrees, edges = stored_graph(snapshots, run)
        for edge in range(len(edges)):
            degrees[np.uint32(edges[edge, 0])] += 1
            degrees[np.uint32(edges[edge, 1])] += 1


@kernel
def _order_of_joining(
    edges: NDArray[np.int32],
    state: NDArray[np.int32],
    order: NDArray[np.int64],
    parents: NDArray[np.int64],
) -> None:
    """Replay a tree's edges, and number each node as it gets its second one.

    The `state` of a node is -1 before its first edge, then -2 - v for its one neighbour v, and
    then its number in the nucleus. That neighbour is in the nucleus by then, unless none is.
    """
    count = 0
    for edge in range(len(edges)):
        for end in range(2):
            node, other = edges[edge, end], edges[edge, 1 - end]
            if state[node] == -1:
                state[node] = -2 - other
            elif state[node] < 0:
                order[count], parents[count] = node, max(state[-2 - state[node]], -1)
                state[node], count = count, count + 1
