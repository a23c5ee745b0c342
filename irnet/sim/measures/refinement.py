"""Canonical graph6 for many graphs with cycles, by colour refinement and individualisation.

A colour is a 64-bit hash. Refinement mixes each node's colour with the sum of its neighbours',
until no more nodes are told apart. If some still share a colour, one of those with the least is
singled out, and refinement goes on. Sorting the nodes by colour then numbers them canonically,
provided that every choice of the node to single out leads to the same graph. That is checked, and
the rare graph for which it fails is left to the caller.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from irnet.model import graph6
from irnet.sim.samplers.snapshots import Snapshots, stored_graph
from irnet.support.jit import helper, kernel

_word = np.uint64
_NO_TIE = _word(2**64 - 1)


class _Graph(NamedTuple):
    edges: NDArray[np.int32]
    sums: NDArray[np.uint64]  # for each node
    table: NDArray[np.uint64]  # of the colours seen, by their last bits; 0 is a free place


def canonical_codes(snapshots: Snapshots) -> list[str | None]:
    """Return each run's graph6, or None where the method fails. Every node must be stored."""
    size, runs = snapshots.size, len(snapshots.spans)
    letters = np.empty((runs, len(empty := graph6.encode(size, []))), np.uint8)
    letters[:] = np.frombuffer(empty.encode(), np.uint8)
    table, found = np.empty(4 << size.bit_length(), np.uint64), np.empty(runs, np.bool_)
    triangles = letters[:, len(graph6.opening(size)) :]
    _fill_codes(snapshots, snapshots.scratch(3, dtype=np.uint64), table, triangles, found)
    codes = (row.tobytes().decode() for row in letters)
    return [code if is_found else None for code, is_found in zip(codes, found, strict=True)]


@helper
def scrambled(number: Any) -> np.uint64:
    """Mix the bits of a number, as the SplitMix64 generator does."""
    bits = _word(number) + _word(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> _word(30))) * _word(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> _word(27))) * _word(0x94D049BB133111EB)
    return bits ^ (bits >> _word(31))


@kernel
def _fill_codes(
    snapshots: Snapshots,
    scratch: NDArray[np.uint64],
    table: NDArray[np.uint64],
    triangles: NDArray[np.uint8],
    found: NDArray[np.bool_],
) -> None:
    colours, trial, sums = scratch[0], scratch[1], scratch[2]
    for run in range(len(found)):
        _, edges = stored_graph(snapshots, run)
        graph = _Graph(edges, sums, table)
        _colour_twins(graph, colours, trial)
        found[run] = _make_distinct(graph, colours, trial)
        numbers = trial
        for node in range(len(colours)):
            numbers[node] = _count_below(colours, colours[node])
        for edge in range(len(edges) * found[run]):
            u, v = numbers[_word(edges[edge, 0])], numbers[_word(edges[edge, 1])]
            pair = np.int64(max(u, v) * (max(u, v) - _word(1)) // _word(2) + min(u, v))
            triangles[run, pair // 6] += 32 >> pair % 6


@helper
def _count_below(colours: NDArray[np.uint64], colour: np.uint64) -> int:
    count = 0
    for node in range(len(colours)):
        count += colours[node] < colour
    return count


@helper
def _colour_twins(graph: _Graph, colours: NDArray[np.uint64], own: NDArray[np.uint64]) -> None:
    """Colour each node by how many earlier ones are its twins, linked to it or not.

    Twins can be exchanged freely, so this costs no generality, and it removes most symmetry.
    """
    for node in range(len(own)):
        own[node] = scrambled(node)
    _sum_over_neighbours(graph, own)
    around = graph.sums
    for node in range(len(own)):
        own[node] += around[node]
        earlier = 0
        for other in range(node):
            earlier += (around[other] == around[node]) | (own[other] == own[node])
        colours[node] = scrambled(earlier)


@helper
def _make_distinct(graph: _Graph, colours: NDArray[np.uint64], trial: NDArray[np.uint64]) -> bool:
    """Give every node its own colour. Return whether no choice on the way made a difference."""
    tie = _refine(graph, colours)
    while tie != _NO_TIE:
        outcome = _word(0)
        for node in range(len(colours)):
            if colours[node] == tie:
                reached = _outcome(graph, colours, node, trial)
                if outcome and reached != outcome:
                    return False
                outcome = reached
        tie = _single_out(graph, colours, tie)
    return True


@helper
def _outcome(
    graph: _Graph, colours: NDArray[np.uint64], chosen: int, trial: NDArray[np.uint64]
) -> np.uint64:
    """Single out a node, and then always the first of a tie. Return a hash of the graph reached."""
    for node in range(len(colours)):
        trial[node] = colours[node]
    trial[chosen] = scrambled(~trial[chosen])
    tie = _refine(graph, trial)
    while tie != _NO_TIE:
        tie = _single_out(graph, trial, tie)
    total = _word(0)
    for node in range(len(trial)):
        total += trial[node]
    return total


@helper
def _single_out(graph: _Graph, colours: NDArray[np.uint64], tie: np.uint64) -> np.uint64:
    node = 0
    while colours[node] != tie:
        node += 1
    colours[node] = scrambled(~tie)
    return _refine(graph, colours)


@helper
def _refine(graph: _Graph, colours: NDArray[np.uint64]) -> np.uint64:
    """Refine until a round tells no more nodes apart. Return the least colour that is shared."""
    table, mask = graph.table, _word(len(graph.table) - 1)
    before, distinct, tie = -1, 0, _NO_TIE
    while distinct > before:
        _sum_over_neighbours(graph, colours)
        for node in range(len(colours)):
            colours[node] = scrambled(scrambled(colours[node]) + graph.sums[node])
        for place in range(len(table)):
            table[place] = 0
        before, distinct, tie = distinct, 0, _NO_TIE
        for node in range(len(colours)):
            colour = colours[node]
            slot = colour & mask
            while table[slot] != 0 and table[slot] != colour:
                slot = (slot + _word(1)) & mask
            is_new, table[slot] = table[slot] == 0, colour
            distinct, tie = distinct + is_new, tie if is_new else min(tie, colour)
    return tie


@helper
def _sum_over_neighbours(graph: _Graph, values: NDArray[np.uint64]) -> None:
    edges, sums, _ = graph
    for node in range(len(values)):
        sums[node] = 0
    for edge in range(len(edges)):
        u, v = np.uint32(edges[edge, 0]), np.uint32(edges[edge, 1])
        sums[u] += values[v]
        sums[v] += values[u]
