"""One step of isotropic redirection: each tree gathers its weight from those it can grow from.

Up to symmetry, every way to grow a tree G is a leaf v of G and its host w:

    P(G) = Σ P(G - v) · orbit · (1 - r + r · inflow) / (n - 1).

The *orbit* counts the nodes of G - v that are equivalent to w, and the *inflow* is Σ 1/degree
over the neighbours of w in G - v. Inflows are kept as multiples of 1/lcm(1..n-2), so a step
only multiplies and adds integers. Each rooted tree lists its removals once; a free tree then
reads those of its branches.
"""

from math import lcm
from typing import NamedTuple
lazy from fractions import Fraction

import numpy as np

from irnet.enumerate.trees.limbs import ZERO, add_multiple, limbs_for, to_limbs
from irnet.enumerate.trees.ranks import (
    LEAF,
    Catalogue,
    code_over,
    free_tree_at,
    lesser_half,
    next_free_tree,
)
from irnet.support.intrinsics import multiply_add
from irnet.support.jit import helper, kernel

# The columns of a removal. Where the host is the root, its inflow still lacks the root's parent.
RESULT, ORBIT, INFLOW, AT_ROOT = range(4)


class Step(NamedTuple):
    """What the step to a given size needs besides the catalogue."""

    inverse: np.ndarray  # by degree: 1/degree, in units of inflow
    removals: np.ndarray
    first_removal: np.ndarray  # by rooted tree
    stay: np.ndarray  # the numerators of 1 - r and of r, in limbs
    redirect: np.ndarray


