"""Reads off a rule, for every graph at once, the chance that a node of degree k is joined.

Three ways to reach a node give a chance that is linear in its degree, whatever the graph:

    a uniform node                              1/N
    a node by degree, or a neighbour of one     k/(2L), with L edges
    the parent of a uniform node                (k − 1)/N, and (k + 1)/N for the root

A rule may mix them, and may keep the node or draw again according to its degree. Any other move
depends on more of the graph, and then the recurrences of the degrees' moments do not close.
"""

from typing import Any, NamedTuple, NoReturn

from irnet.errors import InputError
from irnet.formulas.algebra.rational import LEAVES, ZERO, N, RationalFunction
from irnet.formulas.deriving.counts import Count, Threshold, function_of
from irnet.formulas.deriving.growth import Growth
from irnet.model import Arithmetic
from irnet.model.branches import Option, Replay
from irnet.model.moves import Node, check_coin, group_of

DEGREE = LEAVES
"""The second symbol of the algebra stands for k here."""

_UNIFORM, _BY_DEGREE, _PARENT = range(3)


class NotClosedError(InputError):
    """The message says what the rule does that keeps the recurrences from closing."""


class LinearRates(NamedTuple):
    """A node of degree k is joined with probability slope k + intercept; the root, `root` more."""

    slope: RationalFunction
    intercept: RationalFunction
    root: RationalFunction

    def at(self, degree: Any) -> RationalFunction:
        """Return the probability for a node other than the root."""
        return self.slope * degree + self.intercept


def linear_rates(growth: Growth) -> LinearRates:
    """Read a rule that joins one node, or raise `NotClosedError`."""
    model = growth.model
    if model.links > 1:
        raise NotClosedError("a newcomer makes several links")
    if model.rule.compares_identity:
        raise NotClosedError("the rule compares nodes")
    ends = 2 * (N + len(model.start.edges) - model.start.size)
    chances = {_UNIFORM: 1 / N, _BY_DEGREE: DEGREE / ends, _PARENT: (DEGREE - 1) / N}
    threshold = Threshold(model.start.size, 1)
    graph = _AnyGraph(Count(N, threshold), growth.symbols)
    chance = root = ZERO
    for hosts, weight in graph.branches(model.rule):
        if len(hosts) > 1:
            raise NotClosedError("a newcomer makes several links")
        if hosts:
            if graph.examined - {id(hosts[0])}:
                raise NotClosedError("the rule looks at the degree of a node that it does not join")
            chance += weight * chances[group_of(hosts[0])]
            root += weight * 2 / N if group_of(hosts[0]) == _PARENT else 0
    if threshold.excess:
        raise NotClosedError("the rule tests a degree or the size")
    slope = RationalFunction.of(chance.given(n=2)) - chance.given(n=1)
    intercept = chance - slope * DEGREE
    if intercept.involves("n") or root.involves("n"):
        raise NotClosedError("the chance of joining a node is not linear in its degree")
    kept = slope * ends + intercept * N + root
    return LinearRates(slope / kept, intercept / kept, root / kept)


class _AnyNode(Node):
    """A node whose group says how it was reached."""

    __slots__ = ()
    __hash__ = Node.__hash__

    def __eq__(self, other: object) -> NoReturn:
        raise NotClosedError("the rule compares nodes")


class _AnyGraph(Replay):
    """Every graph of N nodes. `examined` holds the nodes whose degree this branch has asked for."""

    def __init__(self, size: Count, arithmetic: Arithmetic) -> None:
        super().__init__(size, arithmetic)
        self._degree = Count(DEGREE, size.threshold)
        self.restart()

    def restart(self) -> None:
        self.examined: set[int] = set()
        self._reached: list[Node] = []

    def node(self) -> Node:
        return self._reach(_UNIFORM)

    def node_by_degree(self) -> Node:
        return self._reach(_BY_DEGREE)

    def neighbour(self, node: Node) -> Node:
        if group_of(node) != _BY_DEGREE:
            self.neighbours(node)
        return self._reach(_BY_DEGREE)

    def parent(self, node: Node) -> Node:
        if group_of(node) != _UNIFORM:
            raise NotClosedError("the chance of joining a node depends on its descendants' degrees")
        return self._reach(_PARENT)

    def neighbours(self, node: Node, count: int = 0) -> NoReturn:
        raise NotClosedError("the chance of joining a node depends on its neighbours")

    distinct_neighbours = neighbours

    def degree(self, node: Node) -> Any:
        self.spend(1)
        self.examined.add(id(node))
        return self._degree

    def coin(self, favourable: Any, possible: Any) -> Any:
        def options() -> list[Option]:
            check_coin(favourable, possible)
            # As plain functions, odds that vanish at some degree are not taken for a test of it.
            heads, all_ = function_of(favourable), function_of(possible)
            return [(True, heads, all_), (False, all_ - heads, all_)]

        return self.choose(options)

    def _reach(self, way: int) -> Node:
        self.spend(1)
        self._reached.append(_AnyNode(way))
        return self._reached[-1]
