"""Triangles and clustering. A triangle is a node and two of its hosts that are linked."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.sim.samplers.snapshots import Snapshots, members, stored_graph, stored_twins
from irnet.support.jit import helper, kernel

_index: Any = np.uint64  # Unsigned indices spare Numba's test for negative ones.


class _Hosts(NamedTuple):
    """Node v has ``nodes[offsets[v] : offsets[v + 1]]`` as its hosts."""

    offsets: NDArray[np.int64]
    nodes: NDArray[np.int32]


def triangles_and_clustering(snapshots: Snapshots) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Return each run's number of triangles, and its mean clustering coefficient."""
    runs, scratch = len(snapshots.spans), snapshots.scratch(2)
    offsets = np.empty(scratch.shape[1] + 1, np.int64)
    hosts = _Hosts(offsets, np.empty(snapshots.spans["edges"].max(), np.int32))
    triangles, clustering = np.empty(runs, np.int64), np.empty(runs)
    _count(snapshots, hosts, scratch, triangles, clustering)
    return triangles, clustering


@kernel
def _count(
    snapshots: Snapshots,
    hosts: _Hosts,
    scratch: NDArray[np.int64],
    triangles: NDArray[np.int64],
    clustering: NDArray[np.float64],
) -> None:
    """The clustering of a node of degree k that is in t triangles is t / C(k, 2)."""
    (offsets, nodes), at_node, marked_by = hosts, scratch[0], scratch[1]
    for run in range(len(triangles)):
        (degrees, edges), twins = stored_graph(snapshots, run), stored_twins(snapshots, run)
        _list_hosts(len(degrees), edges, hosts)
        for node in range(len(degrees)):
            at_node[node], marked_by[node] = 0, -1
        total = 0
        for u in range(len(degrees)):
            first, stop = offsets[_index(u)], offsets[_index(u + 1)]
            for place in range(first, stop):
                marked_by[_index(nodes[_index(place)])] = u
            for place in range(first, stop):
                v = _index(nodes[_index(place)])
                for other in range(offsets[v], offsets[v + _index(1)]):
                    w = _index(nodes[_index(other)])
                    if marked_by[w] == u:
                        copies = members(twins, u)
                        at_node[_index(u)] += 1
                        at_node[v] += copies
                        at_node[w] += copies
                        total += copies
        coefficients = 0.0
        for node in range(len(degrees)):
            pairs = max(degrees[node] * (degrees[node] - 1.0) / 2, 1.0)
            coefficients += members(twins, node) * at_node[node] / pairs
        triangles[run], clustering[run] = total, coefficients / snapshots.size


@helper
def _list_hosts(size: int, edges: NDArray[np.int32], hosts: _Hosts) -> None:
    offsets, nodes = hosts
    for node in range(size + 1):
        offsets[node] = 0
    for edge in range(len(edges)):
        offsets[_index(edges[edge, 0])] += 1
    total = 0
    for node in range(size + 1):
        offsets[node] = total = total + offsets[node]
    for edge in range(len(edges)):
        node = _index(edges[edge, 0])
        offsets[node] = place = offsets[node] - 1
        nodes[_index(place)] = edges[edge, 1]
