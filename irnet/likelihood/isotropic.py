"""Weigh the orders of a tree under isotropic redirection, by annealed importance sampling.

A newcomer joins w with probability (1 - r + r f_w) / n, where the inflow f_w = Σ 1/k_u sums over
the neighbours u of w. So an order has the weight W = ∏ (1 - r + r f) / (N - 1)!.

Put k^-β for 1/k. At β = 0 the inflow is the host's degree, all orders weigh the same, and a uniform
one is a sample of them. A chain raises β to 1 in small steps, and after each it moves its order so
that the law ∝ W_β is kept. The product of the steps' ratios of weights is an unbiased estimate of
the mean weight, however slowly the chain mixes. Raising r from 0 instead is a far longer way.
"""

import math

import numpy as np
from numpy.random import Generator

from irnet.likelihood.draws import Draws, Sampler
from irnet.likelihood.history import Floats, History, Integers
from irnet.likelihood.orders import draw_times, in_time_order, tie_ends
from irnet.support.jit import kernel

MOST_NODES = 50_000
MOST_SAMPLES = 128
EARLY_NODES = (8, 64)
"""How many of the earliest nodes have their order drawn afresh, in each sweep."""

_NONE = -1
_SWEEPS_PER_REFRESH = 5  # The others reflect the times, which alone would not reach every order.
_FACTORS_PER_LOG = 32  # Each lies within a factor N of 1, so their product fits a float.


def annealing(history: History, r: float, redirects: Floats) -> Sampler:
    """Return the sampler whose runs are chains at r, and whose length is their number of steps."""
    sharing = min(history.candidates, 2)  # The rule cannot tell the first two nodes apart.

    def draw(steps: int, chains: int, rng: Generator) -> Draws:
        samples = min(steps, MOST_SAMPLES)
        log_weights, first_edges = _anneal(
            history.hosts, history.ties, r, steps, samples, redirects, chains, rng
        )
        return Draws(log_weights - math.lgamma(history.size), first_edges[:, :, :sharing])

    return Sampler(draw, lambda steps: 1 + steps + min(steps, MOST_SAMPLES), 4096 + history.size)


@kernel
def _anneal(
    tree: Integers, ties: Integers, r: float, steps: int, samples: int, redirects: Floats,
    chains: int, rng: Generator,
) -> tuple[Floats, Integers]:  # fmt: skip
    """Run chains at r, which raise β to 1 in `steps` sweeps, and then give one sample a sweep.

    Returns ln((N - 1)! W) by chain, sample and r among `redirects`, and the samples' first edges.
    """
    log_weights = np.zeros((chains, samples, len(redirects)))
    first_edges = np.zeros((chains, samples, 2), np.int64)
    step = _powers(tree, -1 / steps)
    for chain in range(chains):
        times, hosts = draw_times(tree, ties, rng)
        nodes = np.arange(len(tree))
        _sort(times, hosts, nodes)
        shares, total = np.ones(len(step)), 0.0  # shares[k] = k^-β
        for sweep in range(1, steps + samples):
            if sweep <= steps:
                for degree in range(len(step)):
                    shares[degree] *= step[degree]
                inflows = _inflows(hosts, shares)
                total += _log_weight(inflows, r)
            drawn = _draw_targets(hosts, shares, inflows, r, rng)
            reflect = sweep % _SWEEPS_PER_REFRESH != 0
            _move_times(times, hosts, nodes, ties, shares, drawn, reflect, rng)
            _sort(times, hosts, nodes)
            for count in EARLY_NODES:
                _redraw_earliest(hosts, nodes, ties, min(count, len(tree)), shares, r, rng)
            inflows = _inflows(hosts, shares)
            if sweep < steps:
                total -= _log_weight(inflows, r)
                continue
            sample, offset = sweep - steps, total - _log_weight(inflows, r)
            for index, other in enumerate(redirects):
                log_weights[chain, sample, index] = offset + _log_weight(inflows, other)
            first_edges[chain, sample, 0], first_edges[chain, sample, 1] = nodes[0], nodes[1]
    return log_weights, first_edges


@kernel
def _powers(hosts: Integers, exponent: float) -> Floats:
    """Return k^exponent, for each degree k that the tree passes through."""
    children, most = np.zeros(len(hosts), np.int64), 0
    for host in hosts:
        children[host] += 1
        most = max(most, children[host])
    powers = np.ones(most + 2)
    for degree in range(2, most + 2):
        powers[degree] = math.exp(exponent * math.log(degree))
    return powers


@kernel
def _inflows(hosts: Integers, shares: Floats) -> Floats:
    """Return the inflow f of each node's host, when the node joined it."""
    inflows, from_children = np.ones(len(hosts)), np.zeros(len(hosts))
    degrees = np.ones(len(hosts), np.int64)
    from_children[0] = 1.0
    for node in range(2, len(hosts)):
        host = hosts[node]
        inflows[node] = from_children[host]
        if host > 0:
            inflows[node] += shares[degrees[hosts[host]]]
            from_children[hosts[host]] += shares[degrees[host] + 1] - shares[degrees[host]]
        from_children[host] += 1
        degrees[host] += 1
    return inflows


@kernel
def _log_weight(inflows: Floats, r: float) -> float:
    total = 0.0
    for start in range(0, len(inflows), _FACTORS_PER_LOG):
        product = 1.0
        for inflow in inflows[start : start + _FACTORS_PER_LOG]:
            product *= 1 - r + r * inflow
        total += math.log(product)
    return total


