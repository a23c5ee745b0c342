"""The probability of a tree that is too large for the exact sum over its orders."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from irnet.errors import InputError, option
from irnet.likelihood.arrival import Observed, history_of
from irnet.likelihood.curves import Data, Likelihood
from irnet.model import Model, shape_of
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result
from irnet.support.resources import worker_count
from irnet.support.rounding import with_error
from irnet.support.seeds import seed_from


def estimate_probability(
    graph: Any,
    *,
    model: Model | None = None,
    root: Any = None,
    rng: Any = None,
    workers: int | None = None,
) -> ProbabilityEstimate:
    """Estimate ln P, where P is the probability of growing a tree isomorphic to this one.

    Parameters
    ----------
    graph, model, root
        As for `probability`. The model makes one link at a time, and starts from one edge.
    rng
        A seed or a NumPy generator. By default a seed is drawn, and the result reports it.
    workers
        Threads; every core by default. The numbers do not depend on them.

    Returns
    -------
    ProbabilityEstimate
        Its error is 0 where the order of arrival does not matter.

    Raises
    ------
    TooLargeError
        If the tree is past the limit, or if the sampler does not converge.

    Examples
    --------
    >>> import math, networkx as nx
    >>> found = estimate_probability(nx.star_graph(100), rng=1)
    >>> round(math.exp(found.log_probability), 6)
    0.02
    """
    model = model or Model()
    if model.symbolic:
        raise InputError(f"an estimate needs a number for {option('redirect')}; fit finds the best")
    if root is not None and not model.directed:
        raise InputError(f"{option('root')} needs a directed model here; fit takes it with any")
    shape, seed = shape_of(graph, rooted=model.directed, root=root), seed_from(rng)
    if not (model.grows_trees and model.has_default_start and shape.size > 1 and shape.is_tree):
        raise InputError(
            "an estimate needs a tree, grown by one link at a time from one edge; other graphs "
            f"have the exact probability, and a fit with {option('order')}"
        )
    tree = Observed(range(shape.size), np.array(shape.edges), 0 if model.directed else None)
    data, r = Data([history_of(tree, model)]), float(model.redirect)
    curve = Likelihood(data, model, np.random.default_rng(seed), worker_count(workers)).at(r)
    found = float(curve.log_likelihoods[0])
    return ProbabilityEstimate(shape.size, model, found, curve.stderr(r), seed)


@dataclass(frozen=True, repr=False)
class ProbabilityEstimate(Result):
    """The natural logarithm of the probability of a tree's class, with its standard error."""

    nodes: int
    model: Model
    log_probability: float
    stderr: float
    seed: int

    def report(self) -> Report:
        facts = [("ln P", log_text(self.log_probability, self.stderr)), ("seed", self.seed)]
        return Report(f"A tree of {self.nodes:,} nodes, under {self.model}", facts)

    def data_table(self) -> Table:
        columns = dict.fromkeys(("nodes", "log_probability", "stderr", "seed"), Kind.NUMBER)
        return Table.of(columns, [[self.record()[name] for name in columns]])

    def record(self) -> dict[str, Any]:
        return {**vars(self), "log_probability": finite(self.log_probability)}


def log_text(value: float, stderr: float, decimals: int = 6) -> str:
    """Write a log-probability, with its Monte Carlo error if that is more than rounding."""
    if value == -math.inf:
        return "-inf (impossible)"
    return with_error(value, stderr) if stderr > 1e-7 else f"{value:.{decimals}f}"


def finite(value: float) -> float | None:
    """Return None for a number that JSON cannot hold."""
    return value if math.isfinite(value) else None
