"""The likelihood of one or many networks, on a range of r or at one value."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator

from irnet.errors import TooLargeError, option
from irnet.likelihood import any_rule, by_degree, isotropic
from irnet.likelihood.draws import Draws, Sampler, converged
from irnet.likelihood.history import Floats, History, Integers
from irnet.likelihood.known_order import known_order
from irnet.likelihood.orders import log_orders, symmetries
from irnet.model import Model
from irnet.support.parallel import map_on_threads
from irnet.support.progress import track

WORK = 5 * 10**6
LEAST_PASSES, MOST_PASSES = 600, 50_000
"""Each tree is passed over WORK / N times within these bounds, for N nodes in all."""

ROUGH_LENGTH, ROUGH_RUNS = 8, 2


@dataclass(frozen=True, eq=False)
class Data:
    """The networks that a model is to explain."""

    histories: Sequence[History]

    @cached_property
    def size(self) -> int:
        """The number of nodes in all."""
        return sum(history.size for history in self.histories)

    @cached_property
    def classes(self) -> list[tuple[float, Integers]]:
        """For each network, ln of its likelihood over its mean ∏ p, and the orbit of each node.

        With no times the data are a class of trees, whose probability is H E[∏ p] / |Aut|. With
        times they are a history, and ties are averaged over.
        """
        classes = []
        for history in self.histories:
            if history.timed:
                classes.append((0.0, np.arange(history.candidates)))
            else:
                log_automorphisms, orbits = symmetries(history)
                classes.append((log_orders(history) - log_automorphisms, orbits))
        return classes


@dataclass(frozen=True, eq=False)
class Curve:
    """The likelihood at rising values of r. Between them, its noise is interpolated linearly."""

    data: Data
    redirects: Floats
    draws: Sequence[Draws]

    @property
    def exact(self) -> bool:
        """Whether nothing was sampled."""
        return all(each.exact for each in self.draws)

    @cached_property
    def variances(self) -> Floats:
        """The Monte Carlo variance of ln L at each r."""
        return np.sum([each.variance(each.relative(each.log_runs)) for each in self.draws], axis=0)

    @cached_property
    def log_likelihoods(self) -> Floats:
        """Ln L at each r. The logarithm of an unbiased mean is low by half its variance."""
        constant = sum(log_count for log_count, _ in self.data.classes)
        return constant + sum(each.log_estimate for each in self.draws) + self.variances / 2

    def stderr(self, r: float) -> float:
        """Return the Monte Carlo error of ln L at r."""
        return float(np.interp(r, self.redirects, self.variances) ** 0.5)

    def slope_stderr(self, r: float) -> float:
        """Return the Monte Carlo error of d ln L / dr."""
        right = int(np.clip(np.searchsorted(self.redirects, r), 1, len(self.redirects) - 1))
        rises = (np.diff(each.relative(each.log_runs))[:, right - 1] for each in self.draws)
        variance = sum(map(Draws.variance, self.draws, rises, strict=True))
        return float(variance**0.5 / np.diff(self.redirects)[right - 1])

    def first(self, r: float) -> list[Floats]:
        """Return, for each network, the chance that each of its candidates came first."""
        blend = np.array([np.interp(r, self.redirects, row) for row in np.eye(len(self.redirects))])
        chances = []
        for history, (_, orbits), draws in zip(
            self.data.histories, self.data.classes, self.draws, strict=True
        ):
            weights = (draws.relative(draws.log_weights) @ blend).repeat(draws.firsts.shape[2])
            # Nodes that a symmetry exchanges have the same chance, so their counts are pooled.
            members = np.bincount(orbits)
            pooled = np.bincount(orbits[draws.firsts.ravel()], weights, len(members)) / members
            shares = pooled[orbits[: history.candidates]]
            chances.append(shares / (shares.sum() or 1))
        return chances


@dataclass(frozen=True)
class Likelihood:
    """Evaluates a model's likelihood. `effort` multiplies the sampling."""

    data: Data
    model: Model
    rng: Generator
    workers: int
    effort: float = 1

    def curve(self, redirects: Floats, column: int, *, rough: bool = False) -> Curve:
        """Sample at the r in one `column`, and reweight to the others.

        A `rough` curve shows where the peak is, but neither its height nor its errors are right.
        """
        histories = self.data.histories
        passes = self.effort * min(max(WORK / self.data.size, LEAST_PASSES), MOST_PASSES)

        def weigh(task: tuple[History, Generator], workers: int = 0) -> Draws:
            history, rng = task
            method = _method(history, self.model, redirects, column, rng)
            if isinstance(method, Draws):
                return method
            if rough:
                return method.draw(ROUGH_LENGTH, ROUGH_RUNS, rng)
            return converged(method, column, passes, rng, workers)

        tasks = list(zip(histories, self.rng.spawn(len(histories)), strict=True))
        if len(tasks) == 1:
            return Curve(self.data, redirects, [weigh(tasks[0], self.workers)])
        draws = []
        with track("weighing the networks", len(tasks)) as advance:
            for each in map_on_threads(weigh, tasks, self.workers):
                draws.append(each)
                advance(1)
        return Curve(self.data, redirects, draws)

    def at(self, r: float) -> Curve:
        """Evaluate at one r."""
        return self.curve(np.array([r]), 0)


def _method(
    history: History, model: Model, redirects: Floats, column: int, rng: Generator
) -> Draws | Sampler:
    """Return the exact weights if there is a way to them, and else a sampler."""
    kind, r = model.rule.kind, float(redirects[column])
    if not (model.grows_trees and model.has_default_start):
        return known_order(history, model, redirects)
    if kind == "directed" or (kind in ("isotropic", "walk", "ancestor") and not redirects.any()):
        return by_degree.directed(history, redirects)
    if kind == "preferential":
        return by_degree.preferential(history, model.rule.parameters[0])
    if history.is_known_from(2):
        return known_order(history, model, redirects)
    most = isotropic.MOST_NODES if kind == "isotropic" else any_rule.MOST_NODES
    if history.size > most:
        raise TooLargeError(
            f"this rule's orders of arrival are sampled up to {most:,} nodes, and the tree has "
            f"{history.size:,}; a fit with {option('order')} and no ties takes more, and so do "
            "directed redirection and preferential"
        )
    if kind == "isotropic":
        return isotropic.annealing(history, r, redirects)
    return any_rule.resampling(history, model.rule, r, redirects, rng)
