"""Read a rule at random, in plain Python: the plain version of every compiled sampler."""

from fractions import Fraction
from random import Random

from irnet.model.moves import MoveError, Net, Node, check_coin, check_count, group_of
from irnet.model.rules import Rule
from irnet.model.shapes import Shape

MOST_MOVES, MOST_MOVES_FOR_A_NODE = 10**6, 100
"""A rule is taken never to end past the first, plus the second for each node of the network."""


class GrowingNetwork(Net):
    """A network that grows by a rule, one newcomer at a time.

    >>> from irnet import Model
    >>> model = Model(links=2)
    >>> network = GrowingNetwork(model.start, model.redirect, Random(1))
    >>> len(network.add_node(model.rule, model.links)), network.size
    (2, 4)
    """

    def __init__(self, start: Shape, redirect: Fraction, random: Random) -> None:
        self._random, self._redirect = random, redirect
        self.size = start.size
        self._nodes = nodes = [Node(number) for number in range(start.size)]
        self._neighbours = [[nodes[other] for other in row] for row in start.neighbours]
        self._ends = [nodes[end] for edge in start.edges for end in edge]
        depth = start.distances(0)
        rootwards = (min(row, key=lambda v: depth.get(v, 0)) for row in start.neighbours[1:])
        self._parents = [nodes[0], *(nodes[parent] for parent in rootwards)]
        self._moves_left = 0

    def add_node(self, rule: Rule, links: int) -> list[int]:
        """Add a newcomer, and return the numbers of its hosts."""
        hosts = self.choose_hosts(rule, links)
        self.join(hosts)
        return hosts

    def choose_hosts(self, rule: Rule, links: int) -> list[int]:
        """Draw the numbers of a newcomer's hosts."""
        self._moves_left = MOST_MOVES + MOST_MOVES_FOR_A_NODE * self.size
        hosts: dict[int, None] = {}
        for link in range(1 if rule.yields else links):
            self._begin_link(link)
            while len(hosts) <= link:
                hosts |= dict.fromkeys(map(group_of, self.draw(rule)))
        return list(hosts)

    def join(self, hosts: list[int]) -> None:
        """Add a newcomer with these hosts."""
        newcomer = Node(self.size)
        for host in hosts:
            self._neighbours[host].append(newcomer)
            self._ends += (newcomer, self._nodes[host])
        self._nodes.append(newcomer)
        self._neighbours.append([self._nodes[host] for host in hosts])
        self._parents.append(self._nodes[hosts[0]])
        self.size += 1

    def get_neighbour_indices(self, index: int) -> list[int]:
        """Return the numbers of a node's neighbours, with its parent first."""
        parent = self._parents[index]
        return list(map(group_of, sorted(self._neighbours[index], key=lambda v: v is not parent)))

    def node(self) -> Node:
        return self._nodes[self._below(self.size)]

    def node_by_degree(self) -> Node:
        return self._ends[self._below(len(self._ends))]

    def neighbour(self, node: Node) -> Node:
        around = self._neighbours[group_of(node)]
        return around[self._below(len(around))]

    def distinct_neighbours(self, node: Node, count: int) -> list[Node]:
        check_count(count, self.degree(node))
        return self._random.sample(self._neighbours[group_of(node)], count)

    def neighbours(self, node: Node) -> list[Node]:
        self._spend()
        return self._neighbours[group_of(node)].copy()

    def parent(self, node: Node) -> Node:
        self._spend()
        return self._parents[group_of(node)]

    def degree(self, node: Node) -> int:
        self._spend()
        return len(self._neighbours[group_of(node)])

    def coin(self, favourable: int, possible: int) -> bool:
        check_coin(favourable, possible)
        return self._below(possible) < favourable

    def redirects(self) -> bool:
        return self._below(self._redirect.denominator) < self._redirect.numerator

    def again(self) -> Node:
        self._spend()
        return super().again()

    def _begin_link(self, link: int) -> None:
        """Prepare the draws for the newcomer's link of this number."""

    def _below(self, bound: int) -> int:
        self._spend()
        return self._random.randrange(bound)

    def _spend(self) -> None:
        self._moves_left -= 1
        if self._moves_left < 0:
            raise MoveError(f"it never ends on a network of {self.size:,} nodes")
