"""A tree of up to 32 nodes as one integer, its Łukasiewicz code.

The nodes stand in preorder, from the lowest bit up, and a node with c children is c zeros and a
one. So a subtree of s nodes is a run of 2s - 1 bits. The code is canonical, with the numbering of
`irnet.model.canonical`: larger branches come first, and a free tree hangs from its centroid.
"""

from typing import NamedTuple

import numpy as np

from irnet.model.shapes import Shape
from irnet.support.intrinsics import leading_zeros
from irnet.support.jit import helper, kernel

LEAF_CODE = 1


class Tree(NamedTuple):
    """One tree spelled out, by node. The root is its own parent."""

    parent: np.ndarray
    degree: np.ndarray
    size: np.ndarray  # of the node's subtree
    code: np.ndarray  # of the node's subtree
    scratch: np.ndarray


def blank_tree(nodes: int) -> Tree:
    """Make room for `unpack`."""
    return Tree(*np.zeros((len(Tree._fields), nodes), np.int64))


def code_of(shape: Shape, rooted: bool) -> int:
    """Return the code of a tree.

    >>> bin(code_of(Shape.of([(0, 1), (1, 2)]), rooted=False))
    '0b11100'
    """
    rows = shape.canonical(rooted=rooted).neighbours
    return int(
        "".join("0" * (len(row) - (node > 0)) + "1" for node, row in enumerate(rows))[::-1], 2
    )


def shapes_of(codes: np.ndarray, nodes: int) -> list[Shape]:
    """Return the canonical shapes that have these codes."""
    rows = parents_of(codes, blank_tree(nodes))[:, 1:].tolist()
    return [Shape(nodes, tuple(sorted(zip(row, range(1, nodes), strict=True)))) for row in rows]


@kernel
def parents_of(codes: np.ndarray, tree: Tree) -> np.ndarray:
    """Return each node's parent, in a row for each code."""
    parents = np.empty((len(codes), len(tree.parent)), np.int64)
    for row in range(len(codes)):
        unpack(codes[row], tree)
        for node in range(len(tree.parent)):
            parents[row, node] = tree.parent[node]
    return parents


@helper
def children_of_root(code: int) -> int:
    """Count the zeros below the lowest one."""
    return 63 - leading_zeros(code & -code)


@helper
def code_length(code: int) -> int:
    """Count a code's bits."""
    return 64 - leading_zeros(code)


@helper
def unpack(code: int, tree: Tree) -> None:
    """Spell a code out."""
    nodes, waiting = len(tree.parent), tree.scratch  # a stack of parents, once for each child
    waiting[0], height = 0, 1
    for node in range(nodes):
        children = children_of_root(code)
        height -= 1
        tree.parent[node], tree.degree[node] = waiting[height], children + (node > 0)
        tree.size[node], tree.code[node] = 1, code
        # Most nodes have at most one child, and so need no loop.
        waiting[height] = node
        for child in range(1, children):
            waiting[height + child] = node
        height += children
        code >>= children + 1
    for node in range(nodes - 1, 0, -1):
        tree.size[tree.parent[node]] += tree.size[node]
        tree.code[node] &= (1 << 2 * tree.size[node] - 1) - 1


@helper
def with_leaf(tree: Tree, host: int, rooted: bool) -> int:
    """Return the code of a tree once `host` has gained a leaf."""
    # On the way up from the host, `grown` is the new code of the branch at `child`.
    grown, child, node = LEAF_CODE, -1, host
    while node:
        grown, child, node = _regrafted(tree, node, child, grown), node, tree.parent[node]
    if rooted or code_length(grown) < len(tree.parent):
        return _regrafted(tree, 0, child, grown)
    # That branch has half of the nodes or more, so the centroid is at one end of its link.
    rest = _regrafted(tree, 0, child, 0)
    greater, lesser = (grown, rest) if _is_greater(grown, rest) else (rest, grown)
    if code_length(greater) == code_length(lesser):
        return _with_branch(lesser, greater)
    return _with_branch(greater, lesser)


@helper
def _regrafted(tree: Tree, node: int, removed: int, added: int) -> int:
    """Return a node's code without the child `removed`, and with the branch `added` unless 0."""
    forest, length, count = 0, 0, 0
    child, end = node + 1, node + tree.size[node]
    while child < end:
        if child != removed:
            if _is_greater(added, tree.code[child]):
                forest, length = forest | added << length, length + code_length(added)
                added, count = 0, count + 1
            forest, length = forest | tree.code[child] << length, length + 2 * tree.size[child] - 1
            count += 1
        child += tree.size[child]
    return rooted_over(forest | added << length, count + (added > 0))


@helper
def _with_branch(code: int, branch: int) -> int:
    """Give a root one more branch, so large that it comes first or second."""
    count = children_of_root(code)
    forest = code >> count + 1
    length = 2 * _size(forest) - 1 if count else 0
    first, others = forest & (1 << length) - 1, forest >> length
    if _is_greater(first, branch):
        return rooted_over(first | (branch | others << code_length(branch)) << length, count + 1)
    return rooted_over(branch | forest << code_length(branch), count + 1)


@helper
def rooted_over(forest: int, branches: int) -> int:
    """Put a root over the concatenated codes of so many branches."""
    return (forest << 1 | 1) << branches


@helper
def _is_greater(a: int, b: int) -> bool:
    """Compare two trees by the sizes of their subtrees, in preorder."""
    if leading_zeros(a) != leading_zeros(b):
        return a > b
    while a != b:
        a, b = a >> children_of_root(a) + 1, b >> children_of_root(b) + 1
        if _size(a) != _size(b):
            return _size(a) > _size(b)
    return False


@helper
def _size(code: int) -> int:
    """Count the nodes of the first tree in a run of codes."""
    nodes, awaited = 0, 1
    while awaited:
        children = children_of_root(code)
        nodes, awaited, code = nodes + 1, awaited + children - 1, code >> children + 1
    return nodes
