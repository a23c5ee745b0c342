"""The paper's claims about the exponent μ of the nucleus."""

from fractions import Fraction
from functools import cache
from itertools import pairwise

from irnet.bounds import ExponentBounds, exponent_bounds
from irnet.model import Model
from irnet.sim.exponent import Exponent, exponent
from irnet.support.rounding import with_error
from irnet.verify.claim import (
    ALLOWED_ERRORS,
    CROSS_CHECKS,
    UZAY,
    Claim,
    Finding,
    Verdict,
    consistent,
)

SEED = 1
RUNS = 400
SIZE_WITH_SEVERAL_LINKS = 2**14
WIDTH = "1e-3"
AMPLITUDE_RUNS, AMPLITUDE_SIZE = 8000, 2**18


@cache
def _exponent(links: int, rule: str) -> Exponent:
    size = None if links == 1 else SIZE_WITH_SEVERAL_LINKS
    return exponent(model=Model(links=links, rule=rule), runs=RUNS, size=size, rng=SEED)


@cache
def _bounds() -> ExponentBounds:
    return exponent_bounds(width=WIDTH)


def _rounds_to(figure: str) -> Finding:
    bounds, half = _bounds(), Fraction(1, 2000)
    holds = Fraction(figure) - half <= bounds.lower and bounds.upper < Fraction(figure) + half
    return Finding(Verdict.PROVED, bounds.summary).provided(holds)


def _inside_bounds(found: Exponent) -> Finding:
    bounds, margin = _bounds(), ALLOWED_ERRORS * found.stderr + found.bias
    holds = bounds.lower < found.estimate - margin and found.estimate + margin < bounds.upper
    return Finding(Verdict.SIMULATION, f"μ = {found.summary}; {bounds.summary}").provided(holds)


def _amplitude(figure: float, slack: float) -> Finding:
    amplitude = exponent(runs=AMPLITUDE_RUNS, size=AMPLITUDE_SIZE, rng=SEED).amplitude
    assert amplitude is not None
    return consistent(*amplitude, target=figure, slack=slack)


def _ascend(*chains: list[tuple[int, str]]) -> Finding:
    """Check that along each chain of models, the last slope rises by more than its errors."""
    slopes = [[_exponent(*model).effective[-1] for model in chain] for chain in chains]
    evidence = "; ".join(" < ".join(with_error(*each[1:]) for each in row) for row in slopes)
    return Finding(Verdict.SIMULATION, f"local slopes, not their limits: {evidence}").provided(
        all(
            high.exponent - low.exponent > ALLOWED_ERRORS * (low.stderr + high.stderr)
            for row in slopes
            for low, high in pairwise(row)
        )
    )


_SLOPES = f"{RUNS} runs of each model; local slopes at N = {SIZE_WITH_SEVERAL_LINKS:,}"

CLAIMS = [
    Claim(
        "exponent-value",
        "The exponent μ of the mean nucleus rounds to 0.566.",
        "proved bounds on the liminf and the limsup of ln E[nucleus]/ln N, which both round to it",
        Verdict.PROVED,
        lambda: _rounds_to("0.566"),
    ),
    Claim(
        "exponent-inside-bounds",
        "The simulated μ lies inside the proved bounds.",
        f"the variance-reduced estimate from {RUNS} runs, with four errors and its bias",
        Verdict.SIMULATION,
        lambda: _inside_bounds(_exponent(1, "a")),
        CROSS_CHECKS,
    ),
    Claim(
        "nucleus-amplitude",
        "The mean of nucleus/N^μ tends to 0.722 ± 0.002.",
        f"{AMPLITUDE_RUNS:,} runs at N = {AMPLITUDE_SIZE:,}",
        Verdict.SIMULATION,
        lambda: _amplitude(0.722, 0.002),
        UZAY,
    ),
    Claim(
        "exponent-rises-with-links",
        "The nucleus grows faster with more links M.",
        f"{_SLOPES}, for M = 1 to 4 under rule (a), then rule (b)",
        Verdict.SIMULATION,
        lambda: _ascend(*([(1, "a"), (2, rule), (3, rule), (4, rule)] for rule in "ab")),
    ),
    Claim(
        "exponent-depends-on-rule",
        "With several links, the nucleus grows faster under rule (b) than under rule (a).",
        f"{_SLOPES}, rule (a) against rule (b) for M = 2 to 4",
        Verdict.SIMULATION,
        lambda: _ascend(*([(links, "a"), (links, "b")] for links in (2, 3, 4))),
    ),
]
