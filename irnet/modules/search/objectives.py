"""What local search can maximise: Φ, or the likelihood of a block model.

Each is a sum over modules of a term in N_k, L_kk and the module's volume V_k, so that one search
serves both. `term` takes arrays, and is also compiled for single modules through irnet.support.jit.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from irnet.modules.graph import Array, Graph

PHI, LIKELIHOOD = range(2)
TINY = 1e-100


class Objective(NamedTuple):
    """One of the two kinds, with the constants of the likelihood.

    `rate` is ω, the weight expected between two modules per product of their volumes.
    `dispersion` is φ of `weights.dispersion`. `penalty` is the cost of one more module, in nats.
    """

    kind: int = PHI
    rate: float = 0.0
    dispersion: float = 1.0
    penalty: float = 0.0

    def terms(self, modules: Graph) -> Array:
        """Return the term of each node of a merged graph."""
        return term(self, modules.sizes, modules.inside, modules.volumes)


def term(objective: Objective, size: Any, inside: Any, volume: Any) -> Any:
    """Return a module's term in the objective. That of an empty module is zero.

    In Φ it is (2L_kk − V_k)/N_k. In the likelihood it is the part of `blocks.evidence` that is
    the module's own, with E = ωV_k²(1 − 1/N_k) expected among P = N_k(N_k − 1) ordered pairs:

        [L_kk ln(L_kk/E) + (P − L_kk) ln((P − L_kk)/(P − E))] / 2φ + ln N_k! − penalty.
    """
    nodes = size + (size == 0)
    if objective.kind == PHI:
        return (2 * inside - volume) / nodes
    expected, pairs = objective.rate * volume * volume * (1 - 1 / nodes), size * (size - 1)
    absent = np.abs(pairs - inside)
    gain = inside * np.log((np.abs(inside) + TINY) / (expected + TINY))
    gain += absent * np.log((absent + TINY) / (np.abs(pairs - expected) + TINY))
    stirling = (nodes + 0.5) * np.log(nodes) - nodes + 1
    # A group that is no denser than the links between groups is not a module, and gains nothing.
    gain *= (inside > expected) / (2 * objective.dispersion)
    return gain + stirling - objective.penalty * (size > 0)


def exact_phi(modules: Graph) -> Fraction:
    """Return Φ = Σ_k (L_kk − Σ_{l≠k} L_kl)/N_k of a merged graph whose weights are whole."""
    sizes, kinds = np.unique(modules.sizes, return_inverse=True)
    surplus = np.bincount(kinds, modules.inside - modules.outside).astype(np.int64)
    return sum(map(Fraction, surplus.tolist(), sizes.tolist(), strict=True), Fraction(0))
