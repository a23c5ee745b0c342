"""Test on a grown network, of any size, that a rule ignores the order of a list of neighbours.

A sampled draw fixes the nodes that the rule draws before its first list, and follows the branches
after it exactly. Within a budget of moves, that bounds each host's probability from both sides. The
rule is rejected only if the bounds under two orders are disjoint, so chance cannot reject it.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations
from math import comb
from random import Random

from irnet.errors import InputError, TooLargeError
from irnet.model.branches import ORDERS, Arithmetic, Hosts, Replay
from irnet.model.moves import DEPENDS_ON_ORDER, Node, check_count, group_of, rule_error
from irnet.model.rules import Rule

SAMPLE_COUNT = 256
MAX_MOVES, MAX_MOVES_PER_ORDER = 60_000, 4000
"""In all samples, and in one order of one sample. The first list of a sample is free."""

NeighbourLookup = Callable[[int], Sequence[int]]
"""Takes a node's index. Returns its neighbours' indices, with its parent first."""


def check_neighbour_order(
    rule: Rule, redirect: Fraction, sizes: Sequence[int], get_neighbours: NeighbourLookup
) -> None:
    """Raise `InputError` if `rule` depends on the order, in the network at any of `sizes`."""
    move_count = 0
    for seed in range(SAMPLE_COUNT):
        replays = [
            _SampleReplay(sizes[seed % len(sizes)], redirect, get_neighbours, seed) for _ in ORDERS
        ]
        bounds = []
        for replay, order in zip(replays, ORDERS, strict=True):
            replay.order = order
            bounds.append(replay.compute_lower_bounds(rule))
            move_count += replay.move_count
            if replay.longest_list < 2:
                break
        for first, second in permutations(bounds, 2):
            unexplored = 1 - sum(second.values())
            differences = [p - second.get(hosts, 0) for hosts, p in first.items()]
            if sum(difference for difference in differences if difference > 0) > unexplored:
                raise rule_error(rule, DEPENDS_ON_ORDER)
        if move_count > MAX_MOVES:
            return


class _UnexploredBranchError(InputError):
    """Ends a branch whose continuations are too many to follow."""


class _SampleReplay(Replay):
    """The first `size` nodes of a network. The `seed` fixes the nodes drawn before any list."""

    def __init__(
        self, size: int, redirect: Fraction, get_neighbours: NeighbourLookup, seed: int
    ) -> None:
        super().__init__(size, Arithmetic(Fraction(1), redirect), MAX_MOVES_PER_ORDER)
        self._get_neighbours, self._seed = get_neighbours, seed
        self._nodes: dict[int, Node] = {}
        self._rows: dict[int, list[int]] = {}
        self._is_first_list = True
        self.move_count = 0

    def restart(self) -> None:
        self._random: Random | None = Random(self._seed)
        self._is_unexplored = False

    def compute_lower_bounds(self, rule: Rule) -> dict[Hosts, Fraction]:
        """Return the weight of the branches that give each set of hosts, as far as explored."""
        bounds: dict[Hosts, Fraction] = defaultdict(Fraction)
        with suppress(TooLargeError):
            for hosts, weight in self.branches(rule):
                if not self._is_unexplored:
                    bounds[tuple(sorted(map(group_of, hosts)))] += weight
        return bounds

    def spend(self, moves: int) -> None:
        self.move_count += moves
        super().spend(moves)

    def draw(self, rule: Rule) -> list[Node]:
        with suppress(_UnexploredBranchError):
            return super().draw(rule)
        return []

    def node(self) -> Node:
        if self._random is None:
            self._is_unexplored = True
            raise _UnexploredBranchError
        self.spend(1)
        index = self._random.randrange(self.size)
        if self._random.random() < 0.5:  # This favours hubs, which have the long lists.
            index = self._random.choice(self._get_row(index))
        return self._get_node(index)

    node_by_degree = node

    def neighbour(self, node: Node) -> Node:
        row = self._get_row(group_of(node))
        if self._random is None:
            return self._get_node(self.choose(lambda: ((v, 1, len(row)) for v in row)))
        self.spend(1)
        return self._get_node(self._random.choice(row))

    def distinct_neighbours(self, node: Node, count: int) -> list[Node]:
        row = self._get_row(group_of(node))
        check_count(count, len(row))
        if self._random is not None:
            return self._list_nodes(self._random.sample(row, count))
        total = comb(len(row), count)
        return self._list_nodes(
            self.choose(lambda: ((s, 1, total) for s in combinations(row, count)))
        )

    def neighbours(self, node: Node) -> list[Node]:
        return self._list_nodes(self._get_row(group_of(node)))

    def parent(self, node: Node) -> Node:
        self.spend(1)
        return self._get_node(self._get_row(index)[0]) if (index := group_of(node)) else node

    def degree(self, node: Node) -> int:
        self.spend(1)
        return len(self._get_row(group_of(node)))

    def _list_nodes(self, indices: Sequence[int]) -> list[Node]:
        if self._is_first_list and len(indices) < MAX_MOVES:
            self._moves_left += 3 * len(indices)
        self._random, self._is_first_list = None, False
        self.spend(len(indices))
        return self.arrange(list(map(self._get_node, indices)))

    def _get_row(self, index: int) -> list[int]:
        if index not in self._rows:
            self._rows[index] = [v for v in self._get_neighbours(index) if v < self.size]
        return self._rows[index]

    def _get_node(self, index: int) -> Node:
        if index not in self._nodes:
            self._nodes[index] = Node(index)
        return self._nodes[index]
