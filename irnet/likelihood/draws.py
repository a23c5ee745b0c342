"""Weighted orders of arrival, and how many must be drawn for their mean to be trusted."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from irnet.errors import TooLargeError, option
from irnet.likelihood.history import Floats, Integers
from irnet.support.parallel import map_on_threads, spans
from irnet.support.progress import track

LEAST_RUNS = 16
WANTED_SPREAD, MOST_SPREAD = 0.5, 1.0
"""The variance of ln(weight) between runs that is aimed at, and the most that is accepted.

Above about 1, the mean rests on weights too rare to be seen, and its error is understated.
"""


class NoEstimateError(TooLargeError):
    """The sampler did not converge within its limit."""


@dataclass(frozen=True, eq=False)
class Draws:
    """Independent runs, each of which estimates the mean of ∏ p over the orders without bias.

    Parameters
    ----------
    log_weights
        By run, sample and value of r. A run's estimate is the mean weight of its samples.
    firsts
        By run and sample, the nodes that share the first place.
    exact
        Whether there is one run, whose samples are all the cases.
    """

    log_weights: Floats
    firsts: Integers
    exact: bool = False

    @cached_property
    def log_runs(self) -> Floats:
        """The logarithm of each run's estimate, at each r."""
        return log_mean(self.log_weights, axis=1)

    @cached_property
    def log_estimate(self) -> Floats:
        """The logarithm of the mean of the runs, at each r."""
        return log_mean(self.log_runs, axis=0)

    def relative(self, log_weights: Floats) -> Floats:
        """Divide weights by the estimate. Where that is 0, so are they."""
        return np.exp(log_weights - np.nan_to_num(self.log_estimate, neginf=0))

    def variance(self, by_run: Floats) -> Floats:
        """Return the variance of the mean over runs of a quantity."""
        return np.zeros(by_run.shape[1:]) if self.exact else by_run.var(0, ddof=1) / len(by_run)


class Sampler(NamedTuple):
    """Draws orders of one tree.

    `draw` takes a length, a number of runs and a generator. The variance of a run's ln(weight)
    falls as 1/length. `cost` gives a run's work, in passes over the tree, from its length.
    """

    draw: Callable[[int, int, Generator], Draws]
    cost: Callable[[int], float]
    longest: int


def converged(sampler: Sampler, column: int, passes: float, rng: Generator, workers: int) -> Draws:
    """Lengthen the runs until they agree at one r, and then spend about `passes` on fresh ones.

    With `workers` at 0 the runs are not split into batches, as suits one tree among many.
    """
    length, runs = 1, LEAST_RUNS
    while True:
        draws = _in_batches(sampler, length, runs, rng, workers)
        logs = draws.log_runs[:, column]
        spread = float(logs.var(ddof=1)) if np.isfinite(logs).all() else math.inf
        wanted = max(LEAST_RUNS, int(passes / sampler.cost(length)))
        if runs == wanted and spread <= MOST_SPREAD:
            return draws
        if spread <= WANTED_SPREAD:
            runs = wanted
        elif length < sampler.longest:
            factor = min(max(spread / WANTED_SPREAD, 2), 64)
            length, runs = min(math.ceil(length * factor), sampler.longest), LEAST_RUNS
        elif np.isfinite(logs).any():
            raise NoEstimateError(
                "no answer: independent runs over the orders of arrival still disagree at their "
                f"greatest length; fit with {option('order')} if it is known, or a smaller tree"
            )
        else:
            raise NoEstimateError("no answer: the rule cannot grow any order that was tried")


def _in_batches(sampler: Sampler, length: int, runs: int, rng: Generator, workers: int) -> Draws:
    if not workers:
        return sampler.draw(length, runs, rng)
    counts = [len(span) for span in spans(runs, math.ceil(runs / LEAST_RUNS))]
    tasks, batches = zip(counts, rng.spawn(len(counts)), strict=True), []
    with track("drawing orders of arrival", len(counts)) as advance:
        for batch in map_on_threads(lambda task: sampler.draw(length, *task), tasks, workers):
            batches.append(batch)
            advance(1)
    return Draws(
        np.concatenate([batch.log_weights for batch in batches]),
        np.concatenate([batch.firsts for batch in batches]),
    )


def log_mean(logs: Floats, axis: int) -> Floats:
    """Return the logarithm of a mean, from the logarithms of its terms."""
    top = np.nan_to_num(logs.max(axis, keepdims=True), neginf=0)
    return np.asarray(log(np.exp(logs - top).mean(axis)) + top.squeeze(axis))


def log(values: Floats | float) -> Floats:
    """Return the logarithm of probabilities, which may be 0."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values))
