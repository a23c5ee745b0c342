"""A moment at a few small sizes, by growing the graphs themselves.

Nothing here knows of rates or recurrences: the rule is replayed on each graph. To stay few, graphs
with the same degrees are represented by one of them.
"""

from collections import Counter
from collections.abc import Iterator

from flint import fmpq

from irnet.formulas.algebra.rational import Number, plain
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.moments import Moment
from irnet.model import TwinGraph
from irnet.model.branches import Hosts

MOST_NODES = 30_000
"""Twins count once. One step is taken in any case."""

Level = dict[object, tuple[TwinGraph, Number]]


def moments(moment: Moment, growth: Growth, last: int) -> Iterator[tuple[int, Number]]:
    """Yield the size and the moment after each newcomer, up to `last` nodes if that is cheap."""
    model, observable = growth.model, moment.observable
    size, graph = model.start.size, TwinGraph(model.start.neighbours, [1] * model.start.size)
    followed = observable.index if observable.kind == "degree-of" else None
    if followed is not None and followed >= size:
        # The nodes before it, and then the node itself, join node 0.
        graph = _with_node(_with_node(graph, [0], followed - size), [0], 1)
        size, followed = followed + 1, len(graph.counts) - 1
    first_new = len(graph.counts)

    def value(graph: TwinGraph) -> int:
        if followed is not None:
            return graph.degrees[followed]
        return int(observable.of_degrees(_degrees(graph), model.links))

    def matters(graph: TwinGraph, steps: int) -> bool:
        """Whether a node can still come to have the degree that is counted."""
        k = observable.index if observable.kind == "degree-count" else None
        return k is None or k <= steps or any(k - steps <= each <= k for each in graph.degrees)

    level: Level = {None: (graph, fmpq(1))}
    nodes = 0
    while size < last and nodes <= MOST_NODES:
        size, earlier, level = size + 1, level, {}
        for graph, weight in earlier.values():
            for hosts, chance in growth.host_law(graph).items():
                grown = _joined(graph, hosts, first_new)
                nodes += len(grown.counts) * len(hosts)
                if matters(grown, last - size):
                    degrees = Counter[int]()
                    for k, count in zip(grown.degrees, grown.counts, strict=True):
                        degrees[k] += count
                    key = (
                        grown.degrees[0],
                        grown.degrees[followed or 0],
                        frozenset(degrees.items()),
                    )
                    kept, total = level.get(key, (grown, 0))
                    level[key] = kept, total + weight * chance
        values = [(value(graph), weight) for graph, weight in level.values()]
        mean, square = (sum((p * x**power for x, p in values), fmpq(0)) for power in (1, 2))
        yield size, plain(mean if moment.statistic == "mean" else square - mean * mean)


def _degrees(graph: TwinGraph) -> list[int]:
    pairs = sorted(zip(graph.degrees, graph.counts, strict=True), reverse=True)
    return [degree for degree, count in pairs for _ in range(count)]


def _with_node(graph: TwinGraph, hosts: list[int], count: int) -> TwinGraph:
    new = len(graph.counts)
    rows = [[*row, new] if node in hosts else row for node, row in enumerate(graph.neighbours)]
    return TwinGraph([*rows, hosts], [*graph.counts, count]) if count else graph


def _joined(graph: TwinGraph, groups: Hosts, first_new: int) -> TwinGraph:
    """Add a newcomer. A host leaves its twins, and newcomers with the same hosts are twins."""
    hosts: list[int] = []
    for group in groups:
        if graph.counts[group] > 1:
            graph = _with_node(_recounted(graph, group, -1), list(graph.neighbours[group]), 1)
            group = len(graph.counts) - 1
        hosts.append(group)
    for group in range(first_new, len(graph.counts)):
        if sorted(graph.neighbours[group]) == sorted(hosts):
            return _recounted(graph, group, 1)
    return _with_node(graph, hosts, 1)


def _recounted(graph: TwinGraph, group: int, change: int) -> TwinGraph:
    counts = list(graph.counts)
    counts[group] += change
    return TwinGraph(graph.neighbours, counts)