@kernel
def _draw_targets(
    hosts: Integers, shares: Floats, inflows: Floats, r: float, rng: Generator
) -> tuple[Integers, Integers, Integers, Integers]:
    """Draw the target of each newcomer that was redirected, given the order.

    The term 1 - r of a factor is the host as its own target, and r/k_u is the neighbour u.
    Returns the targets, their degrees then, and the tree as offsets into a list of neighbours.
    """
    size = len(hosts)
    offsets = np.zeros(size + 1, np.int64)
    for node in range(2, size):
        offsets[hosts[node] + 1] += 1
    for node in range(size):
        offsets[node + 1] += offsets[node] + 1
    neighbours, degrees = np.empty(offsets[size], np.int64), np.ones(size, np.int64)
    neighbours[offsets[0]], neighbours[offsets[1]] = 1, 0
    targets, target_degrees = np.full(size, _NONE), np.ones(size, np.int64)
    for node in range(2, size):
        host = hosts[node]
        if rng.random() * (1 - r + r * inflows[node]) >= 1 - r:
            while True:
                # The whole part picks a neighbour u, and the fraction keeps it with chance 1/k_u.
                draw = rng.random() * degrees[host]
                target = neighbours[offsets[host] + int(draw)]
                if draw - int(draw) < shares[degrees[target]]:
                    break
            targets[node], target_degrees[node] = target, degrees[target]
        neighbours[offsets[node]], neighbours[offsets[host] + degrees[host]] = host, node
        degrees[host] += 1
    return targets, target_degrees, offsets, neighbours


@kernel
def _move_times(
    times: Floats, hosts: Integers, nodes: Integers, ties: Integers, shares: Floats,
    drawn: tuple[Integers, Integers, Integers, Integers], reflect: bool, rng: Generator,
) -> None:  # fmt: skip
    """Offer each node but the first two a new time, by Metropolis, with the targets held fixed.

    The weight is then ∏ 1/k over the targets' degrees. A node is the target of only about ln N
    newcomers, so a move changes few factors, even beside a hub. The new time is uniform in the span
    that the node is free in, or the old one's mirror image there, which mixes twice as fast.
    """
    targets, target_degrees, offsets, neighbours = drawn
    size, ends = len(hosts), tie_ends(ties)
    # Linked lists of the newcomers that share a target.
    first_sent, next_sent = np.full(size, _NONE), np.empty(size, np.int64)
    scan = np.empty(size, np.int64)
    for node in range(size):
        scan[size - 1 - nodes[node]] = node  # An order that depends on the state would be biased.
        if targets[node] != _NONE:
            next_sent[node] = first_sent[targets[node]]
            first_sent[targets[node]] = node
    for turn in range(size):
        node = scan[turn]
        if node < 2:
            continue
        host, target = hosts[node], targets[node]
        low, high = max(times[host], times[1], ties[node]), float(ends[node])
        if target != _NONE:
            low = max(low, times[target])
        for slot in range(offsets[node] + 1, offsets[node + 1]):
            high = min(high, times[neighbours[slot]])
        other = first_sent[node]
        while other != _NONE:
            high = min(high, times[other])
            other = next_sent[other]
        old = times[node]
        new = low + high - old if reflect else low + (high - low) * rng.random()
        if not low < new < high:
            continue

        degree = 1
        if target != _NONE:
            for slot in range(offsets[target] + 1, offsets[target + 1]):
                degree += times[neighbours[slot]] < new
        ratio, other = shares[degree] / shares[target_degrees[node]], first_sent[host]
        while other != _NONE:
            change = int(new < times[other]) - int(old < times[other])
            ratio *= shares[target_degrees[other] + change] / shares[target_degrees[other]]
            other = next_sent[other]
        if ratio >= 1 or rng.random() < ratio:
            times[node], target_degrees[node] = new, degree
            other = first_sent[host]
            while other != _NONE:
                target_degrees[other] += int(new < times[other]) - int(old < times[other])
                other = next_sent[other]


@kernel
def _redraw_earliest(
    hosts: Integers, nodes: Integers, ties: Integers, count: int, shares: Floats, r: float,
    rng: Generator,
) -> None:  # fmt: skip
    """Offer the first `count` nodes a uniform order, and so a new root. No later factor changes."""
    order, early = in_time_order(*draw_times(hosts[:count], ties[:count], rng))
    offered, present = _inflows(early, shares), _inflows(hosts[:count], shares)
    if _log_weight(offered, r) - _log_weight(present, r) < -rng.standard_exponential():
        return
    places, before = np.empty(count, np.int64), nodes[:count].copy()
    for place, node in enumerate(order):
        places[node], nodes[place], hosts[place] = place, before[node], early[place]
    for node in range(count, len(hosts)):
        if hosts[node] < count:
            hosts[node] = places[hosts[node]]


@kernel
def _sort(times: Floats, hosts: Integers, nodes: Integers) -> None:
    order, renumbered = in_time_order(times, hosts)
    old_times, old_nodes = times.copy(), nodes.copy()
    for place, node in enumerate(order):
        times[place], nodes[place] = old_times[node], old_nodes[node]
        hosts[place] = renumbered[place]
