"""The probability of one history: the product, over newcomers, of the chance of their hosts."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from irnet.errors import TooLargeError
from irnet.likelihood.chances import host_chances
from irnet.likelihood.draws import Draws, log
from irnet.likelihood.history import Floats, History, Integers
from irnet.model import Model
from irnet.support.jit import kernel

MOST_REPLAYED_NODES, MOST_BRANCHES = 10_000, 2 * 10**9
MOST_DRAWN_LINKS = 10
_NEWCOMERS_AT_ONCE = 1024
_EPSILON = np.finfo(float).eps


def known_order(history: History, model: Model, redirects: Floats) -> Draws:
    """Weigh the order in which the nodes are numbered. The start's nodes may tie."""
    cases, sharing = [history], min(history.candidates, model.start.size)
    firsts = np.arange(sharing).reshape(1, 1, -1)
    if model.directed and sharing == 2:  # Either end of the first edge may be the root.
        turned = np.where(history.edges < 2, 1 - history.edges, history.edges)
        cases.append(replace(history, edges=np.concatenate([history.edges[:1], turned[1:]])))
        firsts = firsts.reshape(1, 2, 1)
    log_weights = [_log_weights(case, model, redirects) for case in cases]
    return Draws(np.array([log_weights]), firsts, exact=True)


def _log_weights(history: History, model: Model, redirects: Floats) -> Floats:
    edges, first = history.edges, len(model.start.edges)
    if model.rule.kind == "one-target":
        return np.array([log(np.fromiter(_one_target(edges, model), float)).sum()])
    if model.rule.kind == "copy":
        return _copy(edges, model, redirects)
    if model.rule.yields:
        return log(_replayed(edges, first, model, redirects)).sum(axis=1)
    if model.links > MOST_DRAWN_LINKS:
        raise TooLargeError(f"a fit of this rule takes at most {MOST_DRAWN_LINKS} links")
    draws = _single_draws(history, first, model, redirects)
    return np.sum([_without_repeats(each, model.links) for each in draws], axis=0)


def _single_draws(
    history: History, first: int, model: Model, redirects: Floats
) -> Iterator[Floats]:
    """Yield the chance that one draw gives each host, by edge and r, a few newcomers at a time."""
    edges, kind = history.edges, model.rule.kind
    sizes, hosts = edges[first:].T
    degrees, inflows = (each[first:] for each in history.degrees_and_inflows)
    if kind == "preferential":
        shift, ends = float(model.rule.parameters[0]), 2 * np.searchsorted(edges[:, 0], sizes)
        yield ((degrees + shift) / (ends + shift * sizes))[:, None]
    elif kind in ("isotropic", "directed"):
        # p = (1 - r + r x) / n, where x is Σ 1/k_u, or if directed the number of children.
        x = inflows if kind == "isotropic" else degrees + np.where(hosts == 0, 1, -1)
        terms = np.column_stack([1 / sizes, x / sizes])
        weights = np.array([1 - redirects, redirects])
        step = _NEWCOMERS_AT_ONCE * model.links
        yield from (terms[at : at + step] @ weights for at in range(0, len(terms) or 1, step))
    else:
        yield np.ascontiguousarray(_replayed(edges, first, model, redirects).T)


def _replayed(edges: Integers, first: int, model: Model, redirects: Floats) -> Floats:
    """Return the chances that the rule's own function gives, by r and edge."""
    if edges[-1, 0] >= MOST_REPLAYED_NODES:
        raise TooLargeError(
            f"the rule {model.rule} is fitted up to {MOST_REPLAYED_NODES:,} nodes in a known "
            "order; isotropic and directed redirection and preferential have no limit"
        )
    later, hosts = range(first, len(edges)), edges[None, :, 1]
    found = host_chances(model.rule, edges[:, 0], hosts, later, redirects, MOST_BRANCHES)
    return found.chances[0].T


@kernel
def _without_repeats(chances: Floats, links: int) -> Floats:
    """Return Σ ln P over the newcomers at each r, where each host is drawn until it is new.

    P(S) = Σ P(S - w) p(w) / (1 - p(S - w)), over the host w that is drawn last.
    """
    count = chances.shape[1]
    reach, left = np.ones((2**links, count)), np.ones((2**links, count))
    total, product = np.zeros(count), np.ones(count)
    for first in range(0, len(chances), links):
        for subset in range(1, 2**links):
            for r in range(count):
                reach[subset, r] = 0
            for w in range(links):
                if subset >> w & 1:
                    rest = subset ^ 1 << w
                    for r in range(count):
                        p = chances[first + w, r]
                        reach[subset, r] += reach[rest, r] * p / left[rest, r]
                        left[subset, r] = max(left[rest, r] - p, _EPSILON)
        for r in range(count):
            product[r] *= reach[-1, r]
            if product[r] < 1e-100:  # Logarithms are slow, so one serves many newcomers.
                total[r] += np.log(product[r])
                product[r] = 1
    for r in range(count):
        total[r] += np.log(product[r])
    return total


def _steps(edges: Integers) -> Iterator[tuple[int, frozenset[int]]]:
    for node, rows in groupby(edges.tolist(), key=lambda edge: edge[0]):
        yield node, frozenset(host for _, host in rows)


def _one_target(edges: Integers, model: Model) -> Iterator[float]:
    """Yield rule (a)'s Σ 1 / (n C(k_u, M)), over the common neighbours u of each set of hosts.

    Such a u is in the start, or is a host of the latest of the set, or joined exactly that set.
    """
    links, start = model.links, model.start.size
    degrees = [0] * (edges[-1, 0] + 1)
    hosts_of: dict[int, frozenset[int]] = defaultdict(frozenset)
    from_joiners: dict[frozenset[int], float] = defaultdict(float)

    def share(degree: int) -> float:
        return 1 / math.comb(degree, links)

    for node, hosts in _steps(edges):
        if node >= start:
            latest = max(hosts)
            others = hosts_of[latest] if latest >= start else range(start)
            common = (u for u in others if all(w in hosts_of[u] or u in hosts_of[w] for w in hosts))
            yield (from_joiners[hosts] + sum(share(degrees[u]) for u in common)) / node
            from_joiners[hosts] += 1
        for host in hosts:
            if host >= start:
                from_joiners[hosts_of[host]] += share(degrees[host] + 1) - share(degrees[host])
            degrees[host] += 1
        hosts_of[node], degrees[node] = hosts, len(hosts)


def _copy(edges: Integers, model: Model, redirects: Floats) -> Floats:
    """Sum ln Σ r^(m-1) (1 - r)^(k_t - m + 1) / n, over those t of m hosts that adjoin the rest."""
    around: dict[int, set[int]] = defaultdict(set)
    total = np.zeros(len(redirects))
    log_yes, log_no = log(redirects), log(1 - redirects)
    for node, hosts in _steps(edges):
        if node >= model.start.size:
            copied, chance = len(hosts) - 1, np.full(len(redirects), -np.inf)
            for target in hosts:
                if len(hosts & around[target]) == copied:
                    passed = len(around[target]) - copied
                    chance = np.logaddexp(chance, passed * log_no if passed else 0)
            total += chance + (copied * log_yes if copied else 0) - math.log(node)
        around[node] = set(hosts)
        for host in hosts:
            around[host].add(node)
    return total
