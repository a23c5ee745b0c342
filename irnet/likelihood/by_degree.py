"""The rules under which a tree's weight follows from its degrees and its root, in any order."""

import math
from fractions import Fraction

import numpy as np

from irnet.likelihood.draws import Draws, log, log_mean
from irnet.likelihood.history import Floats, History
from irnet.likelihood.orders import root_shares


def directed(history: History, redirects: Floats) -> Draws:
    """Weigh directed redirection, which at r = 0 is the random recursive tree.

    A node with c children is joined with probability (1 - r + r c) / n. So c runs through
    0, …, k - 2 at a node of final degree k, and through 2, …, k at the root, its own child.
    """
    degrees = np.bincount(history.edges.ravel())
    roots, children = degrees[: history.candidates], np.arange(degrees.max() + 1)
    # How many nodes have a first child, if each candidate is the root.
    parents = np.count_nonzero(degrees > 1) - (roots > 1)
    at_least = np.bincount(degrees, minlength=len(children) + 2)[::-1].cumsum()[::-1]
    log_weights = np.empty((len(roots), len(redirects)))
    for column, r in enumerate(redirects):
        factors = np.log1p(r * np.maximum(children - 1, 0))  # leaving out the 1 - r at c = 0
        log_weights[:, column] = factors @ at_least[2:] + factors[roots] + factors[roots - 1]
        log_weights[parents > 0, column] += parents[parents > 0] * log(1 - r)
    return _over_roots(history, log_weights - math.lgamma(history.size))


def preferential(history: History, shift: Fraction) -> Draws:
    """Weigh preferential attachment: degree k is joined with chance (k + S) / (2n - 2 + nS)."""
    counts, s = np.bincount(np.bincount(history.edges.ravel())), float(shift)
    above = counts[::-1].cumsum()[::-1][2:]  # how many nodes pass through each degree from 1
    sizes = np.arange(2, history.size)
    log_weight = above @ np.log(np.arange(1, len(above) + 1) + s)
    log_weight -= np.log(2 * sizes - 2 + sizes * s).sum()
    return _over_roots(history, np.full((history.candidates, 1), log_weight))


def _over_roots(history: History, log_weights: Floats) -> Draws:
    shares = root_shares(history.hosts, history.ties)
    log_weights += (shares - log_mean(shares, axis=0))[:, None]
    return Draws(log_weights[None], np.arange(len(shares))[None, :, None], exact=True)
