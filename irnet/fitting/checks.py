"""Ask whether a model grows networks like the data, by simulating it."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from irnet.likelihood import Data
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.shapes import Shape
from irnet.support.progress import track
lazy from irnet.sim import simulate

LEVEL = 0.05
"""The greatest chance of calling the true model bad. The observables share it equally."""

WORK, LEAST_RUNS, MOST_RUNS = 10**7, 499, 4999


class Check(NamedTuple):
    """An observable's mean over the networks, in the data and under the model.

    `spread` is its standard deviation under the model. `p_value` is two-sided, and is at least
    2 / (runs + 1).
    """

    observable: str
    observed: float
    expected: float
    spread: float
    p_value: float


def check_against_simulation(data: Data, model: Model, rng: Generator, workers: int) -> list[Check]:
    """Grow many sets of networks with the sizes of the data, and rank the data among them."""
    grown = [history for history in data.histories if history.size > model.start.size]
    if not grown:
        return []
    names = _observables(model, rooted=all(history.candidates == 1 for history in grown))
    shapes = (Shape.of(history.edges.tolist()) for history in grown)
    observed = np.mean([[_measure(n, shape, model) for n in names] for shape in shapes], axis=0)
    runs = min(max(WORK // data.size, LEAST_RUNS), MOST_RUNS)
    means, sizes = np.zeros((runs, len(names))), Counter(history.size for history in grown)
    with track("simulating the best model", len(sizes)) as advance:
        for size, count in sizes.items():
            values = simulate(
                size, runs=runs * count, observables=names, model=model, keep_values=True,
                rng=rng, workers=workers,
            ).values  # fmt: skip
            assert values is not None
            means += values.reshape(runs, count, len(names)).sum(axis=1) / len(grown)
            advance(1)
    equal = np.isclose(means, observed, rtol=1e-9, atol=1e-12)
    rarer_side = np.minimum(
        ((means < observed) | equal).sum(0), ((means > observed) | equal).sum(0)
    )
    p_values = np.minimum(1, 2 * (rarer_side + 1) / (runs + 1))
    columns = (observed, means.mean(axis=0), means.std(axis=0), p_values)
    return list(map(Check, names, *(column.tolist() for column in columns), strict=True))


def failed(checks: list[Check]) -> list[Check]:
    """Return the checks that reject the model, by Bonferroni's rule."""
    return [check for check in checks if check.p_value < LEVEL / len(checks)]


def _observables(model: Model, rooted: bool) -> list[str]:
    names = [f"degree-count:{model.links + 1}", "max-degree"]
    if model.grows_trees:
        return ["leaves", *names, "assortativity", "diameter", *["height"] * rooted]
    return ["nucleus", *names, "edges" if model.links_vary else "assortativity", "triangles"]


def _measure(name: str, shape: Shape, model: Model) -> float:
    if name == "diameter":  # In a tree, the node farthest from any other ends a longest path.
        return max(shape.distances(next(reversed(shape.distances(0)))).values())
    return float(Observable.parse(name).of(shape, model.links))
