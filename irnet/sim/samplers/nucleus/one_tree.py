"""Grow one nucleus after another, and record each at every size."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.model.shapes import Shape
from irnet.sim.random import draws
from irnet.sim.random.draws import Stream
from irnet.sim.samplers.nucleus.events import BATCH, NODE, SPARE_SLOTS, TOTALS, Tree, complete, leap
from irnet.support.jit import helper, kernel

LOG_ODDS = 64 * math.log(2)
SMALLEST_BATCHED = 30


class Measurements(NamedTuple):
    """Each run's nucleus at each size, and the arrays of `Snapshots`, which may be empty."""

    counts: NDArray[np.int64]
    spans: NDArray[Any]
    degrees: NDArray[np.int64]
    edges: NDArray[np.int32]
    followed: NDArray[np.int64]
    places: NDArray[np.int64]


def stored_start(start: Shape, *, with_leaves: bool) -> tuple[list[int], NDArray[np.int64]]:
    """Return the starting nodes to store, and for each its parent's place and its other leaves.

    A single edge has no nucleus. Unless its leaves are stored, it gives way to the next tree.
    """
    if start.size == 2 and not with_leaves:
        start = start.joined_to([0])
    kept = [with_leaves or len(row) > 1 for row in start.neighbours]
    order = [node for node in start.distances(kept.index(True)) if kept[node]]
    place = {node: index for index, node in enumerate(order)}
    rows = []
    for index, node in enumerate(order):
        linked = [place[other] for other in start.neighbours[node] if kept[other]]
        rows.append((min(linked) if index else -1, len(start.neighbours[node]) - len(linked)))
    return order, np.array(rows)


def new_tree(start: NDArray[np.int64], room: int) -> Tree:
    """Return a tree with room for so many stored nodes. Memory is taken only as it fills."""
    nodes = np.empty(max(room, len(start)) + SPARE_SLOTS + 2, NODE)
    totals = np.zeros(1, TOTALS)
    totals["smallest_batched"], totals["log_odds"] = SMALLEST_BATCHED, LOG_ODDS
    return Tree(nodes, totals, start, draws.new_record(BATCH))


@kernel
def grow_nuclei(tree: Tree, sizes: NDArray[np.int64], stream: Stream, out: Measurements) -> bool:
    """Grow and measure one tree after another. Return False if out of room.

    The places of followed nodes that are in the starting tree are the caller's to fill in.
    """
    totals, used = tree.totals[0], 0
    draws.seed_bank(tree.batch[0].bank, stream)
    for run in range(len(out.counts)):
        restart(tree, stream)
        index = coming = 0
        while coming < len(out.followed) and out.followed[coming] < totals.known:
            coming += 1
        while index < len(sizes):
            # Node J arrives when the tree has J nodes.
            follows = coming < len(out.followed) and out.followed[coming] < sizes[index]
            size = out.followed[coming] if follows else sizes[index]
            if totals.known < size:
                leap(tree, stream, size)
                complete(tree, stream, size)
            if totals.count + 2 >= len(tree.nodes):
                return False
            if follows:
                _reveal_leaves(tree, stream, size)
                out.places[run, coming] = _add_stored_node(tree, stream)
                coming += 1
            else:
                used = note_size(tree, stream, sizes, index, run, out, used)
                index += 1
            if used < 0:
                return False
    return True


@helper
def note_size(
    tree: Tree,
    stream: Stream,
    sizes: NDArray[np.int64],
    index: int,
    run: int,
    out: Measurements,
    used: int,
) -> int:
    """Measure a tree that has reached a size. Return the places then used, or -1 if too many."""
    count, keeps_graphs = tree.totals[0].count, len(out.degrees) > 0
    # If the tree started with three nodes, a single edge is its first node and one leaf.
    is_edge = sizes[index] < tree.totals[0].known
    out.counts[run, index] = count - is_edge
    for number in range(count if len(out.followed) else 0):
        out.counts[run, index] -= tree.nodes[number].leaves + tree.nodes[number].links == 1
    if not is_edge and (keeps_graphs or index < len(sizes) - 1):
        _reveal_leaves(tree, stream, sizes[index])
    if not keeps_graphs:
        return 0
    if used + count > len(out.degrees):
        return -1
    span = out.spans[index, run]
    span.first_node, span.nodes, span.first_edge, span.edges = used, count, used + 1, count - 1
    for number in range(count):
        node = tree.nodes[number]
        out.degrees[used + number] = node.leaves + node.links - is_edge
        out.edges[used + number, 0], out.edges[used + number, 1] = number, node.parent
    return used + count


