"""Weigh the orders of a tree under any rule of one link, by sequential Monte Carlo.

A run holds many uniform orders, and weighs them a stretch of newcomers at a time. After each
stretch it resamples them, and draws the rest of each order afresh. Resampling compares each step's
probability with its usual value for that host at that degree, which every order must pass through
sooner or later. Any such guide leaves the estimate unbiased.
"""

import math

import numpy as np
from numpy.random import Generator

from irnet.likelihood.chances import host_chances
from irnet.likelihood.draws import Draws, Sampler, log, log_mean
from irnet.likelihood.history import Floats, History, Integers
from irnet.likelihood.orders import draw_times, in_time_order
from irnet.model.rules import Rule
from irnet.support.jit import kernel

MOST_NODES = 2000
STRETCHES = 32
GUIDE_ORDERS = 8
MOST_PARTICLES = 4096
BRANCHES_PER_PASS = 16  # for each node, as a unit of cost
MOST_BRANCHES = 10**9
"""The most branches of the rule that one run follows."""


def resampling(
    history: History, rule: Rule, r: float, redirects: Floats, rng: Generator
) -> Sampler:
    """Return the sampler whose runs resample at r, and whose length is their number of orders."""
    size, newcomers, rs = history.size, np.arange(1, history.size), np.append(redirects, r)
    degrees = np.bincount(history.edges.ravel())
    offsets = degrees.cumsum() - degrees  # A step's place in the guide is offset + degree.

    def uniform(count: int, rng: Generator) -> tuple[Integers, Integers]:
        hosts, nodes = np.tile(history.hosts, (count, 1)), np.tile(np.arange(size), (count, 1))
        _redraw(hosts, nodes, history.ties, 0, rng)
        return hosts, nodes

    def weigh(
        hosts: Integers, nodes: Integers, start: int, stop: int, **limit: int
    ) -> tuple[Floats, Integers, int]:
        """Return n p from newcomer `start` to `stop`, their places in the guide, and the work."""
        edges = range(start - 1, stop - 1)
        chances, then, branches = host_chances(rule, newcomers, hosts[:, 1:], edges, rs, **limit)
        joined = np.take_along_axis(nodes, hosts[:, start:stop], axis=1)
        return chances * np.arange(start, stop)[:, None], offsets[joined] + then, branches

    trial = uniform(GUIDE_ORDERS, rng)
    chances, places, branches = weigh(*trial, 2, size, most_branches=MOST_BRANCHES)
    per_order = branches // GUIDE_ORDERS
    usual = np.bincount(places.ravel(), chances[:, :, -1].ravel()) / GUIDE_ORDERS
    guide = np.log(np.where(usual > 0, usual, 1))

    def draw(particles: int, runs: int, rng: Generator) -> Draws:
        hosts, nodes = uniform(runs * particles, rng)
        log_weights = np.full((runs * particles, len(rs)), -math.lgamma(size))
        stretch = math.ceil(size / STRETCHES)
        for start in range(2, size, stretch):
            stop = min(start + stretch, size)
            chances, places, _ = weigh(hosts, nodes, start, stop)
            gains = log(chances).sum(axis=1)
            log_weights += gains
            if stop < size and particles > 1:
                merits = (gains[:, -1] - guide[places].sum(axis=1)).reshape(runs, particles)
                kept, log_copies = _resample(merits, rng)
                hosts, nodes = hosts[kept], nodes[kept]
                log_weights = log_weights[kept] - log_copies[:, None]
                _redraw(hosts, nodes, history.ties, stop, rng)
        sharing = 1 if rule.directed else min(history.candidates, 2)
        return Draws(
            log_weights[:, :-1].reshape(runs, particles, -1),
            nodes[:, :sharing].reshape(runs, particles, -1),
        )

    passes = 1 + per_order / size / BRANCHES_PER_PASS
    longest = min(MOST_PARTICLES, MOST_BRANCHES // per_order)
    return Sampler(draw, lambda particles: particles * passes, longest)


def _resample(merits: Floats, rng: Generator) -> tuple[Integers, Floats]:
    """Resample each row systematically; return the survivors, and ln of their expected copies."""
    runs, particles = merits.shape
    merits = np.where(np.isfinite(merits).any(axis=1, keepdims=True), merits, 0)
    log_copies = (merits - log_mean(merits, axis=1)[:, None]).ravel()
    points = np.arange(runs * particles) + np.repeat(rng.random(runs), particles)
    kept = np.searchsorted(np.exp(log_copies).cumsum()[:-1], points, side="right")
    return kept, log_copies[kept]


@kernel
def _redraw(hosts: Integers, nodes: Integers, ties: Integers, fixed: int, rng: Generator) -> None:
    """Give each row a uniform order in which the first `fixed` nodes keep their places."""
    freer = np.empty(len(ties), np.int64)
    for node in range(len(ties)):
        freer[node] = node if node < fixed else max(ties[node], fixed)
    for row in range(len(hosts)):
        order, renumbered = in_time_order(*draw_times(hosts[row], freer, rng))
        before = nodes[row].copy()
        for place, node in enumerate(order):
            hosts[row, place], nodes[row, place] = renumbered[place], before[node]
