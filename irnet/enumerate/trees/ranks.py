"""Give every tree a rank, and walk through the trees in order of rank.

Rooted trees are numbered by size, with the single node as 0. A forest is its larger trees (its
*branches*) in descending order, and a count of single nodes (its *leaves*). With ``below[t, s]``
the number of forests of s nodes whose trees all precede t, the rank of a forest is

    Σ below[branch, nodes in that branch and all later ones].

A rooted tree is a root over a forest, and is numbered by that forest's rank. A free tree of n
nodes is the forest around its centroid. If a branch has n/2 nodes there are two centroids, and
the tree is a pair of rooted halves a ≥ b: the leading branch is a, the rest is the forest of b,
and the pairs are counted in a triangle.
"""

from typing import NamedTuple

import numpy as np

from irnet.enumerate.trees.codes import LEAF_CODE, rooted_over
from irnet.support.jit import helper, kernel

LEAF = 0


class Catalogue(NamedTuple):
    """Every rooted tree that can be a branch of a free tree of `n` nodes."""

    n: int
    first: np.ndarray  # by size: the first tree of that size
    size: np.ndarray  # by tree, with one entry past the last
    below: np.ndarray
    leading: np.ndarray  # by tree: the rank of the first free tree whose leading branch it is
    branches: np.ndarray  # by tree: the forest under its root
    branch_count: np.ndarray
    leaf_count: np.ndarray
    code: np.ndarray  # by tree, as in `codes`

    @property
    def free_trees(self) -> int:
        """The number of free trees of `n` nodes."""
        return int(self.leading[-1])


def catalogue(n: int) -> Catalogue:
    """Number the rooted trees of up to n/2 nodes, for n of at least 4."""
    half = n // 2
    first, size = np.zeros(half + 2, np.int64), np.zeros(0, np.int64)
    below = np.eye(1, n, dtype=np.int64)
    for nodes in range(1, half + 1):
        count = below[-1, nodes - 1]
        first[nodes + 1] = first[nodes] + count
        size = np.append(size, np.full(count, nodes))
        # A forest of the trees up to t either lacks t, or is t beside such a forest.
        rows = np.repeat(below[-1:], count, axis=0)
        for total in range(nodes, n):
            rows[:, total] += np.cumsum(rows[:, total - nodes])
        below = np.vstack([below, rows])
    leading = below[:, n - 1].copy()
    if n % 2 == 0:
        leading[first[half] :] = leading[first[half]] + np.cumsum(np.arange(count + 1))
    columns = np.zeros((3, len(size)), np.int64)
    branches = np.zeros((len(size), half), np.int64)
    trees = Catalogue(n, first, np.append(size, n), below, leading, branches, *columns)
    _list_forests(trees)
    return trees


@kernel
def _list_forests(trees: Catalogue) -> None:
    """Fill in each rooted tree's branches, leaves and code, from its number."""
    trees.code[LEAF] = LEAF_CODE
    for tree in range(1, len(trees.branches)):
        rank, nodes = tree - trees.first[trees.size[tree]], trees.size[tree] - 1
        count, leaves = _forest_at(trees, rank, nodes, trees.branches[tree], 0)
        trees.branch_count[tree], trees.leaf_count[tree] = count, leaves
        trees.code[tree] = code_over(trees, trees.branches[tree], count, leaves)


@kernel
def all_codes(trees: Catalogue) -> np.ndarray:
    """Return the code of each free tree, by rank."""
    codes, branches = np.empty(trees.leading[-1], np.int64), np.zeros(trees.n, np.int64)
    for rank in range(len(codes)):
        count, leaves = free_tree_at(trees, rank, branches)
        codes[rank] = code_over(trees, branches, count, leaves)
    return codes


@helper
def code_over(trees: Catalogue, branches: np.ndarray, count: int, leaves: int) -> int:
    """Return the code of a root over a forest."""
    forest = (1 << leaves) - 1
    for place in range(count - 1, -1, -1):
        forest = forest << 2 * trees.size[branches[place]] - 1 | trees.code[branches[place]]
    return rooted_over(forest, count + leaves)


@helper
def free_tree_at(trees: Catalogue, rank: int, branches: np.ndarray) -> tuple[int, int]:
    """Fill in the branches of a free tree, and return its counts of branches and of leaves."""
    branches[0] = lead = _last_at_most(trees.leading, rank)
    if lead == LEAF:
        return 0, trees.n - 1
    rest = trees.n - 1 - trees.size[lead]
    return _forest_at(trees, rank - trees.leading[lead], rest, branches, 1)


@helper
def next_free_tree(
    trees: Catalogue, rank: int, branches: np.ndarray, count: int, leaves: int
) -> tuple[int, int]:
    """Step from the tree before `rank` to the tree at it, and return its counts."""
    if rank == trees.leading[branches[0] + 1]:
        branches[0] += 1
        return 1, trees.n - 1 - trees.size[branches[0]]
    if leaves >= 2:
        branches[count] = LEAF + 1
        return count + 1, leaves - 2
    while True:
        count -= 1
        leaves += trees.size[branches[count]]
        successor = branches[count] + 1
        if successor <= branches[count - 1] and trees.size[successor] <= leaves:
            branches[count] = successor
            return count + 1, leaves - trees.size[successor]


@helper
def lesser_half(trees: Catalogue, rank: int, lead: int) -> int:
    """Return the rooted tree opposite the leading branch, or -1 if there is just one centroid."""
    if 2 * trees.size[lead] != trees.n:
        return -1
    return trees.first[trees.n // 2] + rank - trees.leading[lead]


@helper
def _forest_at(
    trees: Catalogue, rank: int, nodes: int, branches: np.ndarray, count: int
) -> tuple[int, int]:
    """Append the branches of the forest of this rank; return the new count, and the leaves."""
    while rank:
        branches[count] = branch = _last_at_most(trees.below[:, nodes], rank)
        rank -= trees.below[branch, nodes]
        nodes -= trees.size[branch]
        count += 1
    return count, nodes


@helper
def _last_at_most(ascending: np.ndarray, value: int) -> int:
    """Find the last entry that is at most `value`, by bisection."""
    low, length = 0, len(ascending)
    while length > 1:
        step = length // 2
        low += step if ascending[low + step] <= value else 0
        length -= step
    return low
