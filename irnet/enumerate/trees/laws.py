"""The law of observables on trees, without keeping the trees.

Trees are added up by their `statistics` in compiled code. An observable's plain definition is then
applied to one tree for each value of those, so no formula is written a second time.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from irnet.enumerate.exact import check_total, totals
from irnet.enumerate.plan import is_ranked
from irnet.enumerate.trees import any_rule, isotropic
from irnet.enumerate.trees.codes import shapes_of
from irnet.enumerate.trees.statistics import keys_of
from irnet.enumerate.trees.weights import merged
from irnet.model import Model
from irnet.model.observables import Observable


def tree_law(
    size: int, model: Model, observables: Sequence[Observable], workers: int
) -> dict[tuple[Any, ...], Any]:
    """Return the weight of each tuple of values that can occur."""
    keys = partial(keys_of, size=size, observables=observables)
    engine = isotropic if is_ranked(size, model, kept=0) else any_rule
    sums = merged(engine.last_level(size, model, workers, lambda part: merged([part], keys)), keys)
    check_total(sums.total())
    sums = sums.at(np.flatnonzero(sums.numerators.any(axis=(1, 2))))
    columns = [_values(sums.codes, size, each) for each in observables]
    return totals(zip(zip(*columns, strict=True), sums.exact(), strict=True))


def _values(codes: np.ndarray, size: int, observable: Observable) -> list[Any]:
    keys = list(map(tuple, keys_of(codes, size, [observable]).tolist()))
    examples = dict(zip(keys, codes.tolist(), strict=True))
    shapes = shapes_of(np.array(list(examples.values())), size)
    value = {
        key: observable.of(shape, links=1) for key, shape in zip(examples, shapes, strict=True)
    }
    return [value[key] for key in keys]
