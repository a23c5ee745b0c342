"""Weigh every graph that rule (a) grows with M links, level by level.

    P(G') = Σ P(G) · p(S | G),  p(S | G) = Σ 1 / (n C(k_u, M)) over the u linked to all of S.

Weights are integers over the common denominator ∏ n · lcm C(k, M). Equal codes are merged. Until
the last level, a class may stand under several codes, which share its weight.
"""

from collections import defaultdict
from functools import partial
from itertools import combinations
from math import comb, lcm
from time import thread_time

import numpy as np
from flint import fmpq

from irnet.enumerate.exact import check_total
from irnet.enumerate.general import map_classes
from irnet.enumerate.graphs import arrays
from irnet.enumerate.outlook import Outlook
from irnet.model import Model
from irnet.support.parallel import map_on_threads, spans
from irnet.support.progress import track

HOST_SETS_PER_TASK = 1 << 15
GRAPHS_PER_TASK = 4000
FEWEST_GRAPHS_TO_SHARE = 100_000  # below this, starting processes costs more than they save


def class_weights(
    size: int, model: Model, workers: int
) -> tuple[list[tuple[int, bytes, int]], int]:
    """Return each class's numerator, canonical code and automorphisms; and the denominator."""
    level, denominator = {arrays.code_of(model.start): 1}, 1
    outlook = Outlook(size, model, workers, keeps_last=True, compiled=False)
    for n in range(model.start.size, size):
        outlook.begin_level(len(level))
        unit = lcm(*(comb(k, model.links) for k in range(model.links, n)))
        level, denominator = _step(level, n, model, unit, outlook, workers), denominator * n * unit
    check_total(fmpq(sum(level.values()), denominator))

    numerators, automorphisms = defaultdict[bytes, int](int), dict[bytes, int]()
    weights = iter(level.values())
    job = partial(arrays.canonical_codes, size=size)
    workers = workers if len(level) >= FEWEST_GRAPHS_TO_SHARE else 1
    with track(f"Numbering the graphs of {size} nodes", len(level)) as advance:
        for done, (codes, symmetries) in map_classes(job, list(level), workers, GRAPHS_PER_TASK):
            automorphisms.update(zip(codes, symmetries, strict=True))
            for code, weight in zip(codes, weights, strict=False):
                numerators[code] += weight
            advance(done)
    return [(weight, code, automorphisms[code]) for code, weight in numerators.items()], denominator


def _step(
    level: dict[bytes, int], n: int, model: Model, unit: int, outlook: Outlook, workers: int
) -> dict[bytes, int]:
    codes, weights, nodes = list(level), np.array(list(level.values()), object), np.arange(n)
    sets = [sum(1 << host for host in hosts) for hosts in combinations(range(n), model.links)]
    host_sets = np.array(sets, np.uint16)
    share_by_degree = np.array([unit // max(1, comb(k, model.links)) for k in range(n)])

    def grow(span: range) -> tuple[int, list[bytes], np.ndarray, float]:
        started, rows = thread_time(), arrays.rows_of(codes[span.start : span.stop], n)
        is_target = rows[:, :, None] & host_sets == host_sets
        chances = np.einsum("ug,ugs->gs", share_by_degree[np.bitwise_count(rows)], is_target)
        parents, chosen = np.nonzero(chances)
        hosts = host_sets[chosen]
        is_host = hosts >> nodes[:, None].astype(np.uint16) & 1
        grown = np.vstack([rows[:, parents] | is_host << n, hosts])
        children = arrays.codes_of(grown, arrays.refined_order(grown))
        shares = weights[span.start + parents] * chances[parents, chosen]
        return len(span), children, shares, thread_time() - started

    grown_level = defaultdict[bytes, int](int)
    tasks = spans(len(codes), 1 + HOST_SETS_PER_TASK // len(sets))
    with track(f"Growing {len(codes):,} graphs of {n} nodes", len(codes)) as advance:
        for done, children, shares, seconds in map_on_threads(grow, tasks, workers):
            outlook.advance(done, len(children), seconds)
            for code, share in zip(children, shares.tolist(), strict=True):
                grown_level[code] += share
            advance(done)
    return grown_level