@helper
def restart(tree: Tree, stream: Stream) -> None:
    """Go back to the starting tree, where L leaves weigh a gamma variable of shape L."""
    totals = tree.totals[0]
    totals.count, totals.known, totals.clock = 0, len(tree.start), 1.0
    totals.weight = totals.intensity = 0.0
    for index in range(len(tree.start)):
        node, leaves = tree.nodes[_store(tree, tree.start[index, 0])], tree.start[index, 1]
        node.weight = node.spent = draws.gamma(stream, float(leaves)) if leaves else 0.0
        node.leaves = leaves
        totals.known += leaves
        totals.weight += node.weight


@helper
def _store(tree: Tree, parent: int) -> int:
    """Store one more node, with no leaves, and return its place."""
    place = tree.totals[0].count
    node = tree.nodes[place]
    node.weight = node.spent = node.leaves = 0.0
    node.links, node.parent, node.child = parent >= 0, parent, -1
    if parent >= 0:
        above = tree.nodes[parent]
        node.sibling, above.child = above.child, place
        above.links += 1
    tree.totals[0].count += 1
    return place


@helper
def _add_stored_node(tree: Tree, stream: Stream) -> int:
    """Take one plain step of the growth rule, where no leaf is unseen, and store the newcomer."""
    nodes, totals = tree.nodes, tree.totals[0]
    # Number each stored node, and then its leaves. A leaf that is the target redirects to it.
    host, target = 0, draws.below(stream, int(totals.known))
    while target > nodes[host].leaves:
        host, target = host + 1, target - int(nodes[host].leaves) - 1
    if target == 0:
        node = nodes[host]
        rank = draws.below(stream, int(node.leaves) + node.links)
        if rank >= node.links:
            node.leaves -= 1
            lost = node.weight * draws.least_uniform(draws.exponential(stream), node.leaves)
            node.weight, totals.weight = node.weight - lost, totals.weight - lost
            node.spent = node.weight * totals.clock
            host = _store(tree, host)
        elif rank == node.links - 1 and host > 0:
            host = node.parent
        else:
            host = node.child
            for _ in range(rank):
                host = nodes[host].sibling
    totals.known += 1
    return _store(tree, host)


@helper
def _reveal_leaves(tree: Tree, stream: Stream, size: int) -> None:
    """Share out the unseen leaves of a tree of `size` nodes: a multinomial in the intensities Λ."""
    totals, nodes = tree.totals[0], tree.nodes
    missing = size - int(totals.known)
    # For now `spent` holds Σ Λ up to each node. Sums from the other end would cancel.
    length = weight = 0.0
    for index in range(totals.count):
        node = nodes[index]
        length += max(node.weight * totals.clock - node.spent, 0.0)
        node.spent, weight = length, weight + node.weight
    if missing and totals.ended_by_birth:
        # The last leaf was born at this very instant, and so falls by the present weights.
        index, rest = 0, draws.uniform(stream) * weight - nodes[0]["weight"]
        while rest > 0 and index < totals.count - 1:
            index += 1
            rest -= nodes[index]["weight"]
        nodes[index]["leaves"] += 1
        missing -= 1
    for index in range(totals.count - 1, -1, -1):
        node = nodes[index]
        before = nodes[index - 1]["spent"] if index else 0.0
        if missing:
            born = draws.binomial(stream, missing, (node.spent - before) / node.spent)
            node.leaves += born
            missing -= born
        node.spent = node.weight * totals.clock
    totals.known, totals.intensity = size, 0.0
