"""Weigh every free tree under isotropic redirection, at a rational r, level by level.

A level is an array in order of `ranks`, so nothing is hashed. Each tree gathers its own weight, as
in `removals`, so threads need no lock. The last level can be used as it streams past.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import cast

import numpy as np

from irnet.enumerate import general
from irnet.enumerate.exact import check_total
from irnet.enumerate.trees import limbs
from irnet.enumerate.trees.codes import code_of
from irnet.enumerate.trees.ranks import all_codes, catalogue
from irnet.enumerate.trees.removals import prepare_step, pull_weights
from irnet.enumerate.trees.sizes import SMALLEST_RANKED_SIZE, common_denominator, free_tree_count
from irnet.enumerate.trees.weights import Weights
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.support.parallel import map_on_threads, spans
from irnet.support.progress import track

TREES_PER_TASK = 1 << 16


def last_level[Digest](
    size: int,
    model: Model,
    workers: int,
    digest: Callable[[Weights], Digest],
    into: Weights | None = None,
) -> Iterator[Digest]:
    """Yield a digest of each span of the trees of `size` nodes, which `into` keeps if given."""
    first = max(SMALLEST_RANKED_SIZE, model.start.size)
    earlier, sizes = _first_level(first, model), range(first + 1, size + 1)
    with track(f"Weighing the trees of {size} nodes", sum(map(free_tree_count, sizes))) as advance:
        for n in sizes[:-1]:
            # Ranks stand for the trees until the last level.
            level = _no_weights(free_tree_count(n), n, model)._replace(codes=np.zeros(0, np.int64))
            for done, _ in _step(earlier, n, model, workers, bool, level):
                advance(done)
            earlier = level
        for done, outcome in _step(earlier, size, model, workers, digest, into):
            advance(done)
            yield outcome


def likeliest(size: int, model: Model, workers: int, top: int | None) -> Weights:
    """Return weights that include the `top` largest, in order of rank."""
    count = free_tree_count(size)
    if top is None or 4 * top >= count:
        level = _no_weights(count, size, model)
        check_total(sum(last_level(size, model, workers, Weights.total, level)))
        return level

    def best_of(*parts: Weights) -> Weights:
        codes, numerators, denominators = zip(*parts, strict=True)
        joined = Weights(np.concatenate(codes), np.concatenate(numerators), denominators[0])
        return joined.at(np.sort(joined.likeliest(top)))

    total, kept = 0, []
    for share, best in last_level(size, model, workers, lambda part: (part.total(), best_of(part))):
        total += share
        kept.append(best)
        if sum(len(each.codes) for each in kept) >= 2 * top:
            kept = [best_of(*kept)]
    check_total(total)
    return best_of(*kept)


def _step[Digest](
    earlier: Weights,
    size: int,
    model: Model,
    workers: int,
    digest: Callable[[Weights], Digest],
    into: Weights | None,
) -> Iterator[tuple[int, Digest]]:
    trees = catalogue(size)
    step = prepare_step(trees, cast(Fraction, model.redirect))

    def weigh(ranks: range) -> tuple[int, Digest]:
        rows = slice(ranks.start, ranks.stop)
        part = _no_weights(len(ranks), size, model) if into is None else into.at(rows)
        pull_weights(trees, step, _rows(earlier), ranks.start, _rows(part), part.codes)
        return len(ranks), digest(part)

    return map_on_threads(weigh, spans(trees.free_trees, TREES_PER_TASK), workers)


def _first_level(size: int, model: Model) -> Weights:
    codes = all_codes(catalogue(size))
    level = _no_weights(len(codes), size, model)
    for key, weight in general.class_weights(size, model, workers=1).items():
        numerator = limbs.to_limbs([int((weight * level.denominator).p)], _rows(level).shape[1])
        level.numerators[codes == code_of(Shape.from_key(key), rooted=False)] = numerator
    return level


def _no_weights(count: int, size: int, model: Model) -> Weights:
    return Weights.zeros(count, 0, common_denominator(size, model))


def _rows(weights: Weights) -> np.ndarray:
    return weights.numerators.reshape(len(weights.numerators), -1)
