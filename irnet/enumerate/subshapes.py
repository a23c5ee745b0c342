"""Take one graph apart, in every order in which it can have grown.

Q(G) = P(G) · |Aut G| obeys Q(G) = Σ Q(G - v) · p(v's hosts | G - v), over every node v that can
have arrived last. We unroll that from G down to the start, and merge isomorphic sub-shapes on
the way, so only two levels are held at a time. A sub-shape is a count for each group of twins.
"""

from collections.abc import Iterator, Sequence
from itertools import compress, islice
from typing import Any

from flint import fmpq

from irnet.enumerate.exact import arithmetic_of
from irnet.enumerate.outlook import extrapolated
from irnet.errors import TooLargeError
from irnet.model import Model, TwinGraph, canonical
from irnet.model.branches import Replay
from irnet.model.closed_forms import attachment
from irnet.model.shapes import Shape
from irnet.support.progress import track

MOST_NODES = 100_000
# Work counts each removal once for every group of twins: roughly a microsecond.
MOST_WORK = 6 * 10**8
WORK_BEFORE_ESTIMATE = 3 * 10**6
WORK_PER_MOVE = 3  # of a rule that is replayed

Counts = tuple[int, ...]


def class_weight(shape: Shape, model: Model) -> Any:
    """Return P for a shape that has the node and edge counts of this model."""
    if shape.size > MOST_NODES:
        raise TooLargeError(f"the graph has {shape.size:,} nodes, and the limit is {MOST_NODES:,}")
    groups, neighbours = shape.twins(rooted=model.directed)
    parts = _SubShapes(neighbours, model)
    level = [(tuple(map(len, groups)), arithmetic_of(model).one)]
    steps, removal_counts, work = shape.size - model.start.size, [1], 0
    next_estimate, whole_cost = (
        WORK_BEFORE_ESTIMATE,
        _cost(TwinGraph(neighbours, level[0][0]), model),
    )
    with track("Taking the graph apart", steps) as advance:
        for step in range(steps):
            removals = [list(parts.last_arrivals(counts)) for counts, _ in level]
            removal_counts.append(sum(map(len, removals)))
            cost = whole_cost * (steps - step) // steps + shape.size // 50 + 20
            work += removal_counts[-1] * cost
            if work > next_estimate:
                _check_outlook(removal_counts, steps, work, cost)
                next_estimate = work + work // 8
            level = parts.shrink(level, removals)
            advance(1)
    start = model.start.key(rooted=model.directed)
    ways = sum(w for counts, w in level if parts.shape(counts).key(rooted=model.directed) == start)
    symmetries = [each.automorphisms(rooted=model.directed) for each in (model.start, shape)]
    return ways * fmpq(*symmetries)


class _SubShapes:
    """The sub-shapes of one graph, whose groups of twins have these neighbours."""

    def __init__(self, neighbours: Sequence[Sequence[int]], model: Model) -> None:
        self.neighbours, self.model = neighbours, model
        self.arithmetic, self.is_tree = arithmetic_of(model), model.grows_trees

    def last_arrivals(self, counts: Counts) -> Iterator[tuple[int, list[int]]]:
        """Yield each group whose nodes can have arrived last, with its hosts."""
        links, count_of = self.model.links, counts.__getitem__
        degrees = [sum(map(count_of, row)) for row in self.neighbours]
        for group, degree in enumerate(degrees):
            fits = degree == links or self.model.links_vary
            if fits and counts[group] and not (self.model.directed and group == 0):
                hosts = [host for host in self.neighbours[group] for _ in range(counts[host])]
                if all(degrees[host] > links for host in hosts):
                    yield group, hosts

    def shrink(
        self, level: list[tuple[Counts, Any]], removals: list[list[tuple[int, list[int]]]]
    ) -> list[tuple[Counts, Any]]:
        """Pass each sub-shape's weight down to the sub-shapes that are one node smaller."""
        arrivals: dict[Counts, list[tuple[list[int], Any]]] = {}
        for (counts, weight), options in zip(level, removals, strict=True):
            for group, hosts in options:
                smaller = (*counts[:group], counts[group] - 1, *counts[group + 1 :])
                arrivals.setdefault(smaller, []).append((hosts, weight * counts[group]))
        merged: dict[str, tuple[Counts, Any]] = {}
        for counts, sources in arrivals.items():
            graph, number = self._twin_graph(counts)
            chance = attachment(self.model, graph, self.arithmetic)
            weight = sum(w * chance([number[host] for host in hosts]) for hosts, w in sources)
            if weight:
                key = self._key(graph)
                example, earlier = merged.get(key, (counts, 0))
                # Examples chosen by one rule share more of their own sub-shapes.
                merged[key] = (max(example, counts), earlier + weight)
        return list(merged.values())

    def shape(self, counts: Counts) -> Shape:
        """Spell a sub-shape out node by node."""
        nodes = iter(range(sum(counts)))
        members = [[next(nodes) for _ in range(count)] for count in counts]
        pairs = ((group, other) for group, row in enumerate(self.neighbours) for other in row)
        return Shape.of(
            ((u, v) for i, j in pairs for u in members[i] for v in members[j]), sum(counts)
        )

    def _twin_graph(self, counts: Counts) -> tuple[TwinGraph, dict[int, int]]:
        """Leave out the groups that are used up, and say how the rest are renumbered."""
        number = {group: new for new, group in enumerate(compress(range(len(counts)), counts))}
        rows = [[number[u] for u in self.neighbours[group] if counts[u]] for group in number]
        return TwinGraph(rows, list(filter(None, counts))), number

    def _key(self, graph: TwinGraph) -> str:
        if self.is_tree:
            return canonical.tree_key(graph.neighbours, self.model.directed, graph.counts)
        # Groups that have become twins are one group to the key.
        united: dict[tuple[int, ...], list[int]] = {}
        for group, row in enumerate(graph.neighbours):
            united.setdefault(tuple(row), []).append(group)
        number = {groups[0]: new for new, groups in enumerate(united.values())}
        edges = [
            (u, number[v]) for u, row in enumerate(united) for v in row if number.get(v, 0) > u
        ]
        colours = [sum(graph.counts[group] for group in groups) for groups in united.values()]
        return canonical.graph_key(len(united), edges, colours)


def _cost(graph: TwinGraph, model: Model) -> int:
    """Return the work of weighing one removal from the whole graph."""
    moves = Replay.moves_made
    attachment(model, graph, arithmetic_of(model))
    return len(graph.counts) + WORK_PER_MOVE * (Replay.moves_made - moves)


def _check_outlook(removal_counts: Sequence[int], steps: int, work: int, cost: int) -> None:
    """Refuse the graph if the levels so far point to more than `MOST_WORK`.

    The widths are taken to fall as they rose, once half of the nodes are gone.
    """
    outlook = float(work)
    for width in islice(extrapolated(removal_counts), max(0, steps // 2 - len(removal_counts))):
        outlook += 2 * width * cost
        if outlook > 1000 * MOST_WORK or width < 1:
            break
    # A run that is well under way is not abandoned for a slightly worse outlook.
    if outlook > MOST_WORK * (1 if work < 10 * WORK_BEFORE_ESTIMATE else 4):
        raise TooLargeError(
            f"the graph has too many sub-shapes: an estimated {outlook / cost:.1e} or more ways "
            f"to remove a node, and the limit for a graph like this is {MOST_WORK / cost:.1e}"
        )
