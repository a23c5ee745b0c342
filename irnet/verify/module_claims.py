"""What both papers say about modules, and the module finder against the other layers."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations
from math import hypot
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from sympy.utilities.iterables import multiset_partitions

from irnet.enumerate.classes import ensemble
from irnet.io.network import Network
from irnet.model import Model
from irnet.modules import (
    Modules,
    Planted,
    block_model,
    eigenvalue_bound,
    find_modules,
    nested_probabilities,
    phi,
)
from irnet.modules.graph import Array
from irnet.sim.growth import grow
from irnet.sim.simulation import simulate
from irnet.support.rounding import with_error
from irnet.verify.claim import (
    ALLOWED_ERRORS,
    CROSS_CHECKS,
    MODULE_PAPER,
    Claim,
    Finding,
    Verdict,
    all_of,
    consistent,
    mean_and_error,
)

LARGEST_PARTITIONED, LARGEST_OPTIMISED = 5, 6
ROUNDING, NEARLY_OPTIMAL = 1e-9, 0.75

DRAWS, MODULE_SIZE = 10, 40
PLANTED_NODES = 4 * DRAWS * MODULE_SIZE
TREE: list[Any] = [[0, 1], [2, 3]]
NESTED, FLAT = (0.5, 0.12, 0.02), (0.5, 0.05, 0.05)

LARGE, LARGE_RUNS = 10**5, 150
HUB_SIZES, HUB_RUNS, STAR_LIKE = [10**4, 10**6], 20_000, 0.9
ENSEMBLES, ENSEMBLE_RUNS = ((Model(), 11), (Model(links=2, rule="b"), 8)), 400


def _graphs(most: int) -> list[nx.Graph]:
    return [graph for graph in nx.graph_atlas_g() if 2 <= len(graph) <= most]


def _matrix_form() -> Finding:
    holds = []
    for graph in _graphs(LARGEST_PARTITIONED):
        network, links = Network.of(graph), nx.to_numpy_array(graph, dtype=int)
        matrix = 2 * links - np.diag(links.sum(axis=1))
        for partition in multiset_partitions(len(graph)):
            terms = (Fraction(int(matrix[np.ix_(s, s)].sum()), len(s)) for s in partition)
            holds.append(phi(network, partition) == sum(terms))
    evidence = f"for all {len(holds):,} partitions of the graphs to N = {LARGEST_PARTITIONED}"
    return Finding(Verdict.EXACT, evidence).provided(all(holds))


def _relaxation() -> Finding:
    """Place the published Φ between the mean over all splits in two (0) and the optimum (1)."""
    is_bounded, places = True, []
    for network in map(Network.of, _graphs(LARGEST_OPTIMISED)):
        scores = [phi(network, split) for split in multiset_partitions(network.size, 2)]
        best, mean = max(scores), sum(scores) / len(scores)
        found = find_modules(network, 2, method="published").phi
        is_bounded &= best <= eigenvalue_bound(network, 2) + ROUNDING
        places.append(1 if found == best else (found - mean) / (best - mean))
    average = float(sum(places) / len(places))
    evidence = (
        f"it is a heuristic, with no guarantee: of the {len(places)} graphs to "
        f"N = {LARGEST_OPTIMISED} it reaches the optimum on {places.count(1)}, and does no better "
        f"than an average split on {sum(place <= 0 for place in places)}; on average it goes "
        f"{average:.0%} of the way from that split to the optimum, which the sum of the "
        "eigenvalues always bounds"
    )
    holds = is_bounded and average > NEARLY_OPTIMAL and min(places) < 1
    return Finding(Verdict.CORRECTED, evidence).provided(holds)


def _planted(levels: tuple[float, ...]) -> Iterator[Planted]:
    for seed in range(DRAWS):
        yield block_model([MODULE_SIZE] * 4, nested_probabilities(TREE, levels), rng=seed)


def _overlaps(planted: Planted, found: Modules) -> Array:
    """Count the nodes that each module found (a row) has from each planted module (a column)."""
    table = np.zeros((len(found.sizes), len(planted.modules)), np.intp)
    np.add.at(table, (found.labels, planted.labels), 1)
    return table


def _published(levels: tuple[float, ...], k: int | None) -> tuple[int, list[int]]:
    """Count the nodes outside the commonest planted module of their own, and list each K found."""
    misplaced, counts = 0, []
    for planted in _planted(levels):
        found = find_modules(planted.network, k, method="published")
        misplaced += planted.network.size - _overlaps(planted, found).max(axis=1).sum()
        counts.append(len(found.sizes))
    return misplaced, counts


def _recovers_planted_modules() -> Finding:
    misplaced, _ = _published(FLAT, 4)
    evidence = f"{misplaced} of the {PLANTED_NODES:,} nodes are misplaced"
    return Finding(Verdict.SIMULATION, evidence).provided(misplaced < 0.01 * PLANTED_NODES)


def _weak_test() -> Finding:
    misplaced, counts = _published(NESTED, None)
    uniform = (block_model(200, [[0.05]], rng=seed).network for seed in range(DRAWS))
    in_noise = [len(find_modules(each, method="published").sizes) for each in uniform]
    evidence = (
        f"it keeps the four lowest modules apart, but for {misplaced} of {PLANTED_NODES:,} nodes, "
        f"and stops at K = {min(counts)} to {max(counts)}; but it also finds {min(in_noise)} to "
        f"{max(in_noise)} modules in random graphs, which have none"
    )
    holds = misplaced < 0.05 * PLANTED_NODES and max(counts) <= 8 and np.median(in_noise) > 1
    return Finding(Verdict.CORRECTED, evidence).provided(holds)


def _hierarchy_rule() -> Finding:
    right = by_rule = by_test = 0
    for planted in _planted(NESTED):
        found = find_modules(planted.network, 4)
        blocks = _overlaps(planted, found).argmax(axis=1)
        groups = [part for part in found.hierarchy if isinstance(part, list)]
        right += sorted(sorted(np.take(blocks, group).tolist()) for group in groups) == TREE
    for planted in _planted(FLAT):
        found = find_modules(planted.network, 4)
        p = found.probability
        by_rule += any(
            all(p(i, j) > max(p(i, k), p(j, k)) for k in {0, 1, 2, 3} - {i, j})
            for i, j in combinations(range(4), 2)
        )
        by_test += found.hierarchy != [0, 1, 2, 3]
    evidence = (
        "on estimated P the rule needs a test of significance: alone it finds a group in "
        f"{by_rule} of {DRAWS} flat networks, and with irnet's test in {by_test}; with that test "
        f"it finds the planted hierarchy in {right} of {DRAWS}"
    )
    return Finding(Verdict.CORRECTED, evidence).provided(right == DRAWS and by_test < by_rule / 2)


class _LargeModules(NamedTuple):
    """The modules of one network that hold over 1% of its nodes."""

    hub_degrees: Array
    sizes: Array
    links_out: Array


@cache
def _large_modules() -> list[_LargeModules]:
    """The method phi knows nothing of hubs, so it can test whether modules form around them."""
    runs, rng = [], np.random.default_rng(LARGE)
    for _ in range(LARGE_RUNS):
        network = grow(LARGE, output="network", rng=rng)
        found = find_modules(network, method="phi")
        hub_degrees = np.zeros(len(found.sizes), np.intp)
        np.maximum.at(hub_degrees, found.labels, network.degrees)
        links_out = found.links.sum(axis=1) - found.links.diagonal()
        large = found.sizes > LARGE / 100
        runs.append(_LargeModules(hub_degrees[large], found.sizes[large], links_out[large]))
    return runs


def _modules_around_macrohubs() -> Finding:
    runs = _large_modules()
    count, count_error = mean_and_error([len(run.sizes) for run in runs])
    hub, hub_error = mean_and_error([np.mean(run.hub_degrees / run.sizes) for run in runs])
    out, out_error = mean_and_error([np.mean(run.links_out / run.sizes) for run in runs])
    evidence = (
        f"{with_error(count, count_error)} modules hold over 1% of the nodes each; per node of "
        f"such a module, its hub has {with_error(hub, hub_error)} links, and "
        f"{with_error(out, out_error)} leave it"
    )
    return Finding(Verdict.SIMULATION, evidence).provided(
        count - ALLOWED_ERRORS * count_error > 2
        and hub - ALLOWED_ERRORS * hub_error > 1 / 2
        and out + ALLOWED_ERRORS * out_error < 1 / 10
    )


def _star_like_modules() -> Finding:
    """The hub's degree is cheap to sample, so its probability is measured apart from its module."""
    hubs = simulate(HUB_SIZES, runs=HUB_RUNS, observables="max-degree", keep_values=True, rng=1)
    (small, small_error), (large, large_error) = (
        mean_and_error(_is_in_range(degrees.ravel(), size).tolist())
        for size, degrees in zip(HUB_SIZES, np.asarray(hubs.values).swapaxes(0, 1), strict=True)
    )
    same = consistent(large, hypot(small_error, large_error), target=small)
    shares = np.concatenate(
        [
            (run.hub_degrees / run.sizes)[_is_in_range(run.hub_degrees, LARGE)]
            for run in _large_modules()
        ]
    )
    stars = np.count_nonzero(shares > STAR_LIKE)
    evidence = (
        f"such a hub has the probability {same.evidence}, at N = 1e6 and 1e4; at N = 1e5 its "
        f"module is star-like in {stars} of {len(shares)} cases"
    )
    return same._replace(evidence=evidence).provided(stars > len(shares) / 2)


