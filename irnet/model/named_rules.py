"""The named growth rules, written as a user writes one. The target is a uniform node."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from irnet.model.moves import Net, Node


def isotropic(net: Net) -> Node:
    """Join a uniform neighbour of the target with probability r, and else the target."""
    target = net.node()
    return net.neighbour(target) if net.redirects() else target


def directed(net: Net) -> Node:
    """Join the target's parent with probability r, and else the target."""
    target = net.node()
    return net.parent(target) if net.redirects() else target


def one_target(links: int) -> Callable[[Net], Iterator[Node]]:
    """Rule (a): join M distinct neighbours of the one target."""

    def rule(net: Net) -> Iterator[Node]:
        for host in net.distinct_neighbours(net.node(), links):  # noqa: UP028 (for Numba)
            yield host

    return rule


def walk(steps: int) -> Callable[[Net], Node]:
    """Join the end of a random walk from the target with probability r, and else the target."""

    def rule(net: Net) -> Node:
        node = net.node()
        if net.redirects():
            for _ in range(steps):
                node = net.neighbour(node)
        return node

    return rule


def preferential(shift: Fraction, links: int) -> Callable[[Net], Node]:
    """Join a node in proportion to k + S, for its degree k.

    A node drawn in proportion to k is kept with probability (1 + S/k) / c. No degree is below M,
    so c = max(1, 1 + S/M) makes that a probability, and about half of the draws or more are kept.
    """
    p, q = shift.numerator, shift.denominator
    ceiling = links * q + max(p, 0)  # c M q

    def rule(net: Net) -> Node:
        node = net.node_by_degree()
        if p == 0:
            return node
        degree = net.degree(node)
        return node if net.coin(links * (q * degree + p), ceiling * degree) else net.again()

    return rule


def ancestor(generations: int) -> Callable[[Net], Node]:
    """Join the target's K-th ancestor with probability r, and else the target."""

    def rule(net: Net) -> Node:
        node = net.node()
        if net.redirects():
            for _ in range(generations):
                node = net.parent(node)
        return node

    return rule


def any_ancestor(net: Net) -> Node:
    """Join a uniform one of the target and its ancestors."""
    host = net.node()
    node, choices = host, 1
    while net.parent(node) != node:
        node, choices = net.parent(node), choices + 1
    while not net.coin(1, choices):
        host, choices = net.parent(host), choices - 1
    return host


def enhanced(net: Net) -> Node:
    """Join the target's parent with probability 1 - 1/k, for its degree k, and else the target."""
    target = net.node()
    parent = net.parent(target)
    return target if net.coin(1, net.degree(parent)) else parent


def copy(net: Net) -> Iterator[Node]:
    """Join the target, and each of its neighbours with probability r."""
    target = net.node()
    yield target
    for neighbour in net.neighbours(target):
        if net.redirects():
            yield neighbour
