"""Read a rule of one link exactly, in compiled code, on many small trees at once.

As in `branches`, the function is replayed along every branch of its moves. A branch is the list of
its choices, which advances like an odometer, and its weight is a fraction of machine words. If r
is a symbol, the branch also counts the a times that it redirects and the b times that it does not:

    p(host) = Σ weight · r^a (1 - r)^b,  over the branches that end at that host.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from irnet.model.backends.compiler import RuleKernel, compile_kernel
from irnet.model.backends.values import AGAIN, FallbackError, allocate_guard, reset_guard
from irnet.model.compiling import as_net, move
from irnet.model.moves import (
    DEPENDS_ON_ORDER,
    INVALID_COIN,
    TOO_FEW_NEIGHBOURS,
    MoveError,
    rule_error,
)
from irnet.model.rules import Rule
from irnet.support.intrinsics import multiply_add
from irnet.support.jit import helper, kernel

LARGEST = 2**57  # of a numerator or denominator, so that a small multiple still fits a word
MOST_CHOICES = 4096  # in one branch
MOST_BRANCHES = 10**7  # on one tree

_ROTATED_STRIDE = 8  # Every tree is replayed in the reversed order, and one in so many rotated.

_FORWARD, _REVERSED, _ROTATED = range(3)
_ROOT, _DEPTH, _NUMERATOR, _DENOMINATOR, _REDIRECTS, _ASKED, _DRAWN = range(7)


class Chances(NamedTuple):
    """p(host) = Σ_a ``numerators[tree, host, a]`` r^a (1 - r)^(d - a) / ``denominators[tree]``.

    The last axis has d + 1 entries, and d = 0 unless r is a symbol.
    """

    numerators: np.ndarray
    denominators: np.ndarray


class _Trees(NamedTuple):
    """Trees of `nodes` nodes each, numbered on from tree to tree, and the present branch."""

    nodes: int
    redirect: tuple[int, int]  # r above and below the line; 0/0 if it is a symbol
    parents: np.ndarray
    offsets: np.ndarray  # by node: where its neighbours begin in `adjacent`
    adjacent: np.ndarray
    state: np.ndarray  # indexed by _ROOT, _DEPTH and so on
    choices: np.ndarray  # by depth: the option taken
    options: np.ndarray  # by depth: how many there are
    drawn: np.ndarray  # the sets of distinct neighbours


def replayer(rule: Rule, redirect: Fraction | str) -> Callable[[np.ndarray], Chances]:
    """Compile the function from trees to their `Chances`. Either may raise a `FallbackError`.

    A row of its argument gives each node's parent, which precedes it; the root is its own.
    """
    odds = redirect.as_integer_ratio() if isinstance(redirect, Fraction) else (0, 0)
    if odds[1] > LARGEST:
        raise FallbackError("r has too many digits")
    replay = _compiled_replay(rule)
    if replay.fallback_reason:
        raise FallbackError(replay.fallback_reason)

    def replayed(parents: np.ndarray, order: int) -> Chances:
        trees, degree = _trees(parents, odds, order), int(not odds[1])
        while True:
            chances = _no_chances(len(parents), trees.nodes, degree)
            needed = replay(trees, chances)
            if needed <= degree:
                _cancel(*chances)
                return chances
            degree = needed

    def chances_of(parents: np.ndarray) -> Chances:
        chances = replayed(parents, _FORWARD)
        if rule.sees_order:
            subset = np.ascontiguousarray(parents[::_ROTATED_STRIDE])
            for first, second in (
                (chances, replayed(parents, _REVERSED)),
                (replayed(subset, _FORWARD), replayed(subset, _ROTATED)),
            ):
                if first.numerators.shape != second.numerators.shape:
                    raise FallbackError("the order of net.neighbours changes its use of r")
                if not all(map(np.array_equal, first, second, strict=True)):
                    raise rule_error(rule, DEPENDS_ON_ORDER)
        return chances

    return chances_of


@lru_cache(maxsize=64)
def _compiled_replay(rule: Rule) -> RuleKernel:
    example = _trees(np.zeros((1, 2), np.int64), (0, 0), _FORWARD), _no_chances(0, 2, 0)
    replay = compile_kernel(rule, "exact replay", _build_replay_loop, *example)
    if not replay.fallback_reason:
        replay(*example)  # compiles it now, so that no level's time includes that
    return replay


def _build_replay_loop(draw: Any, jit: Any) -> Any:
    @jit
    def replay(trees: _Trees, chances: Chances) -> int:
        """Fill in the chances and return 0, or stop and return the higher degree that they need."""
        state, (numerators, denominators) = trees.state, chances
        guard = allocate_guard()
        for tree in range(len(denominators)):
            state[_ROOT], common, again = tree * trees.nodes, 1, 0
            for _ in range(MOST_BRANCHES):
                reset_guard(guard, trees.nodes)
                state[_DEPTH] = state[_REDIRECTS] = state[_ASKED] = state[_DRAWN] = 0
                state[_NUMERATOR] = state[_DENOMINATOR] = 1
                host = draw(guard, as_net(trees))
                if state[_ASKED] >= numerators.shape[2]:
                    trees.choices[:] = 0
                    return state[_ASKED]
                common, again = _add_branch(state, host, numerators[tree], common, again)
                if not _next_branch(trees):
                    break
            else:
                raise FallbackError("it has too many branches")
            if again == common:
                raise MoveError("it never ends: every draw starts again")
            denominators[tree] = common - again
        return 0

    return replay


def _no_chances(count: int, nodes: int, degree: int) -> Chances:
    return Chances(np.zeros((count, nodes, degree + 1), np.int64), np.zeros(count, np.int64))


def _trees(parents: np.ndarray, odds: tuple[int, int], order: int) -> _Trees:
    scratch = *np.zeros((3, MOST_CHOICES), np.int64), np.zeros(MOST_CHOICES, np.int32)
    return _Trees(parents.shape[1], odds, *_adjacency(parents, order), *scratch)


@kernel
def _adjacency(parents: np.ndarray, order: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """List each node's neighbours. In the forward `order` the parent is first."""
    count, nodes = parents.shape
    numbered, adjacent = np.empty(count * nodes, np.int64), np.empty(2 * count * nodes, np.int32)
    offsets, filled = np.zeros(count * nodes + 1, np.int64), np.empty(nodes, np.int64)
    for tree in range(count):
        root = tree * nodes
        for node in range(nodes):
            numbered[root + node] = root + parents[tree, node]
            if node:
                offsets[root + node + 1] += 1
                offsets[root + parents[tree, node] + 1] += 1
        for node in range(nodes):
            filled[node] = offsets[root + node]
            offsets[root + node + 1] += offsets[root + node]
        for step in range(1, nodes):
            node = nodes - step if order == _REVERSED else step
            parent = parents[tree, node]
            adjacent[filled[node]], adjacent[filled[parent]] = root + parent, root + node
            filled[node] += 1
            filled[parent] += 1
    for node in range(count * nodes if order == _ROTATED else 0):
        for index in range(offsets[node], offsets[node + 1] - 1):
            adjacent[index], adjacent[index + 1] = adjacent[index + 1], adjacent[index]
    return numbered, offsets, adjacent


