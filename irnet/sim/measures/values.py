"""The observables of `irnet.model.observables`, measured on snapshots."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.shapes import Shape
from irnet.sim.measures import degrees, searches, trees
from irnet.sim.measures.triangles import triangles_and_clustering
from irnet.sim.samplers.snapshots import Snapshots


def measure(observable: Observable, snapshots: Snapshots, model: Model) -> NDArray[Any]:
    """Return an observable's value in each run: by its fast form, or else by its definition."""
    runs, dtype = len(snapshots.spans), np.int64 if observable.whole else np.float64
    low, high = observable.bounds(model, snapshots.size)
    if low == high:
        return np.full(runs, low, dtype)
    if observable.kind in _FAST_FORMS:
        return _FAST_FORMS[observable.kind](snapshots, model, observable.index)
    shapes = (Shape.of(snapshots.edges_of(run).tolist()) for run in range(runs))
    values = np.array([observable.of(shape, model.links) for shape in shapes])
    return values.astype(dtype, casting="safe" if observable.whole else "unsafe")


def distance_counts(snapshots: Snapshots, model: Model) -> NDArray[np.float64]:
    """Return the number of unordered pairs of nodes in each run (row) at each distance from 0."""
    return _paths(model).distance_counts(snapshots)


def nodes_read(observable: Observable) -> tuple[int, ...] | None:
    """Return the nodes, by arrival, that a sampler must tell apart; None for a whole network."""
    if observable.kind == "degree-of":
        return (observable.index or 0,)
    if observable.kind not in _FAST_FORMS or observable.needs == "order":
        return None
    return (0,) if observable.needs == "root" else ()


def _paths(model: Model) -> ModuleType:
    return trees if model.grows_trees else searches


# Each takes the snapshots, the model, and the number in the observable's name.
_FAST_FORMS: dict[str, Callable[[Snapshots, Model, Any], NDArray[Any]]] = {
    "nucleus": lambda runs, model, _: degrees.count_between(runs, model.links + 1, runs.size),
    "leaves": lambda runs, *_: degrees.count_between(runs, 1, 1),
    "edges": lambda runs, *_: degrees.edge_count(runs),
    "max-degree": lambda runs, *_: degrees.ranked(runs, 1),
    "degree-rank": lambda runs, _, rank: degrees.ranked(runs, rank),
    "degree-count": lambda runs, _, degree: degrees.count_between(runs, degree, degree),
    "degree-of": lambda runs, _, node: degrees.of_node(runs, node),
    "hub-birth": lambda runs, *_: degrees.hub_birth(runs),
    "assortativity": lambda runs, *_: degrees.assortativity(runs),
    "triangles": lambda runs, *_: triangles_and_clustering(runs)[0],
    "clustering": lambda runs, *_: triangles_and_clustering(runs)[1],
    "diameter": lambda runs, model, _: _paths(model).diameter(runs),
    "mean-distance": lambda runs, model, _: _paths(model).mean_distance(runs),
    "height": lambda runs, model, _: _paths(model).eccentricity(runs, runs.place_of(0)),
}