def prepare_step(trees: Catalogue, r: Fraction) -> Step:
    """List the removals of every rooted tree."""
    unit, width = lcm(*range(1, trees.n - 1)), limbs_for(r.denominator)
    step = Step(
        inverse=np.array([0, *(unit // degree for degree in range(1, trees.n))]),
        removals=np.zeros((trees.branches.size, 4), np.int64),
        first_removal=np.zeros(len(trees.size), np.int64),
        stay=to_limbs([r.denominator - r.numerator], width)[0],
        redirect=to_limbs([r.numerator], width)[0],
    )
    _list_removals(trees, step)
    return step


@kernel
def _list_removals(trees: Catalogue, step: Step) -> None:
    """List what each rooted tree, hanging from a parent, becomes without each kind of leaf."""
    for tree in range(1, len(trees.branches)):
        start, nodes = step.first_removal[tree], trees.size[tree] - 1
        count, leaves = trees.branch_count[tree], trees.leaf_count[tree]
        forest = (trees.branches[tree], count, leaves, nodes)
        end = _remove_leaves(trees, step, forest, count + leaves + 1, False, step.removals, start)
        for removal in range(start, end):
            step.removals[removal, RESULT] += trees.first[nodes]
        step.first_removal[tree + 1] = end


@kernel
def pull_weights(
    trees: Catalogue,
    step: Step,
    earlier: np.ndarray,
    start: int,
    weights: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Fill the zeroed rows of `weights`, for the ranks from `start`, from all `earlier` weights.

    Fill in their `codes` too, unless that array is empty.
    """
    branches, mirrored = np.zeros(trees.n, np.int64), np.zeros(trees.n, np.int64)
    removals = np.zeros((trees.n, 4), np.int64)
    count, leaves = free_tree_at(trees, start, branches)
    for row in range(len(weights)):
        if row:
            count, leaves = next_free_tree(trees, start + row, branches, count, leaves)
        forest = (branches, count, leaves, trees.n - 1)
        found = _remove_from_free_tree(trees, step, start + row, forest, mirrored, removals)
        _add_pulls(step, removals, found, earlier, weights[row])
        if len(codes):
            codes[row] = code_over(trees, branches, count, leaves)


Forest = tuple[np.ndarray, int, int, int]  # branches, their count, leaves, nodes in all


@helper
def _remove_from_free_tree(
    trees: Catalogue,
    step: Step,
    rank: int,
    forest: Forest,
    mirrored: np.ndarray,
    removals: np.ndarray,
) -> int:
    """List a free tree's removals, each result as a rank among the free trees one node smaller."""
    branches, count, leaves, nodes = forest
    lead, found = branches[0], 0
    other = lesser_half(trees, rank, lead)
    # When one half loses a leaf, the other half's root is the only centroid left.
    for side in range(2 if 0 <= other < lead else 1):
        if side:
            count, leaves = trees.branch_count[lead] + 1, trees.leaf_count[lead]
            mirrored[0] = other
            for place in range(1, count):
                mirrored[place] = trees.branches[lead, place - 1]
        forest = (mirrored if side else branches, count, leaves, nodes)
        found = _remove_leaves(trees, step, forest, count + leaves, other >= 0, removals, found)
    if 2 * trees.size[lead] == nodes:
        _rank_as_pairs(trees, branches, removals, found)
    return found


@helper
def _rank_as_pairs(
    trees: Catalogue, branches: np.ndarray, removals: np.ndarray, found: int
) -> None:
    """Correct the ranks and the orbits of the results that have two centroids."""
    nodes, first_half = trees.n - 2, trees.first[trees.n // 2]
    first_pair = trees.below[first_half, nodes]
    for removal in range(found):
        rank = removals[removal, RESULT]
        if rank >= first_pair:
            lead = branches[0] if rank >= trees.below[branches[0], nodes] else branches[1]
            a, b = lead - first_half, rank - trees.below[lead, nodes]
            removals[removal, RESULT] = first_pair + max(a, b) * (max(a, b) + 1) // 2 + min(a, b)
            removals[removal, ORBIT] *= 2 if a == b else 1


@helper
def _remove_leaves(
    trees: Catalogue,
    step: Step,
    forest: Forest,
    root_degree: int,
    lead_only: bool,
    removals: np.ndarray,
    found: int,
) -> int:
    """Append a removal for each kind of leaf in a forest, and return the new end of the list."""
    branches, count, leaves, nodes = forest
    below, size = trees.below, trees.size
    # The parts of the rank before and after the branch at hand, once that has lost a node.
    before, after, room = 0, 0, nodes
    for place in range(count):
        after += below[branches[place], room]
        room -= size[branches[place]]
    root_inflow = (leaves - 1) * step.inverse[1]
    for place in range(1 if lead_only else count):
        branch = branches[place]
        after -= below[branch, nodes]
        if place + 1 == count or branches[place + 1] != branch:
            for removal in range(step.first_removal[branch], step.first_removal[branch + 1]):
                smaller, orbit, inflow, at_root = _row(step.removals, removal)
                # The shrunken branch moves behind those now larger, whose terms of the rank change.
                rank, room, later = before + after, nodes - 1, place + 1
                while later < count and branches[later] > smaller:
                    passed = branches[later]
                    rank += below[passed, room] - below[passed, room - size[smaller]]
                    room -= size[passed]
                    later += 1
                copies = leaves + 1 if smaller == LEAF else 1
                while later < count and branches[later] == smaller:
                    copies += 1
                    later += 1
                removals[found, RESULT] = rank + below[smaller, room]
                removals[found, ORBIT] = orbit * copies
                removals[found, INFLOW] = inflow + at_root * step.inverse[root_degree]
                found += 1
        before += below[branch, nodes - 1]
        nodes -= size[branch]
        root_inflow += step.inverse[trees.branch_count[branch] + trees.leaf_count[branch] + 1]
    if leaves and not lead_only:
        removals[found, RESULT], removals[found, ORBIT] = before, 1
        removals[found, INFLOW], removals[found, AT_ROOT] = root_inflow, 1
        found += 1
    return found


@helper
def _row(removals: np.ndarray, removal: int) -> tuple[int, int, int, int]:
    row = removals[removal]
    return row[RESULT], row[ORBIT], row[INFLOW], row[AT_ROOT]


@helper
def _add_pulls(
    step: Step, removals: np.ndarray, found: int, earlier: np.ndarray, weight: np.ndarray
) -> None:
    """Add Σ P(G - v) · orbit · ((1 - r) + r · inflow) to `weight`, with the factor limb by limb."""
    for removal in range(found):
        source, orbit, inflow, _ = _row(removals, removal)
        stays, redirects, carry = orbit * step.inverse[1], orbit * inflow, ZERO
        for limb in range(len(step.stay)):
            high, factor = multiply_add(step.stay[limb], stays, carry, ZERO)
            carry, factor = multiply_add(step.redirect[limb], redirects, factor, ZERO)
            carry += high
            add_multiple(weight, earlier[source], factor, limb)
        if carry:
            add_multiple(weight, earlier[source], carry, len(step.stay))