@kernel
def _cancel(numerators: np.ndarray, denominators: np.ndarray) -> None:
    """Put each tree's chances in lowest terms."""
    for tree in range(len(denominators)):
        common, row = denominators[tree], numerators[tree].ravel()
        for numerator in row:
            common = math.gcd(common, numerator)
            if common == 1:
                break
        else:
            denominators[tree] //= common
            for place in range(len(row)):
                row[place] //= common


@helper
def _add_branch(
    state: np.ndarray, host: int, numerators: np.ndarray, common: int, again: int
) -> tuple[int, int]:
    """Add a branch's weight to its host, or to `again`. All stand over a `common` denominator."""
    nodes, powers = numerators.shape
    multiple: Any = np.int64(np.uint64(common) // np.uint64(state[_DENOMINATOR]))
    if multiple * state[_DENOMINATOR] != common:
        shared = math.gcd(common, state[_DENOMINATOR])
        multiple, factor = common // shared, state[_DENOMINATOR] // shared
        common, again = _product(common, factor), again * factor
        _product(common, 1 << min(powers - 1, 60))  # the numerators add up to this
        for node in range(nodes):
            for power in range(powers):
                numerators[node, power] *= factor
    share = state[_NUMERATOR] * multiple
    if host == AGAIN and powers == 1:
        return common, again + share
    if host == AGAIN:
        raise FallbackError("it calls net.again() while r is a symbol")
    # A branch that asks for r fewer than d times is multiplied by (r + (1 - r))^unasked.
    row, unasked = numerators[host - state[_ROOT]], powers - 1 - state[_ASKED]
    row[state[_REDIRECTS]] += share
    for more in range(1, unasked + 1):
        share = share * (unasked + 1 - more) // more
        row[state[_REDIRECTS] + more] += share
    return common, again


@helper
def _next_branch(trees: _Trees) -> bool:
    """Advance the last choice that has an option left, and reset those after it."""
    for depth in range(trees.state[_DEPTH] - 1, -1, -1):
        trees.choices[depth] += 1
        if trees.choices[depth] < trees.options[depth]:
            return True
        trees.choices[depth] = 0
    return False


@helper
def _product(a: int, b: int) -> int:
    high, low = multiply_add(a, b, 0, 0)
    if high or low > np.uint64(LARGEST):
        raise FallbackError("its fractions outgrow a machine word")
    return a * b


@helper
def _choose(trees: _Trees, options: int, denominator: int) -> int:
    """Return this branch's choice among so many options, and divide its weight."""
    state, depth = trees.state, np.uint64(trees.state[_DEPTH])
    if depth >= np.uint64(MOST_CHOICES):
        raise FallbackError("it makes too many moves")
    state[_DEPTH] += 1
    state[_DENOMINATOR] = _product(state[_DENOMINATOR], denominator)
    trees.options[depth] = options
    return trees.choices[depth]


@move(_Trees)
def size(trees: _Trees) -> int:
    return trees.nodes


@move(_Trees)
def degree(trees: _Trees, node: int) -> int:
    return trees.offsets[node + 1] - trees.offsets[node]


@move(_Trees)
def parent(trees: _Trees, node: int) -> int:
    return trees.parents[node]


@move(_Trees)
def node(trees: _Trees) -> int:
    return trees.state[_ROOT] + _choose(trees, trees.nodes, trees.nodes)


@move(_Trees)
def node_by_degree(trees: _Trees) -> int:
    ends = 2 * (trees.nodes - 1)
    return trees.adjacent[trees.offsets[trees.state[_ROOT]] + _choose(trees, ends, ends)]


@move(_Trees)
def neighbour(trees: _Trees, node: int) -> int:
    options = trees.offsets[node + 1] - trees.offsets[node]
    return trees.adjacent[trees.offsets[node] + _choose(trees, options, options)]


@move(_Trees)
def neighbours(trees: _Trees, node: int) -> np.ndarray:
    return trees.adjacent[trees.offsets[node] : trees.offsets[node + 1]]


@move(_Trees)
def distinct_neighbours(trees: _Trees, node: int, count: int) -> np.ndarray:
    first = _draw_set(trees, node, count)
    return trees.drawn[first : first + count]


@helper
def _draw_set(trees: _Trees, node: int, count: int) -> int:
    """Take each of the k neighbours still unseen with the chance (those still wanted) / k."""
    first, end = trees.state[_DRAWN], trees.offsets[node + 1]
    if not 0 <= count <= end - trees.offsets[node]:
        raise MoveError(TOO_FEW_NEIGHBOURS)
    if first + count > MOST_CHOICES:
        raise FallbackError("it makes too many moves")
    for place in range(trees.offsets[node], end):
        if coin(trees, first + count - trees.state[_DRAWN], end - place):
            trees.drawn[trees.state[_DRAWN]] = trees.adjacent[place]
            trees.state[_DRAWN] += 1
    return first


@move(_Trees)
def coin(trees: _Trees, favourable: int, possible: int) -> bool:
    if not (0 <= favourable <= possible and possible):
        raise MoveError(INVALID_COIN)
    if favourable == 0 or favourable == possible:
        return favourable > 0
    state, heads = trees.state, _choose(trees, 2, possible) == 0
    state[_NUMERATOR] *= favourable if heads else possible - favourable
    if state[_NUMERATOR] > 1:
        shared = math.gcd(state[_NUMERATOR], state[_DENOMINATOR])
        state[_NUMERATOR] //= shared
        state[_DENOMINATOR] //= shared
    return heads


@move(_Trees)
def redirects(trees: _Trees) -> bool:
    if trees.redirect[1]:
        return coin(trees, trees.redirect[0], trees.redirect[1])
    redirected = _choose(trees, 2, 1)
    trees.state[_ASKED] += 1
    trees.state[_REDIRECTS] += redirected
    return redirected == 1
