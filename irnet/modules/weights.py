"""Edge weights, in forms that neither their unit nor the order of the edges can affect.

Floating-point sums depend on their order, unless every term is a multiple of one small step. So
each form here is rounded to such a step, after which all the sums of weights are exact.
"""

from fractions import Fraction
from math import floor, log10

import numpy as np
from scipy.special import rel_entr

from irnet.modules.graph import Array, Graph

STEP = 2.0**-30
DIGITS = 15
QUANTILES = 200


def whole_multiples(graph: Graph) -> tuple[Graph, Fraction]:
    """Return the graph with whole numbers for weights, and the unit that they count.

    A weight is read as a decimal, to the last of `DIGITS` significant digits of the total.

    >>> graph, unit = whole_multiples(Graph.simple([0, 1], [1, 2], 3, np.array([0.1, 0.25])))
    >>> graph.weights.tolist(), unit
    ([2.0, 5.0], Fraction(1, 20))
    """
    if not graph.is_weighted:
        return graph, Fraction(1)
    largest = graph.weights.max()
    total_digits = floor(log10(largest) + log10((graph.weights / largest).sum())) + 1
    last_place = Fraction(10) ** (total_digits - DIGITS)
    multiples = np.rint(graph.weights / largest * float(Fraction(largest) / last_place)).clip(1)
    common = int(np.gcd.reduce(multiples.astype(np.int64)))
    return graph.reweighted(multiples / common), common * last_place


def scaled(graph: Graph, ceiling: float | Array | None = None) -> Graph:
    """Return the graph with weights in (0, 1], as shares of `ceiling` or of the largest."""
    if not graph.is_weighted:
        return graph
    shares = graph.weights / (graph.weights.max() if ceiling is None else ceiling)
    return graph.reweighted(np.rint(shares.clip(STEP, 1) / STEP) * STEP)


def winsorised(graph: Graph) -> Graph:
    """Scale the weights so that the heaviest N links, or half of them all, count as one each.

    Otherwise a single outlier would pass for the evidence of many links.
    """
    if not graph.is_weighted:
        return graph
    heaviest = min(graph.order, len(graph.weights) // 2) + 1
    next_heaviest = np.partition(graph.weights, -heaviest)[-heaviest]
    heavier = graph.weights[graph.weights > next_heaviest]
    # Where weights tie, the few above the tie keep a lead, of twice the weight at most.
    return scaled(graph, min(heavier.min(), 2 * next_heaviest) if len(heavier) else None)


def dispersion(graph: Graph) -> float:
    """Return the φ by which to divide a binomial log-likelihood, so that it holds for weights.

    Over all pairs of nodes, weights in [0, 1] of mean μ have φ = Var(w)/μ(1 − μ). Without weights
    that is 1; the less they scatter, the more a difference between them means. With a long tail,
    φ is raised until no weight seems rarer than it is: KL(w‖μ)/φ ≤ −ln P(W ≥ w).
    """
    if not graph.is_weighted:
        return 1.0
    weights, pairs = np.sort(graph.weights)[::-1], graph.order * (graph.order - 1) / 2
    mean = weights.sum() / pairs
    scatter = (weights @ weights / pairs - mean**2) / (mean * (1 - mean))
    ranks = np.unique(np.geomspace(1, np.count_nonzero(weights > mean), QUANTILES).astype(int))
    high = weights[ranks - 1]
    divergences = rel_entr(high, mean) + rel_entr(1 - high, 1 - mean)
    return float(max(scatter, (divergences / np.log(pairs / ranks)).max(), STEP))
