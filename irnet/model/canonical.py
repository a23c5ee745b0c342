"""Canonical keys and symmetry counts, for graphs given as lists of neighbours.

A tree is read in preorder from its centroid (or its root), larger branches first. Its subtree
sizes in that order are a complete invariant, held as a string with one character for each node.
Any other graph is numbered by igraph's BLISS.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from math import factorial, prod
from typing import Any

from irnet.support import imports

Edge = tuple[int, int]
Neighbours = Sequence[Sequence[int]]

_LEAF = chr(1)
_NOT_A_TREE = chr(0)


def tree_key(neighbours: Neighbours, rooted: bool, counts: Sequence[int] | None = None) -> str:
    """Return the key of a tree, in which leaf i stands for ``counts[i]`` leaves."""
    return _tree_view(neighbours, rooted, counts)[0]


def tree_automorphisms(neighbours: Neighbours, rooted: bool) -> int:
    """Count the symmetries of a tree."""
    key, branches = _tree_view(neighbours, rooted, None)
    swaps = prod(
        factorial(ties) for row in branches if len(row) > 1 for ties in Counter(row).values()
    )
    half, odd = divmod(len(key), 2)
    mirrored = not (odd or rooted) and key[1 : half + 1] == chr(half) + key[half + 1 :]
    return 2 * swaps if mirrored else swaps


def graph_key(size: int, edges: Sequence[Edge], colours: Sequence[int] | None = None) -> str:
    """Return the key of any graph, whose nodes may have colours."""
    graph = as_igraph(size, edges)
    order = graph.canonical_permutation(color=colours)
    ends = chain.from_iterable(sorted(graph.permute_vertices(order).get_edgelist()))
    key = _NOT_A_TREE + chr(size) + "".join(map(chr, ends))
    return key if colours is None else key + "".join([chr(colours[node]) for node in order])


def graph_automorphisms(
    size: int, edges: Sequence[Edge], colours: Sequence[int] | None = None
) -> int:
    """Count the symmetries of any graph that keep its colours."""
    return int(as_igraph(size, edges).count_automorphisms(color=colours))


def read_key(key: str) -> tuple[int, Iterable[Edge]]:
    """Return the size and the edges of the canonically numbered graph that has this key."""
    numbers = list(map(ord, key))
    if key[0] == _NOT_A_TREE:
        return numbers[1], zip(numbers[2::2], numbers[3::2], strict=True)
    edges, ancestors = [], [0]
    for node in range(1, len(numbers)):
        while ancestors[-1] + numbers[ancestors[-1]] <= node:
            ancestors.pop()
        edges.append((ancestors[-1], node))
        ancestors.append(node)
    return len(numbers), edges


def as_igraph(size: int, edges: Sequence[Edge]) -> Any:
    """Return igraph's bare graph, which has the canonical labelling and the symmetries."""
    return imports.igraph().GraphBase(size, edges)


def _tree_view(
    neighbours: Neighbours, rooted: bool, counts: Sequence[int] | None
) -> tuple[str, list[list[str]]]:
    """Return a tree's key, and the keys of each node's branches."""
    counts = counts or [1] * len(neighbours)
    branches: list[list[str]] = [[] for _ in neighbours]
    unpeeled = list(map(len, neighbours))
    half = sum(counts) / 2
    # Peel the tree from its leaves inward. A subtree of more than half the nodes must wait, and
    # so must a given root, so that the node left last is the centroid or the root.
    ready = [node for node, degree in enumerate(unpeeled) if degree == 1]
    centre = 0
    for node in ready:
        if not unpeeled[node] or (rooted and node == 0):
            continue
        below = branches[node]
        key = _join(below) if below else _LEAF
        if not rooted and len(key) >= half:
            continue
        unpeeled[node] = 0
        for centre in neighbours[node]:
            if unpeeled[centre]:
                break
        branches[centre].append(key * counts[node])
        unpeeled[centre] -= 1
        if unpeeled[centre] == 1:
            ready.append(centre)
    halves = [node for node in ready if unpeeled[node]]
    if halves:  # two centroids, of which the root is the one with the lesser half
        (_, centre), (greater, _) = sorted((_join(branches[node]), node) for node in halves)
        branches[centre].append(greater)
    return _join(branches[centre]), branches


def _join(branches: list[str]) -> str:
    branches.sort(reverse=True)
    below = "".join(branches)
    return chr(len(below) + 1) + below
