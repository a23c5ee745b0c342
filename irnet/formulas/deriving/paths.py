"""The recurrence of the path, read off the growth rule on a path whose length is a symbol.

A path has no twins. But a drawn node is either near an end or an earlier draw, where the places
are counted one by one, or far from them all, where every place looks the same.
"""

from collections.abc import Callable
from itertools import combinations
from math import comb
from typing import Any

from irnet.errors import InputError
from irnet.families import Family
from irnet.formulas.algebra.rational import ONE, ZERO, N
from irnet.formulas.algebra.sequences import Sequence
from irnet.formulas.deriving.counts import Count, Threshold, function_of
from irnet.formulas.deriving.growth import Chance, Growth
from irnet.formulas.deriving.skeletons import Arrival, FamilySystem, Subfamily
from irnet.formulas.deriving.systems import Unknown
from irnet.model import Arithmetic, TwinGraph
from irnet.model.branches import Option, Replay
from irnet.model.moves import Node, check_count, rule_error

RADII = (1, 4, 8, 16, 32, 64)

Place = tuple[int, int]
"""A stretch of the path, and the distance along it, which grows away from the root."""

_ROOT, _TIP = (0, 0), (1, 0)


class _TooFarError(InputError):
    """The rule walked out of the places that are known to be distinct."""


def path_system(family: Family, growth: Growth) -> FamilySystem:
    """Derive the recurrence of the path, which is rooted at one end in a directed model."""
    model = growth.model
    smallest, ends = max(family.smallest, model.start.size), 1 if model.directed else 2
    chance, base = _chance_of_the_tip(growth, max(3, smallest))
    base = max(base, chance.past_poles)
    sequence = Sequence(chance * ends, {}, base, growth.probability(family.shape(base)))
    arrival = Arrival(None, ONE * ends, [], sequence, chance)
    return FamilySystem(
        sequence,
        {sequence: Unknown("P", family.name, base)},
        smallest,
        {size: growth.probability(family.shape(size)) for size in range(smallest, base)},
        subfamilies={sequence: Subfamily(None, ends, {}, [arrival])},
    )


def _chance_of_the_tip(growth: Growth, least: int) -> Chance:
    def given(size: int) -> TwinGraph:
        # The tip is node 1, so that it has one number at every size.
        order = [0, *range(2, size), 1]
        rows = {v: order[max(0, i - 1) : i] + order[i + 1 : i + 2] for i, v in enumerate(order)}
        return TwinGraph([rows[node] for node in range(size)], [1] * size)

    rule = growth.model.rule
    for radius in RADII:
        threshold = Threshold(least, 0)
        path = _LongPath(Count(N, threshold), growth.symbols, radius)
        try:
            law = growth.counted(lambda path=path: path.law(rule))  # type: ignore[misc]
        except _TooFarError:
            continue
        holds_from = max(least + threshold.excess, 2 * path.extent + 4)
        return growth.extended(Chance(law.get((1,), ZERO), holds_from), given, [1], least)
    raise rule_error(rule, "a formula for the path needs it to look only a few steps along")


class _LongPath(Replay):
    """A path of N nodes. The tip is in group 1, and every other node in group 0.

    Each draw quarters the radius that counts as near, so that stretches that were far apart never
    come to overlap. `extent` is the greatest distance of a counted place along its stretch.
    """

    def __init__(self, size: Count, arithmetic: Arithmetic, radius: int) -> None:
        super().__init__(size, arithmetic)
        self._first_radius, self.extent = radius, 0
        self.restart()

    def restart(self) -> None:
        self._radius, self._walked = self._first_radius, 0
        self._drawn: list[Place] = [_ROOT, _TIP]
        self._nodes: dict[Place, Node] = {}
        self._places: dict[int, Place] = {}

    def node(self) -> Node:
        return self._draw(lambda _: 1, self.size)

    def node_by_degree(self) -> Node:
        return self._draw(lambda place: len(_beside(place)), 2 * self.size - 2)

    def neighbour(self, node: Node) -> Node:
        (found,) = self.distinct_neighbours(node, 1)
        return found

    def distinct_neighbours(self, node: Node, count: int) -> list[Node]:
        around = _beside(self._places[id(node)])
        check_count(count, len(around))
        sets = comb(len(around), count)
        chosen = self.choose(lambda: [(each, 1, sets) for each in combinations(around, count)])
        return self.arrange(list(map(self._node, chosen)))

    def neighbours(self, node: Node) -> list[Node]:
        return self.arrange(list(map(self._node, _beside(self._places[id(node)]))))

    def parent(self, node: Node) -> Node:
        place = self._places[id(node)]
        return node if place == _ROOT else self._node((place[0], place[1] - 1))

    def degree(self, node: Node) -> int:
        self.spend(1)
        return len(_beside(self._places[id(node)]))

    def _draw(self, weight: Callable[[Place], int], total: Any) -> Node:
        def options() -> list[Option]:
            steps = range(-self._radius, self._radius + 1)
            near = {(stretch, at + step) for stretch, at in self._drawn for step in steps}
            listed = [(place, weight(place), total) for place in sorted(near) if _exists(place)]
            self.extent = max(self.extent, *(abs(at) for _, at in near))
            far = function_of(total) - sum(each[1] for each in listed)
            return [*listed, ((len(self._drawn), 0), far, total)]

        self._drawn.append(self.choose(options))
        self._radius //= 4
        return self._node(self._drawn[-1])

    def _node(self, place: Place) -> Node:
        self.spend(1)
        distance = min(abs(place[1] - at) for stretch, at in self._drawn if stretch == place[0])
        self._walked, self.extent = max(self._walked, distance), max(self.extent, abs(place[1]))
        if self._walked > self._radius:
            raise _TooFarError
        if place not in self._nodes:
            self._nodes[place] = node = Node(int(place == _TIP))
            self._places[id(node)] = place
        return self._nodes[place]


def _exists(place: Place) -> bool:
    stretch, at = place
    return at >= 0 if stretch == _ROOT[0] else at <= 0 if stretch == _TIP[0] else True


def _beside(place: Place) -> list[Place]:
    return [other for step in (-1, 1) if _exists(other := (place[0], place[1] + step))]
