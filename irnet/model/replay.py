"""Read a rule exactly on a graph of twins.

A move picks either a twin that the branch has already met, or a fresh one with the weight of all
the others. So the number of branches does not grow with the counts, which may even be symbols.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import factorial, prod
from operator import mul
from typing import Any, NamedTuple

from irnet.model.branches import MOST_MOVES, Arithmetic, Hosts, Option, Replay
from irnet.model.moves import MoveError, Node, check_count, group_of
from irnet.model.rules import Rule


class TwinGraph(NamedTuple):
    """A graph whose node i stands for ``counts[i]`` twins: unlinked, with the same neighbours.

    A count may be a symbol. Naming a node twice among the hosts means two of its twins.
    In a directed model the root is node 0, with a count of 1.
    """

    neighbours: Sequence[Sequence[int]]
    counts: Sequence[Any]

    @property
    def degrees(self) -> list[Any]:
        """The degree of each twin."""
        count = self.counts.__getitem__
        return [sum(map(count, row)) for row in self.neighbours]

    def choices(self, hosts: Iterable[int]) -> Any:
        """Count the sets of nodes that have these groups, each in every order of its twins."""
        return prod(falling(self.counts[group], times) for group, times in Counter(hosts).items())


def falling(count: Any, factors: int) -> Any:
    """Return the falling factorial of a count, which may be a symbol."""
    return prod(count - taken for taken in range(factors))


def selections(counts: Sequence[Any], total: int) -> Iterator[Hosts]:
    """Yield each way to take `total` items from groups of these sizes, as the groups taken from.

    >>> list(selections([1, 3], 2))
    [(0, 1), (1, 1)]
    """
    most = [min(count, total) if isinstance(count, int) else total for count in counts]
    later = [sum(most[group + 1 :]) for group in range(len(most))]
    partial: list[tuple[int, Hosts]] = [(0, ())]
    while partial:
        group, taken = partial.pop()
        if not (left := total - len(taken)):
            yield taken
        elif group < len(most):
            for times in range(max(0, left - later[group]), min(left, most[group]) + 1):
                partial.append((group + 1, taken + (group,) * times))


def draw_law(
    rule: Rule, graph: TwinGraph, arithmetic: Arithmetic, *, moves: int = MOST_MOVES
) -> dict[Hosts, Any]:
    """Return the law of one draw of a rule, given that it does not start again."""
    return _TwinReplay(graph, arithmetic, moves).law(rule)


class _TwinReplay(Replay):
    def __init__(self, graph: TwinGraph, arithmetic: Arithmetic, moves: int) -> None:
        super().__init__(sum(graph.counts), arithmetic, moves)
        self._graph, self._degrees = graph, graph.degrees
        self._met: dict[int, list[Node]] = defaultdict(list)

    def restart(self) -> None:
        self._met.clear()

    def node(self) -> Node:
        return self._pick(range(len(self._degrees)), lambda _: 1, lambda: self.size)

    def node_by_degree(self) -> Node:
        degrees, counts = self._degrees, self._graph.counts
        return self._pick(
            range(len(degrees)),
            degrees.__getitem__,
            lambda: sum(map(mul, degrees, counts, strict=True)),
        )

    def neighbour(self, node: Node) -> Node:
        group = group_of(node)
        return self._pick(self._graph.neighbours[group], lambda _: 1, lambda: self._degrees[group])

    def distinct_neighbours(self, node: Node, count: int) -> list[Node]:
        group = group_of(node)
        check_count(count, self._degrees[group])

        def options() -> Iterator[Option]:
            pools = list(self._pools(self._graph.neighbours[group]))
            sizes = [size for _, size in pools]
            for chosen in selections(sizes, count):
                times = Counter(chosen).items()
                above = factorial(count) // prod(factorial(each) for _, each in times)
                above *= prod(falling(sizes[pool], each) for pool, each in times)
                twins = [pools[pool][0] for pool in chosen]
                yield twins, above, falling(self._degrees[group], count)

        return self.arrange([self._twin(*twin) for twin in self.choose(options)])

    def neighbours(self, node: Node) -> list[Node]:
        nodes = []
        for group in self._graph.neighbours[group_of(node)]:
            if not isinstance(count := self._graph.counts[group], int):
                raise MoveError("it lists the neighbours of a node whose degree is a symbol")
            met = self._met[group]
            met += [Node(group) for _ in range(count - len(met))]
            nodes += met
        self.spend(len(nodes))
        return self.arrange(nodes)

    def parent(self, node: Node) -> Node:
        self.spend(1)
        # In a tree only leaves have twins, so a parent is alone in its group.
        group = self._parents[group_of(node)]
        return self._twin(group, 0 if self._met[group] else None)

    def degree(self, node: Node) -> Any:
        self.spend(1)
        return self._degrees[group_of(node)]

    @cached_property
    def _parents(self) -> dict[int, int]:
        parents, queue = {0: 0}, [0]
        for group in queue:
            children = [other for other in self._graph.neighbours[group] if other not in parents]
            parents |= dict.fromkeys(children, group)
            queue += children
        return parents

    def _pick(
        self, groups: Iterable[int], weight: Callable[[int], Any], total: Callable[[], Any]
    ) -> Node:
        def options() -> list[Option]:
            below = total()
            return [(twin, size * weight(twin[0]), below) for twin, size in self._pools(groups)]

        return self._twin(*self.choose(options))

    def _pools(self, groups: Iterable[int]) -> Iterator[tuple[tuple[int, int | None], Any]]:
        """Yield each twin met so far as a pool of one, and each group's fresh twins as another."""
        for group in groups:
            met = len(self._met[group])
            yield from (((group, place), 1) for place in range(met))
            yield (group, None), self._graph.counts[group] - met

    def _twin(self, group: int, place: int | None) -> Node:
        met = self._met[group]
        if place is None:
            met.append(Node(group))
        return met[-1 if place is None else place]
