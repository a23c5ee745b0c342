"""A model's growth rule, applied to given graphs and to graphs with symbolic counts.

With Q(G) = P(G) |Aut G|, every graph obeys Q(G) = Σ Q(G − v) p(v's links | G − v), summed over the
nodes v that could have arrived last. Following that down to the start is the brute force.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from flint import fmpq

from irnet.errors import InputError, TooLargeError
from irnet.formulas.algebra.rational import ONE, REDIRECT, N, Number, RationalFunction, plain
from irnet.formulas.deriving.counts import Count, Threshold
from irnet.model import Arithmetic, Model, TwinGraph, closed_forms
from irnet.model.branches import Hosts, Replay
from irnet.model.shapes import Shape

MOST_SEPARATE_LINKS = 6
MOST_MOVES = 10_000_000


class Chance(NamedTuple):
    """The probability of one step, for every count from `holds_from` on."""

    probability: RationalFunction
    holds_from: int


class Growth:
    """Reads one model's rule for one derivation."""

    def __init__(self, model: Model) -> None:
        if not model.rule.yields and model.links > MOST_SEPARATE_LINKS:
            raise TooLargeError(
                f"formulas take at most {MOST_SEPARATE_LINKS} links that are drawn one by one"
            )
        self.model = model
        r = model.redirect
        redirect = REDIRECT if isinstance(r, str) else fmpq(r.numerator, r.denominator)
        self.numbers, self.symbols = Arithmetic(fmpq(1), redirect), Arithmetic(ONE, redirect)
        self._weights: dict[str, Number] = {}
        self._moves = 0

    def key(self, shape: Shape) -> str:
        """Return the string that stands for a class."""
        return shape.key(rooted=self.model.directed)

    def automorphisms(self, shape: Shape) -> int:
        """Count the symmetries of a class."""
        return shape.automorphisms(rooted=self.model.directed)

    def step(self, graph: TwinGraph, hosts: list[int], *, symbolic: bool = False) -> Number:
        """Return the probability that a newcomer joins exactly these hosts."""
        arithmetic = self.symbols if symbolic else self.numbers
        # A formula comes from the rule's own function, but that of rule (a) has 2^M branches.
        replays = symbolic and self.model.rule.kind != "one-target"
        attachment = Model.attachment if replays else closed_forms.attachment
        return self.counted(lambda: attachment(self.model, graph, arithmetic)(hosts))

    def host_law(self, graph: TwinGraph) -> dict[Hosts, Number]:
        """Return the law of a newcomer's hosts in a given graph."""
        return self.counted(lambda: self.model.host_law(graph, self.numbers))

    def chance(
        self,
        graph_at: Callable[[Any], TwinGraph],
        hosts: list[int],
        least: int,
        symbol: RationalFunction = N,
    ) -> Chance:
        """Return `step` as a function of the count that `graph_at` takes, from `least` at best."""
        threshold = Threshold(least, least)
        found = self.step(graph_at(Count(symbol, threshold)), hosts, symbolic=True)
        return self.extended(Chance(found, least + threshold.excess), graph_at, hosts, least)

    def extended(
        self, chance: Chance, graph_at: Callable[[int], TwinGraph], hosts: list[int], least: int
    ) -> Chance:
        """Extend a formula down to each smaller count at which the rule itself confirms it."""
        probability, count = chance
        while count > least:
            graph = graph_at(count - 1)
            # No network has a node with fewer links, so there the formula multiplies 0.
            if min(graph.degrees) >= self.model.links:
                try:
                    if probability.given(N=count - 1, n=count - 1) != self.step(graph, hosts):
                        break
                except ZeroDivisionError:
                    break
            count -= 1
        return Chance(probability, count)

    def weight(self, shape: Shape) -> Number:
        """Return Q for one graph, by brute force."""
        key, start = self.key(shape), self.model.start
        if key not in self._weights:
            total = fmpq(0)
            if shape.size > start.size:
                for node, twins in self.newcomers(shape):
                    before, hosts = without(shape, [node], shape.neighbours[node])
                    if earlier := self.weight(before):
                        total += twins * earlier * self.step(*self._in_twins(before, hosts))
            elif shape.size == start.size and key == self.key(start):
                total = fmpq(self.automorphisms(start))
            self._weights[key] = plain(total)
        return self._weights[key]

    def probability(self, shape: Shape) -> Number:
        """Return the class probability of one graph, by brute force."""
        return self.weight(shape) / self.automorphisms(shape)

    def newcomers(self, shape: Shape, fixed: tuple[int, ...] = ()) -> Iterator[tuple[int, int]]:
        """Yield a node from each set of twins that could have come last, and the set's size."""
        for twins in shape.twins()[0]:
            nodes = [v for v in twins if v not in fixed and (v or not self.model.directed)]
            if nodes and len(shape.neighbours[nodes[0]]) == self.model.links:
                yield nodes[0], len(nodes)

    def require_fixed_links(self) -> None:
        """Refuse a rule under which a family has no recurrence."""
        if self.model.links_vary:
            raise InputError(
                f"a family needs a fixed number of links for each newcomer, but under {self.model} "
                "the rule decides that number; probability gives the value for any one graph"
            )

    def counted(self, replay: Callable[[], Any]) -> Any:
        """Run a replay of the rule, and count its moves against the limit of a derivation."""
        before = Replay.moves_made
        result = replay()
        self._moves += Replay.moves_made - before
        if self._moves > MOST_MOVES:
            raise TooLargeError(f"{self.model} has too many branches to follow on these graphs")
        return result

    def _in_twins(self, shape: Shape, hosts: list[int]) -> tuple[TwinGraph, list[int]]:
        groups, rows = shape.twins(rooted=self.model.directed)
        group_of = {node: index for index, group in enumerate(groups) for node in group}
        return TwinGraph(rows, list(map(len, groups))), [group_of[host] for host in hosts]


def without(shape: Shape, removed: list[int], marked: list[int]) -> tuple[Shape, list[int]]:
    """Remove nodes, keep the order of the others, and follow the marked ones."""
    kept = [node for node in range(shape.size) if node not in removed]
    number = {node: index for index, node in enumerate(kept)}
    edges = ((number[u], number[v]) for u, v in shape.edges if u in number and v in number)
    return Shape.of(edges, len(kept)), sorted(number[node] for node in marked)
