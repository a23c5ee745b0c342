"""One checkable claim of a paper, and the verdicts that a check can reach.

A claim is one entry in the ``CLAIMS`` of a module of this package::

    Claim(
        "star-frequency",
        "A star of 20 nodes occurs with probability 2/19.",
        "10^5 simulated networks",
        Verdict.SIMULATION,
        lambda: consistent(*star_frequency(20), target=2 / 19),
    )
"""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from irnet.support.rounding import to_error, with_error

NETWORK_PAPER = "Krapivsky and Redner (2017)"
MODULE_PAPER = "Zhang (2012)"
UZAY = "Can Uzay, github.com/uzay-eth/friend-tree-exponent (2026, not refereed)"
CROSS_CHECKS = "Agreement between irnet's own methods"

ALLOWED_ERRORS = 4
LOOSEST_AGREEMENT = 0.1
"""A comparison that would accept more than this share of its target has shown nothing."""


class Verdict(StrEnum):
    """What a check found."""

    PROVED = "proved"
    EXACT = "exact to N"
    ASYMPTOTIC = "asymptotic only"
    SIMULATION = "consistent with simulation"
    CORRECTED = "holds with this correction"
    FAILED = "failed"
    ERROR = "error"
    """The check raised an exception, which neither confirms nor refutes the claim."""


class Finding(NamedTuple):
    """A verdict, with the computed figures behind it: the N reached, or the correction."""

    verdict: Verdict
    evidence: str

    def provided(self, holds: object) -> Finding:
        """Return this finding if the condition holds, and otherwise a failure.

        >>> Finding(Verdict.EXACT, "to N = 12").provided(1 + 1 == 3).verdict.value
        'failed'
        """
        return self if holds else self._replace(verdict=Verdict.FAILED)


class Claim(NamedTuple):
    """A statement, how it is checked, the verdict expected, and the check itself."""

    id: str
    statement: str
    method: str
    expected: Verdict
    test: Callable[[], Finding]
    source: str = NETWORK_PAPER


def mean_and_error(values: Sequence[Any]) -> tuple[float, float]:
    """Return the mean of independent values, and its standard error."""
    sample = np.asarray(values, float)
    return sample.mean(), sample.std(ddof=1) / sqrt(len(sample))


def consistent(
    estimate: float, stderr: float, *, target: float, slack: float = 0, within: float | None = None
) -> Finding:
    """Compare an estimate with a figure that is itself known only to within `slack`.

    They agree if they differ by at most four standard errors and the slack. That margin must be
    small enough to tell a false figure from a true one: at most `within`, which by default is a
    tenth of the target.

    >>> consistent(0.5657, 0.0001, target=0.566, slack=0.0005).evidence
    '0.56570 ± 0.00010 against 0.566'
    >>> consistent(0.46, 0.058, target=0.53).verdict.value
    'failed'
    """
    margin = ALLOWED_ERRORS * stderr + slack
    shown = min(f"{target:.12g}", to_error(target, stderr), key=len)
    evidence = f"{with_error(estimate, stderr)} against {shown}"
    if margin > (LOOSEST_AGREEMENT * abs(target) if within is None else within):
        return Finding(Verdict.FAILED, f"{evidence}, which is too noisy to decide")
    return Finding(Verdict.SIMULATION, evidence).provided(abs(estimate - target) <= margin)


def all_of(findings: Iterable[tuple[str, Finding]]) -> Finding:
    """Join labelled comparisons with simulation, which hold only if each one does."""
    labelled = list(findings)
    evidence = "; ".join(f"{label}: {finding.evidence}" for label, finding in labelled)
    agree = all(finding.verdict is Verdict.SIMULATION for _, finding in labelled)
    return Finding(Verdict.SIMULATION, evidence).provided(agree)
