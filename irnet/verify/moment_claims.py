"""The network paper's claims about degrees under directed redirection and uniform attachment."""

from fractions import Fraction

import sympy

from irnet.enumerate import law
from irnet.formulas import derive
from irnet.formulas.algebra.expressions import SIZE, R
from irnet.formulas.algebra.printing import formula_of
from irnet.formulas.algebra.rational import REDIRECT, N
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.linear_rates import DEGREE, linear_rates
from irnet.model import Model
from irnet.verify.claim import CROSS_CHECKS, Claim, Finding, Verdict

LARGEST_DEGREE = 8
LAST = 10

K = sympy.Symbol("k", positive=True)


def degree_law(share: sympy.Expr, model: Model, largest: int = LARGEST_DEGREE) -> Finding:
    """Find that each mean N_k over N tends to this function of k, and is not yet it at N = 10."""
    holds, gaps = True, []
    for k in range(1, largest + 1):
        mean = derive(f"mean:degree-count:{k}", model=model, terms=1)
        claimed = sympy.expand_func(share.subs(K, k))
        holds &= sympy.cancel(mean.asymptotic / SIZE - claimed) == 0
        gaps.append(sympy.cancel(mean.exact(LAST) - LAST * claimed))
    evidence = f"N_k/N tends to it for k = 1 to {largest}, and differs from it at N = {LAST}"
    return Finding(Verdict.ASYMPTOTIC, evidence).provided(holds and all(gaps))


def directed_degree_law(exponent: sympy.Expr, largest: int = LARGEST_DEGREE) -> Finding:
    """Derive the shares of the degrees, and compare the tail of their formula with an exponent."""
    shift = 1 / R - 2
    share = sympy.rf(1 + shift, K - 1) / sympy.rf(2 + shift + 1 / R, K - 1) / (2 - R)
    # A share that falls as k^-ν has the ratio 1 - ν/k from one degree to the next.
    ratio = sympy.combsimp(share.subs(K, K + 1) / share)
    found = sympy.limit(sympy.cancel(K * (1 - ratio)), K, sympy.oo)
    derived = degree_law(share, Model(directed=True, redirect="r"), largest)
    evidence = (
        f"for 0 < r < 1, {derived.evidence}; as a function of k it falls with the exponent "
        f"{formula_of(sympy.expand(found))}"
    )
    return derived._replace(evidence=evidence).provided(sympy.cancel(found - exponent) == 0)


def _directed_rate() -> Finding:
    rates = linear_rates(Growth(Model(directed=True, redirect="r")))
    shifted = REDIRECT * (DEGREE + 1 / REDIRECT - 2) / N
    evidence = (
        "in every tree the probability is (rk + 1 − 2r)/N, and the root counts its k as 2 more"
    )
    holds = rates.at(DEGREE) == shifted and rates.root == 2 * REDIRECT / N
    return Finding(Verdict.PROVED, evidence).provided(holds)


def _moments_match_enumeration() -> Finding:
    models = [
        Model(redirect=0),
        Model(directed=True, redirect=Fraction(1, 3)),
        Model(rule="preferential:-1/2"),
    ]
    holds = True
    for model, name in ((m, name) for m in models for name in ("nucleus", "degree-count:2")):
        mean, variance = (derive(f"{each}:{name}", model=model) for each in ("mean", "variance"))
        for size in range(3, LAST + 1):
            exact = law(size, name, model=model)
            holds &= (mean.exact(size), variance.exact(size)) == (exact.mean, exact.variance)
    return Finding(Verdict.EXACT, f"for N = 3 to {LAST}").provided(holds)


_MEANS = "the derived mean of each N_k, and its expansion"

CLAIMS = (
    Claim(
        "recursive-tree-degrees",
        "The random recursive tree has on average N_k = N/2^k nodes of degree k.",
        _MEANS,
        Verdict.ASYMPTOTIC,
        lambda: degree_law(2**-K, Model(redirect=0)),
    ),
    Claim(
        "directed-rate",
        "Under directed redirection every node of degree k has the rate k + 1/r − 2.",
        "the growth rule, with N, k and r as symbols",
        Verdict.PROVED,
        _directed_rate,
    ),
    Claim(
        "directed-degree-law",
        "Directed redirection has a degree law with the exponent 1 + 1/r. "
        "We find N_k/N = (1/r − 1)_{k−1}/((2 − r)(2/r)_{k−1}), in rising factorials.",
        f"{_MEANS}, with r a symbol",
        Verdict.ASYMPTOTIC,
        lambda: directed_degree_law(1 + 1 / R),
    ),
    Claim(
        "moments-match-enumeration",
        "The nucleus and N_2 have the same mean and variance by derivation and by enumeration.",
        "both methods, under uniform, directed and preferential attachment",
        Verdict.EXACT,
        _moments_match_enumeration,
        CROSS_CHECKS,
    ),
)