def _is_in_range(degrees: Array, size: int) -> Array:
    return (size / 2 < degrees) & (degrees < 3 * size / 4)


def _expected_best_phi() -> Finding:
    findings = []
    for model, size in ENSEMBLES:
        exact = ensemble(size, model=model).law(lambda g: find_modules(g, method="exact").phi).mean
        rng = np.random.default_rng(size)
        grown = (grow(size, model=model, output="network", rng=rng) for _ in range(ENSEMBLE_RUNS))
        found = [find_modules(network, method="phi").phi for network in grown]
        findings.append(
            (f"{model}, N = {size}", consistent(*mean_and_error(found), target=float(exact)))
        )
    return all_of(findings)


_FOUR = f"{DRAWS} networks of four modules of {MODULE_SIZE} nodes"

CLAIMS = [
    Claim(
        "modules-around-macrohubs",
        "A typical network has several well-resolved modules, each around a macrohub.",
        f"the modules of best Φ in {LARGE_RUNS} networks of 1e5 nodes; on average there must "
        "be over two, and per node over 1/2 a link at the hub and under 1/10 leaving",
        Verdict.SIMULATION,
        _modules_around_macrohubs,
    ),
    Claim(
        "star-like-modules",
        "A star-like module with a hub of degree aN to bN has a non-zero probability that does "
        "not depend on N.",
        f"a = 1/2 and b = 3/4: the hub in {HUB_RUNS:,} networks of each size, to a tenth of its "
        f"probability; and its module of best Φ in {LARGE_RUNS} networks, which must usually be "
        f"star-like, with a hub whose degree is over {STAR_LIKE:.0%} of its size",
        Verdict.SIMULATION,
        _star_like_modules,
    ),
    Claim(
        "phi-matrix-form",
        "Φ equals the sum over modules of Sᵀ(2A − D)S / SᵀS.",
        "both forms in rational arithmetic",
        Verdict.EXACT,
        _matrix_form,
        MODULE_PAPER,
    ),
    Claim(
        "phi-relaxation",
        "Clustering K eigenvectors of 2A − D maximises Φ approximately.",
        "the published method against every split in two; approximately means over "
        f"{NEARLY_OPTIMAL:.0%} of the way from an average split to the best",
        Verdict.CORRECTED,
        _relaxation,
        MODULE_PAPER,
    ),
    Claim(
        "planted-modules",
        "Given K, the eigenvectors find the modules of a block model with P_ij < min(P_ii, P_jj).",
        f"the published method on {_FOUR}, with P = {FLAT[0]} and {FLAT[1]} only; under 1% "
        "of the nodes may be misplaced",
        Verdict.SIMULATION,
        _recovers_planted_modules,
        MODULE_PAPER,
    ),
    Claim(
        "lowest-level-test",
        "The weak test L_kk > L_kl finds all the modules of the lowest level.",
        f"the published method on {_FOUR}, with P = {NESTED}, and on random graphs of 200 nodes",
        Verdict.CORRECTED,
        _weak_test,
        MODULE_PAPER,
    ),
    Claim(
        "hierarchy-rule",
        "Modules i and j form a group, beside module k, if P_ij > max(P_ik, P_jk).",
        f"{_FOUR}, with P = {NESTED}, and as many with P = {FLAT}",
        Verdict.CORRECTED,
        _hierarchy_rule,
        MODULE_PAPER,
    ),
    Claim(
        "expected-best-phi",
        "The module finder on simulated networks gives the exact expected best Φ of the ensemble.",
        f"{ENSEMBLE_RUNS} networks against the enumerator and the exact optimiser: IR at "
        f"N = {ENSEMBLES[0][1]}, and two links under rule (b) at N = {ENSEMBLES[1][1]}",
        Verdict.SIMULATION,
        _expected_best_phi,
        CROSS_CHECKS,
    ),
]
