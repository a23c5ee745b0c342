"""The paper's claims about large IR networks, which only simulation can reach."""

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from math import hypot, log, sqrt

import numpy as np
from numpy.typing import NDArray

from irnet.model import Model
from irnet.sim.results import Simulation
from irnet.sim.simulation import simulate
from irnet.sim.tails import tail
from irnet.support.rounding import to_error, with_error
from irnet.verify.claim import (
    ALLOWED_ERRORS,
    UZAY,
    Claim,
    Finding,
    Verdict,
    all_of,
    consistent,
    mean_and_error,
)

PAPERS_MU = 0.566

RANKS = ("max-degree", "degree-rank:2", "degree-rank:3")
HUB_SIZE, HUB_RUNS = 10**4, 100_000

DEGREES = (2, 3, 5, 10)
SMALL, LARGE = 10**6, 10**8
GROUPS, RUNS_PER_GROUP = 20, 20
SPREAD_RUNS = 5000

# Can Uzay's enclosures of the share of the nucleus that has each degree.
NUCLEUS_SHARES = {2: (0.383373, 0.383516), 3: (0.145170, 0.145283)}

TAIL_DEGREE, TAIL_RUNS = 20, 20

TWO_LINK_SIZES, TWO_LINK_RUNS = (1000, 10**4, 10**5), 300


@cache
def _scaled_hubs() -> NDArray[np.float64]:
    """Return k_m/N, with a row for each rank m and a column for each run."""
    result = simulate(HUB_SIZE, runs=HUB_RUNS, observables=RANKS, keep_values=True, rng=1)
    return np.asarray(result.values)[:, 0].T / HUB_SIZE


@cache
def _groups() -> list[Simulation]:
    names = ["nucleus", *RANKS, *(f"degree-count:{k}" for k in DEGREES)]
    return [
        simulate(
            [SMALL, LARGE], runs=RUNS_PER_GROUP, observables=names, histograms="degrees", rng=seed
        )
        for seed in range(GROUPS)
    ]


def _over_groups(statistic: Callable[[Simulation], float]) -> tuple[float, float]:
    """Return the mean of any statistic, with an error from its scatter between groups."""
    return mean_and_error([statistic(group) for group in _groups()])


def _growth_exponent(name: str) -> tuple[float, float]:
    return _over_groups(lambda group: np.diff(np.log(group.means(name)))[0] / log(LARGE / SMALL))


def _leaves_fill_the_network() -> Finding:
    share, share_error = _over_groups(lambda group: group.means("nucleus")[1] / LARGE)
    exponent, error = _growth_exponent("nucleus")
    evidence = (
        f"N_1/N = {with_error(1 - share, share_error)} at N = 1e8, "
        f"and the rest falls as N^({with_error(exponent - 1, error)})"
    )
    return Finding(Verdict.SIMULATION, evidence).provided(exponent + ALLOWED_ERRORS * error < 1)


def _largest_is_typically_above(x: float) -> Finding:
    share = np.mean(_scaled_hubs()[0] > x)
    error = sqrt(share * (1 - share) / HUB_RUNS)
    evidence = f"k_max > {x} N in a share {with_error(share, error)} of networks"
    return Finding(Verdict.SIMULATION, evidence).provided(share - ALLOWED_ERRORS * error > 1 / 2)


def _largest_does_not_self_average() -> Finding:
    """Compare the variances of k_max/N at two sizes. That of a sum of parts would fall as 1/N."""
    result = simulate(SMALL, runs=SPREAD_RUNS, observables="max-degree", keep_values=True, rng=1)
    (small, small_error), (large, large_error) = (
        mean_and_error((x - x.mean()) ** 2)
        for x in (_scaled_hubs()[0], np.asarray(result.values).ravel() / SMALL)
    )
    found = consistent(large, hypot(small_error, large_error), target=small)
    return found._replace(evidence=f"variance of k_max/N at N = 1e6 and 1e4: {found.evidence}")


def _ranks_scale_with_size() -> Finding:
    return all_of(
        (f"k_{m}", consistent(*_growth_exponent(name), target=1, slack=0.001))
        for m, name in enumerate(RANKS, 1)
    )


def _edges_are_power_laws() -> Finding:
    """Compare the share of runs with m k_m/N > 1 - ε with ε^(2m - 1), as ε halves."""

    def slope(m: int, wide: float, narrow: float) -> Finding:
        many, few = (np.sum(m * _scaled_hubs()[m - 1] > 1 - gap) for gap in (wide, narrow))
        exponent, error = np.array([log(many / few), sqrt(1 / few - 1 / many)]) / log(wide / narrow)
        # The power is the leading term, and corrections are of the order of ε.
        return consistent(exponent, error, target=2 * m - 1, slack=wide / 2, within=m / 2)

    gaps = {1: (0.1, 0.05, 0.025), 2: (0.4, 0.2, 0.1), 3: (0.4, 0.2)}
    return all_of(
        (f"m = {m}, ε = {wide}", slope(m, wide, narrow))
        for m, ladder in gaps.items()
        for wide, narrow in pairwise(ladder)
    )


