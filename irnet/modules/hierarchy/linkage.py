"""Average linkage on a sparse graph: join the two groups whose P = L/(N_i N_j) is greatest.

Following nearest neighbours from group to group ends at two that are each other's nearest. Those
can be joined at once, and the rest of that chain stays valid (the nearest-neighbour chain method).
"""

from typing import NamedTuple

import numpy as np

from irnet.modules.graph import Array, Graph
from irnet.support.jit import helper, kernel

END = -1


class _Lists(NamedTuple):
    """Each group's links as a linked list, so that two groups' lists join in one step.

    An entry names a node. `owners` leads from that to the group which has since absorbed it.
    """

    first: Array
    last: Array
    following: Array
    targets: Array
    weights: Array
    owners: Array


def average_linkage(graph: Graph) -> list[tuple[int, int, float]]:
    """List the joins, each after those of its parts: the group kept, that absorbed, and their L."""
    links = graph.adjacency
    starts, stops = links.indptr[:-1].astype(np.int64), links.indptr[1:].astype(np.int64)
    following = np.arange(1, links.nnz + 1)
    following[stops[stops > starts] - 1] = END
    lists = _Lists(
        np.where(stops > starts, starts, END),
        stops - 1,
        following,
        links.indices.astype(np.int64),
        links.data.copy(),
        np.arange(graph.order),
    )
    joins, between = np.empty((graph.order, 2), np.int64), np.empty(graph.order)
    entries, chain = np.full(graph.order, END), np.empty(graph.order, np.int64)
    count = _join_all(lists, graph.sizes.astype(float), entries, chain, joins, between)
    return list(zip(*joins[:count].T.tolist(), between[:count].tolist(), strict=True))


@helper
def _owner(owners: Array, node: int) -> int:
    while owners[node] != node:
        owners[node] = owners[owners[node]]
        node = owners[node]
    return node


@helper
def _nearest(lists: _Lists, sizes: Array, entries: Array, group: int, favoured: int) -> int:
    """Return the entry of a group's nearest neighbour, which is `favoured` on a tie, or END.

    First reduce its list to one entry for each neighbour. `entries` is scratch space, all END.
    """
    entry, kept, lists.first[group] = lists.first[group], END, END
    while entry != END:
        other, following = _owner(lists.owners, lists.targets[entry]), lists.following[entry]
        if entries[other] != END:
            lists.weights[entries[other]] += lists.weights[entry]
        elif other != group:
            entries[other], lists.targets[entry], lists.following[entry] = entry, other, kept
            if kept == END:
                lists.last[group] = entry
            kept = lists.first[group] = entry
        entry = following
    entry, best, most = kept, END, 0.0
    while entry != END:
        other = lists.targets[entry]
        entries[other], density = END, lists.weights[entry] / (sizes[other] * sizes[group])
        if density > most or (density == most and other == favoured):
            best, most = entry, density
        entry = lists.following[entry]
    return best


@kernel
def _join_all(
    lists: _Lists, sizes: Array, entries: Array, chain: Array, joins: Array, between: Array
) -> int:
    """Fill in `joins` and `between` until no two groups are linked, and return how many."""
    count = 0
    for start in range(len(sizes)):
        length = 0
        while True:
            if length == 0:
                chain[0], length = _owner(lists.owners, start), 1
            group, previous = chain[length - 1], chain[length - 2] if length > 1 else END
            entry = _nearest(lists, sizes, entries, group, previous)
            if entry == END:
                break
            if lists.targets[entry] != previous:
                chain[length] = lists.targets[entry]
                length += 1
                continue
            joins[count, 0], joins[count, 1], between[count] = previous, group, lists.weights[entry]
            count += 1
            length -= 2
            lists.owners[group] = previous
            sizes[previous] += sizes[group]
            lists.following[lists.last[previous]] = lists.first[group]
            lists.last[previous] = lists.last[group]
    return count
