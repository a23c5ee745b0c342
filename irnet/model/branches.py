"""Replay a rule's function along every branch of its moves, depth first.

A branch's weight is the product of its moves' probabilities. A subclass says what the network is.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from math import prod
from typing import Any, NamedTuple

from irnet.errors import InputError, TooLargeError
from irnet.model.moves import DEPENDS_ON_ORDER, Net, Node, check_coin, group_of, rule_error
from irnet.model.rules import Rule

MOST_MOVES = 2 * 10**6
"""On one graph, over all the branches: a few seconds."""

Hosts = tuple[int, ...]
"""The groups of a newcomer's hosts, ascending. A group stands once for each of its twins."""

Option = tuple[Any, Any, Any]
"""An outcome of a move, and its probability above and below the line."""

ORDERS: tuple[Callable[[list[Node]], list[Node]], ...] = (
    lambda nodes: nodes,
    lambda nodes: nodes[::-1],
    lambda nodes: nodes[1:] + nodes[:1],
)
"""A user's rule must have the same law under each. Order i is new for lists of over i nodes."""


class Arithmetic(NamedTuple):
    """The exact numbers to compute in, given by their 1 and by their value of r."""

    one: Any
    redirect: Any


class Replay(Net):
    """Follows one branch at a time. `_path` holds each of its moves' untried options."""

    moves_made = 0
    """By all replays so far, so that a job of many can be refused."""

    def __init__(self, size: Any, arithmetic: Arithmetic, moves: int = MOST_MOVES) -> None:
        self.size, self._arithmetic = size, arithmetic
        self._path: list[list[Option]] = []
        self._depth, self._moves_left = 0, moves
        self.order, self.longest_list = ORDERS[0], 0

    def restart(self) -> None:
        """Forget the nodes that the last branch met."""

    def arrange(self, nodes: list[Node]) -> list[Node]:
        """Return a list of neighbours in the current `order`."""
        self.longest_list = max(self.longest_list, len(nodes))
        return self.order(nodes)

    def branches(self, rule: Rule) -> Iterator[tuple[list[Node], Any]]:
        """Yield each branch's hosts and weight. One that starts again has no hosts."""
        one, path = self._arithmetic.one, self._path
        while True:
            self._depth, moves_left = 0, self._moves_left
            self.restart()
            hosts = self._hosts(rule)
            Replay.moves_made += moves_left - self._moves_left
            taken = [options[-1] for options in path]
            yield hosts, one * prod(each[1] for each in taken) / prod(each[2] for each in taken)
            while path and len(path[-1]) == 1:
                path.pop()
            if not path:
                return
            path[-1].pop()

    def _hosts(self, rule: Rule) -> list[Node]:
        try:
            return self.draw(rule)
        except InputError as error:
            if isinstance(error.__cause__, RecursionError):  # a loop, written as a call of itself
                self.spend(self._moves_left + 1)
            raise

    def law(self, rule: Rule) -> dict[Hosts, Any]:
        """Return the law of one draw, given that it does not start again."""
        moves, self.order = self._moves_left, ORDERS[0]
        law = self._sum_branches(rule)
        for order in ORDERS[1 : self.longest_list] if rule.kind == "user" else ():
            self._moves_left, self.order = moves, order
            if self._sum_branches(rule) != law:
                raise rule_error(rule, DEPENDS_ON_ORDER)
        return law

    def _sum_branches(self, rule: Rule) -> dict[Hosts, Any]:
        law: dict[Hosts, Any] = {}
        for nodes, weight in self.branches(rule):
            hosts = tuple(sorted(map(group_of, nodes)))
            law[hosts] = law[hosts] + weight if hosts in law else weight
        if () not in law:
            return law
        kept = self._arithmetic.one - law.pop(())
        if not kept:
            raise rule_error(rule, f"it never ends: on {self.size} nodes every draw starts again")
        return {hosts: weight / kept for hosts, weight in law.items()}

    def coin(self, favourable: Any, possible: Any) -> Any:
        def options() -> list[Option]:
            check_coin(favourable, possible)
            return [(True, favourable, possible), (False, possible - favourable, possible)]

        return self.choose(options)

    def redirects(self) -> Any:
        r = self._arithmetic.redirect
        return self.choose(lambda: [(True, r, 1), (False, 1 - r, 1)])

    def choose(self, options: Callable[[], Iterable[Option]]) -> Any:
        """Take this branch's outcome of the next move, whose options are listed only once."""
        self.spend(1)
        if self._depth == len(self._path):
            listed = list(islice(options(), self._moves_left + 1))
            self.spend(len(listed))
            self._path.append([each for each in listed if each[1]])
        self._depth += 1
        return self._path[self._depth - 1][-1][0]

    def spend(self, moves: int) -> None:
        """Count moves against the limit."""
        self._moves_left -= moves
        if self._moves_left < 0:
            raise TooLargeError(
                f"the rule has too many branches to follow exactly on {self.size} nodes; "
                "if it repeats a draw in a loop that has no bound, return net.again() instead"
            )