def _small_x_form() -> Finding:
    """Compare with the paper's fit by eye, which is allowed a tenth of its value and 0.1 more."""
    counts, edges = np.histogram(_scaled_hubs()[0], np.linspace(0.09, 0.31, 12))
    x = (edges[1:] + edges[:-1]) / 2
    measured, fit = np.log(counts / HUB_RUNS / np.diff(edges)), np.log(4 * x) / (2 * x)
    errors = 1 / np.sqrt(counts)
    allowed = 0.1 * (1 + abs(fit)) + ALLOWED_ERRORS * errors
    evidence = (
        f"from x = 0.3 to 0.1, ln M falls from {with_error(measured[-1], errors[-1])} to "
        f"{with_error(measured[0], errors[0])}, within "
        f"{to_error(abs(measured - fit).max(), errors.max())} of the fit"
    )
    return Finding(Verdict.SIMULATION, evidence).provided(all(abs(measured - fit) < allowed))


def _essential_singularity() -> Finding:
    """If ln P(k_max ≤ xN) = -a ln(c/x)/x, then -x ln P rises by a ln 2 at each halving of x.

    It also depends on K = xN, which should be large. So x is halved at fixed K, and at fixed N.
    """

    def scaled(degree: int, x: float) -> tuple[float, float]:
        size = round(degree / x)
        found = tail(size, degree, runs=TAIL_RUNS, rng=size + degree)
        return -x * found.log_probability, x * found.stderr

    def factor(wide: tuple[float, float], narrow: tuple[float, float]) -> tuple[float, float]:
        return (narrow[0] - wide[0]) / log(2), hypot(narrow[1], wide[1]) / log(2)

    ladder = [scaled(TAIL_DEGREE, x) for x in (0.08, 0.04, 0.02)]
    a, error = factor(*ladder[1:])
    coarse = scaled(TAIL_DEGREE // 2, 0.02)
    evidence = (
        f"at K = {TAIL_DEGREE} and x = 0.08, 0.04, 0.02, -x ln P = "
        f"{', '.join(with_error(*each) for each in ladder)}. So P falls about as exp(-c/x), but "
        f"the last halving gives ln(1/x)/x a factor of only {with_error(a, error)}, against 1 in "
        "the form and 1/2 in the fit. At fixed N it seems to be "
        f"{with_error(*factor(ladder[1], coarse))}, since K shrinks too. This neither rules out a "
        "small factor nor reaches the limit x → 0"
    )
    # Under any rule -ln P grows as N at fixed K. Only macrohubs make c nearly free of K as well.
    values = [value for value, _ in (*ladder, coarse)]
    is_singular = max(values) < 4 / 3 * min(values)
    holds = is_singular and a + ALLOWED_ERRORS * error < 1 / 4
    return Finding(Verdict.CORRECTED, evidence).provided(holds)


def _degree_counts_grow_as_the_nucleus() -> Finding:
    return all_of(
        (f"N_{k}", consistent(*_growth_exponent(f"degree-count:{k}"), target=PAPERS_MU, slack=5e-4))
        for k in DEGREES
    )


def _degree_tail() -> Finding:
    def exponent(group: Simulation) -> float:
        histogram = group.histogram("degrees", LARGE)
        low = histogram.edges[:-1]
        near, far = (histogram.counts[(k <= low) & (low < 4 * k)].sum() for k in (2**9, 2**13))
        return 1 + log(near / far) / log(2**4)

    return consistent(*_over_groups(exponent), target=1 + PAPERS_MU, slack=5e-4)


def _nucleus_shares() -> Finding:
    def share(k: int) -> tuple[float, float]:
        return _over_groups(lambda g: g.means(f"degree-count:{k}")[1] / g.means("nucleus")[1])

    def compared(k: int, low: float, high: float) -> Finding:
        found = consistent(*share(k), target=(low + high) / 2, slack=(high - low) / 2, within=1e-3)
        return found._replace(evidence=f"{with_error(*share(k))} against {low} to {high}")

    return all_of((f"degree {k}", compared(k, *ends)) for k, ends in NUCLEUS_SHARES.items())


def _hub_decay(rule: str) -> tuple[float, float, str]:
    """Return the exponent of E[k_max]/N with two links, its error, and the figures behind it."""
    model, sizes = Model(links=2, rule=rule), np.array(TWO_LINK_SIZES)
    result = simulate(sizes, runs=TWO_LINK_RUNS, model=model, observables="max-degree", rng=1)
    means, covariance = result.means(), np.asarray(result.covariance)[:, 0, :, 0]
    step = np.array([0, -1, 1]) / log(sizes[2] / sizes[1])
    exponent, error = step @ np.log(means / sizes), sqrt(step / means @ covariance @ (step / means))
    shares = map(with_error, means / sizes, np.sqrt(covariance.diagonal()) / sizes, strict=True)
    evidence = (
        f"E[k_max]/N = {', '.join(shares)} at N = 1e3, 1e4, 1e5; "
        f"over the last decade it goes as N^({with_error(exponent, error)})"
    )
    return exponent, error, evidence


def _macrohubs_survive_one_target() -> Finding:
    exponent, error, evidence = _hub_decay("a")
    holds = abs(exponent) + ALLOWED_ERRORS * error < 0.02
    return Finding(Verdict.SIMULATION, evidence).provided(holds)


def _macrohubs_fade_with_separate_targets() -> Finding:
    exponent, error, evidence = _hub_decay("b")
    holds = exponent + ALLOWED_ERRORS * error < -0.02
    return Finding(Verdict.SIMULATION, f"{evidence}; this does not show the limit").provided(holds)


_TWO_LINKS = f"{TWO_LINK_RUNS} networks grown to 1e5; a fall slower than N^-0.02 counts as none"
_HUBS = f"{HUB_RUNS:,} networks of 1e4 nodes"
_GROWN = f"{GROUPS * RUNS_PER_GROUP} networks at N = 1e6 and 1e8"

CLAIMS = [
    Claim(
        "leaves-fill",
        "Leaves fill the network: N_1/N → 1.",
        _GROWN,
        Verdict.SIMULATION,
        _leaves_fill_the_network,
    ),
    Claim(
        "max-degree-typical",
        "The largest degree is typically above 0.4 N.",
        f"{_HUBS}; typically means in more than half",
        Verdict.SIMULATION,
        lambda: _largest_is_typically_above(0.4),
    ),
    Claim(
        "max-degree-not-self-averaging",
        "The law of k_max/N does not sharpen as N grows.",
        f"{_HUBS}, and {SPREAD_RUNS:,} of 1e6",
        Verdict.SIMULATION,
        _largest_does_not_self_average,
    ),
    Claim(
        "ranked-degrees-linear",
        "The largest degrees k_1, k_2 and k_3 all scale linearly with N.",
        f"growth exponents of the means, from {_GROWN}",
        Verdict.SIMULATION,
        _ranks_scale_with_size,
    ),
    Claim(
        "ranked-degree-edge",
        "The law of x = k_m/N has a power-law edge at x = 1/m.",
        f"{_HUBS}; the exponent of P(m x > 1 - ε) against 2m - 1, which for m = 1 and 2 is what "
        "the exact star and two-hub probabilities imply; m ≤ 3, and resolved only to m/2",
        Verdict.SIMULATION,
        _edges_are_power_laws,
    ),
    Claim(
        "max-degree-small-x",
        "For x = k_max/N from 0.1 to 0.3, the density M is fitted by ln M ≈ -ln(1/4x)/2x.",
        f"{_HUBS}; a fit by eye, so allowed 10% and 0.1 beyond the sampling error",
        Verdict.SIMULATION,
        _small_x_form,
    ),
    Claim(
        "max-degree-singularity",
        "The law of x = k_max/N has an essential singularity like exp(-ln(1/x)/x).",
        "P = P(k_max ≤ xN) from `tail`, a simulation. -x ln P must stay within a factor 4/3 while "
        "x falls fourfold and K twofold, and the factor of ln(1/x)/x must be under half of that "
        "in the paper's fit",
        Verdict.CORRECTED,
        _essential_singularity,
    ),
    Claim(
        "degree-counts-sublinear",
        "N_k grows as N^μ for every k ≥ 2.",
        f"growth exponents for k = 2, 3, 5 and 10 only, from {_GROWN}",
        Verdict.SIMULATION,
        _degree_counts_grow_as_the_nucleus,
    ),
    Claim(
        "degree-tail",
        "N_k has the tail k^-(1+μ).",
        f"the exponent between k = 512 and 32,768 in {GROUPS * RUNS_PER_GROUP} networks of 1e8",
        Verdict.SIMULATION,
        _degree_tail,
    ),
    Claim(
        "nucleus-degree-shares",
        "Of the nucleus, 38.34% has degree 2 and 14.52% has degree 3.",
        f"{GROUPS * RUNS_PER_GROUP} networks of 1e8 against the enclosures, resolved to 0.001",
        Verdict.SIMULATION,
        _nucleus_shares,
        UZAY,
    ),
    Claim(
        "macrohubs-two-links-a",
        "With two links by rule (a), macrohubs survive: k_max stays a finite share of N.",
        _TWO_LINKS,
        Verdict.SIMULATION,
        _macrohubs_survive_one_target,
    ),
    Claim(
        "macrohubs-two-links-b",
        "With two links by rule (b), k_max/N keeps falling as N grows.",
        _TWO_LINKS,
        Verdict.SIMULATION,
        _macrohubs_fade_with_separate_targets,
        UZAY,
    ),
]
