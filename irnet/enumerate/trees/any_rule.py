"""Weigh the trees, free or rooted, that any rule of one link grows, level by level.

    P(T') = Σ P(T) · p(host | T),  over the trees T and their hosts that give T'.

The compiled replay of the rule gives p. Threads grow spans of a level, and the grown trees are
added up by their codes, so a tree that cannot occur costs nothing.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from math import lcm
from time import thread_time

import numpy as np

from irnet.enumerate.exact import check_total
from irnet.enumerate.outlook import Outlook, rising_spans
from irnet.enumerate.trees import limbs
from irnet.enumerate.trees.codes import Tree, blank_tree, code_of, parents_of, unpack, with_leaf
from irnet.enumerate.trees.limbs import add_multiple, add_product
from irnet.enumerate.trees.weights import Weights, merged
from irnet.model import Model
from irnet.model.replay_compiled import Chances, replayer
from irnet.support.jit import kernel
from irnet.support.parallel import map_on_threads
from irnet.support.progress import track

NUMBERS_PER_TASK = 4096
LONGEST_REPLAYED_REDIRECT = 10**6  # its denominator
USUAL_GROWTH = 3  # of the count of trees from one size to the next; Otter's constant is 2.96


def last_level(
    size: int,
    model: Model,
    workers: int,
    digest: Callable[[Weights], Weights] | None = None,
) -> Iterator[Weights]:
    """Yield a digest of each span of the trees of `size` nodes, in which a tree may recur.

    With no `digest`, yield the whole level at once, with each tree once.
    """
    # An r of many digits would overflow the replay's words, so it is put in after each step.
    r = model.redirect
    is_long = isinstance(r, Fraction) and r.denominator > LONGEST_REPLAYED_REDIRECT
    chances_of = replayer(model.rule, "r" if is_long and "again" not in model.rule.names else r)
    outlook = Outlook(size, model, workers, keeps_last=digest is None, compiled=True)

    def grown(level: Weights, n: int, use: Callable[[Weights], Weights]) -> Iterator[Weights]:
        def grow(rows: range) -> tuple[int, int, Weights, float]:
            started, part = thread_time(), level.at(slice(rows.start, rows.stop))
            children = _children(part, chances_of(parents_of(part.codes, blank_tree(n))), model)
            return len(rows), len(children.codes), use(children), thread_time() - started

        count = len(level.codes)
        outlook.begin_level(count)
        tasks = rising_spans(count, 1 + NUMBERS_PER_TASK // (level.degree + 1))
        with track(f"Growing {count:,} trees of {n} nodes", count) as advance:
            for done, children, outcome, seconds in map_on_threads(grow, tasks, workers):
                outlook.advance(done, children, seconds)
                advance(done)
                yield outcome

    level = Weights.zeros(1, 0, 1)
    level.codes[0], level.numerators[0] = code_of(model.start, model.directed), 1
    for n in range(model.start.size, size - (digest is not None)):
        parts = grown(level, n, lambda children: children)
        level = merged(parts, lambda codes: codes[:, None], USUAL_GROWTH * len(level.codes))
    yield from [level] if digest is None else grown(level, size - 1, digest)


def whole_level(size: int, model: Model, workers: int) -> Weights:
    """Return the weight of every tree of `size` nodes that can occur."""
    (level,) = last_level(size, model, workers)
    check_total(level.total())
    return level


def _children(parents: Weights, chances: Chances, model: Model) -> Weights:
    """Return each tree with a leaf added at each of its hosts, and the weight that it passes on."""
    count, nodes, powers = chances.numerators.shape
    denominators, which = np.unique(chances.denominators, return_inverse=True)
    common = lcm(*denominators.tolist())
    scales = limbs.to_limbs([common // each for each in denominators.tolist()])[which]
    degree, denominator = parents.degree + powers - 1, parents.denominator * common
    children = Weights.zeros(count * nodes, degree, denominator)
    tree, steps = blank_tree(nodes), (chances.numerators, scales)
    children = children.at(slice(_pass_on(tree, model.directed, parents[:2], steps, children[:2])))
    r = model.redirect
    return children.evaluated(r) if degree and isinstance(r, Fraction) else children


@kernel
def _pass_on(
    tree: Tree,
    rooted: bool,
    parents: tuple[np.ndarray, np.ndarray],
    steps: tuple[np.ndarray, np.ndarray],
    children: tuple[np.ndarray, np.ndarray],
) -> int:
    """Write the code and P(T) · scale · chance of each child, and return how many there are."""
    (codes, weights), (chances, scales), (child_codes, child_weights) = parents, steps, children
    scaled, count = np.empty((weights.shape[1], child_weights.shape[2]), np.uint64), 0
    for row in range(len(codes)):
        unpack(codes[row], tree)
        scaled[:] = 0
        add_product(scaled, weights[row], scales[row : row + 1])
        for host in range(len(tree.parent)):
            # Sibling leaves are consecutive and give one tree, so the last takes their chances.
            has_twin = host + 1 < len(tree.parent) and tree.parent[host + 1] == tree.parent[host]
            possible = False
            for power in range(chances.shape[2]):
                chance = chances[row, host, power]
                if host and has_twin:
                    chances[row, host + 1, power] += chance
                elif chance:
                    possible = True
                    for lower in range(len(scaled)):
                        total = child_weights[count, lower + power]
                        add_multiple(total, scaled[lower], np.uint64(chance), 0)
            if possible:
                child_codes[count] = with_leaf(tree, host, rooted)
                count += 1
    return count
