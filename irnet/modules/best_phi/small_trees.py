"""The best Φ of a small forest over exactly K connected modules, with nothing pruned.

As in `trees`, a partial solution describes the module still open at the top of a subtree. Here it
also counts the modules closed beneath, and the best solution of every kind is kept.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from irnet.modules.graph import Array, Graph, compact
from irnet.modules.peeling import Peeling

MOST_NODES = 24


class _Kind(NamedTuple):
    closed: int
    size: int
    cuts: int


_Solutions = dict[_Kind, tuple[float, tuple[int, ...]]]
"""For each kind, the Φ of the closed modules and the top node of each."""


def best_connected_count(graph: Graph, peeling: Peeling, count: int) -> Array:
    """Partition a peeled forest into `count` modules, which must be no fewer than its trees."""
    solutions: list[_Solutions] = [{_Kind(0, 1, 0): (0.0, ())} for _ in range(graph.order)]
    for child in peeling.removed.tolist():
        parent = peeling.parents[child]
        options = solutions[child] | _closed(solutions[child], child, cuts=1)
        solutions[parent] = _combined(solutions[parent], options, count)
    whole: _Solutions = {_Kind(0, 0, 0): (0.0, ())}
    for root in peeling.remaining.tolist():
        whole = _combined(whole, _closed(solutions[root], root, cuts=0), count)
    _, tops = whole[_Kind(count, 0, 0)]
    labels = np.arange(graph.order)
    for node in peeling.removed[::-1]:
        if node not in tops:
            labels[node] = labels[peeling.parents[node]]
    return compact(labels)


def _closed(solutions: _Solutions, top: int, cuts: int) -> _Solutions:
    """End the open module at its top node, which has this many links above it."""
    options = (
        ((phi + 2 - (2 + kind.cuts + cuts) / kind.size, (*tops, top)), kind.closed + 1)
        for kind, (phi, tops) in solutions.items()
    )
    return {_Kind(closed, 0, cuts): solution for solution, closed in sorted(options)}


def _combined(first: _Solutions, second: _Solutions, most: int) -> _Solutions:
    best: _Solutions = {}
    for (one, (phi, tops)), (other, (more, others)) in product(first.items(), second.items()):
        kind = _Kind(one.closed + other.closed, one.size + other.size, one.cuts + other.cuts)
        if kind.closed <= most and (kind not in best or phi + more > best[kind][0]):
            best[kind] = phi + more, tops + others
    return best
