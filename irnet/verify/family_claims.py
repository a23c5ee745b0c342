"""The network paper's claims about stars, paths, two hubs and books."""

from fractions import Fraction
from functools import cache
from math import factorial
from typing import Any

import sympy

from irnet.formulas import check, derive
from irnet.formulas.algebra.printing import formula_of
from irnet.model import Model
from irnet.support.rounding import with_error
from irnet.verify.claim import Claim, Finding, Verdict

N, m, n = sympy.symbols("N m n")
P, P1, h = sympy.symbols("P P1 h", cls=sympy.Function)

DERIVED = "derivation from the growth rule, with a certificate"
READ_OFF = "the growth rule, with the size a symbol"
EXPANDED = "exact values and the derived large-N expansion"
COMPARED = "exact comparison with the derived solution"

STAR_DEFECT = "2Γ({k}-1)Γ(N-5/2)/(Γ({k}-3/2)Γ(N))"
BOOK_DEFECT_B = "12({k}-3)Γ({k}-2)Γ(N-13/3)/(({k}-1)Γ({k}-10/3)Γ(N))"
BOOK_DEFECT_C = "24Γ({k}-2)Γ(N-11/3)/(({k}-1)Γ({k}-8/3)Γ(N))"


def _formula(family: str, expression: str, first: int, model: Model | None = None) -> Finding:
    result = check(family, expression, first=first, model=model)
    if result.counterexample is not None:
        size, exact, claimed = result.counterexample
        return Finding(
            Verdict.FAILED, f"it gives {claimed} at N = {size}, and the class has {exact}"
        )
    if result.verdict == "checked":
        return Finding(Verdict.EXACT, f"for N = {first} to {result.last}").provided(
            result.exact_comparison
        )
    return Finding(Verdict.PROVED, f"for all N ≥ {first}")


def _step(family: str, described: sympy.Expr) -> Finding:
    """Compare the derived recurrence with the one that the text describes."""
    derived = derive(family).recurrence
    same = sympy.cancel(derived.rhs - described) == 0
    return Finding(Verdict.PROVED, formula_of(derived)).provided(same)


def _with_earliest_twice(family: str, part: str, earliest: int) -> Finding:
    total = f"Sum({part.format(k='k')}, (k, {earliest}, N-1))"
    plain = _formula(family, total, earliest + 2)
    mended = _formula(family, f"{total} + {part.format(k=earliest)}", earliest + 2)
    correction = f"with the term at {earliest} counted twice, it is exact"
    evidence = f"{plain.evidence}; {correction} {mended.evidence}"
    verdicts = (plain.verdict, mended.verdict)
    return Finding(Verdict.CORRECTED, evidence).provided(
        verdicts == (Verdict.FAILED, Verdict.EXACT)
    )


def _leading(family: str) -> Any:
    return derive(family, terms=1).asymptotic


def _leading_terms(claimed: dict[str, sympy.Expr], size: int) -> Finding:
    """Find that each family has the claimed leading term, and is not equal to it at one size."""
    found = {family: _leading(family) for family in claimed}
    exact = any(derive(name).exact(size) == term.subs(N, size) for name, term in found.items())
    evidence = "; ".join(f"{family} ≈ {formula_of(term)}" for family, term in found.items())
    return Finding(Verdict.ASYMPTOTIC, evidence).provided(found == claimed and not exact)


def _stars_commoner() -> Finding:
    limit = _leading("star") / _leading("one-defect")
    early = derive("star").exact(5) / derive("one-defect").exact(5)
    evidence = f"the ratio tends to {limit}, and is {early} at N = 5"
    return Finding(Verdict.ASYMPTOTIC, evidence).provided(limit == Fraction(3, 2) != early)


def _essential_singularity(coefficient: int = -2) -> Finding:
    size = sympy.Symbol("size", positive=True)
    logarithm = sympy.expand_log(
        sympy.log(size * derive("path").expression.subs(N, size)), force=True
    )
    logarithm = logarithm.subs(sympy.log(sympy.gamma(size)), sympy.loggamma(size))
    x = 2 / size
    limit = sympy.limit(logarithm / (sympy.log(1 / x) / x), size, sympy.oo)
    evidence = f"ln(N M_N(2)) over ln(1/x)/x tends to {limit}"
    return Finding(Verdict.ASYMPTOTIC, evidence).provided(limit == coefficient)


def _two_hubs(last: int = 12) -> Finding:
    hubs = derive("two-hub")

    def step(earlier: Any, a: int, b: int) -> Fraction:
        left, right = a - 1 + Fraction(1, b + 1), b - 1 + Fraction(1, a + 1)
        return (left * earlier(a - 1, b) + right * earlier(a, b - 1)) / (a + b + 1)

    @cache
    def mended(a: int, b: int) -> Fraction:
        return step(mended, a, b) if a and b else Fraction(2)

    pairs = [(a, b) for a in range(1, last + 1) for b in range(1, a + 1)]
    right = all(mended(a, b) / (1 + (a == b)) == hubs.exact(a, b) for a, b in pairs)
    naive, exact = step(hubs.exact, 1, 2), hubs.exact(1, 2)
    evidence = (
        f"on class probabilities it gives {naive} for H(1, 2) = {exact}; with the boundary 2 and "
        f"the diagonal halved afterwards, it is exact to m, n = {last}"
    )
    return Finding(Verdict.CORRECTED, evidence).provided(right and naive != exact)


def _equal_hubs(power: int = 3, sizes: range = range(10, 61, 10)) -> Finding:
    """Find that m^power H(m, m) hardly changes. There is no solution to take a limit of."""
    hubs = derive("two-hub")
    scaled = [size**power * hubs.exact(size, size) for size in sizes]
    assert hubs.scaling is not None
    evidence = (
        f"m^{power} H(m, m) lies between {float(min(scaled)):.2f} and {float(max(scaled)):.2f} for "
        f"m = {sizes[0]}, {sizes[1]}, ..., {sizes[-1]}; it extrapolates to "
        f"{with_error(*hubs.scaling.diagonal)}, which is not proved"
    )
    holds = max(scaled) < 2 * min(scaled) and hubs.scaling.power == power
    return Finding(Verdict.EXACT, evidence).provided(holds)


def _b_commoner(last: int = 200) -> Finding:
    b, c = derive("book-defect-b"), derive("book-defect-c")
    first = 1 + max((size for size in range(5, last) if b.exact(size) <= c.exact(size)), default=4)
    ratio = _leading("book-defect-b") / _leading("book-defect-c")
    evidence = (
        f"only from N = {first} (exact to {last - 1}); the ratio grows as {formula_of(ratio)}"
    )
    grows = sympy.limit(ratio, N, sympy.oo) == sympy.oo
    return Finding(Verdict.CORRECTED, evidence).provided(5 < first < last and grows)


def _third(numerator: int) -> sympy.Rational:
    return sympy.Rational(numerator, 3)


CLAIMS = (
    Claim(
        "directed-star",
        "Directed redirection with r = 1 grows a star.",
        DERIVED,
        Verdict.PROVED,
        lambda: _formula("star", "1", 2, Model(directed=True)),
    ),
    Claim(
        "star-step",
        "A star of N nodes stays one with probability (N−1)/N.",
        READ_OFF,
        Verdict.PROVED,
        lambda: _step("star", (N - 1) / N * P(N)),
    ),
    Claim(
        "star",
        "A star has probability S_N = 2/(N−1).",
        DERIVED,
        Verdict.PROVED,
        lambda: _formula("star", "2/(N-1)", 3),
    ),
    Claim(
        "one-defect-step",
        "A defect occurs with probability 1/N, and the hub then grows with (N−3+1/2)/N.",
        READ_OFF,
        Verdict.PROVED,
        lambda: _step("one-defect", P1(N) / N + (N - 3 + sympy.S.Half) / N * P(N)),
    ),
    Claim(
        "one-defect-sum",
        "A star with one defect has probability Σ S_{N,k}, over the sizes k = 3..N−1 of its birth.",
        COMPARED,
        Verdict.CORRECTED,
        lambda: _with_earliest_twice("one-defect", STAR_DEFECT, 3),
    ),
    Claim(
        "one-defect",
        "That sum closes. We find 4/(3(N−1)) + 8Γ(N−5/2)/(3√π Γ(N)).",
        DERIVED,
        Verdict.PROVED,
        lambda: _formula("one-defect", "4/(3(N-1)) + 8Γ(N-5/2)/(3√π Γ(N))", 5),
    ),
    Claim(
        "stars-commoner",
        "A perfect star is 50% more common than a star with one defect.",
        EXPANDED,
        Verdict.ASYMPTOTIC,
        _stars_commoner,
    ),
    Claim(
        "several-defects",
        "Stars with D defects are all of order 1/N. For D up to 5 we find 2(2/3)^D/(D! N).",
        EXPANDED,
        Verdict.ASYMPTOTIC,
        lambda: _leading_terms(
            {f"defects:{d}": 2 * _third(2) ** d / factorial(d) / N for d in range(1, 6)}, 20
        ),
    ),
    Claim(
        "path",
        "A linear graph has probability 2/(N−1)!.",
        DERIVED,
        Verdict.PROVED,
        lambda: _formula("path", "2/(N-1)!", 3),
    ),
    Claim(
        "essential-singularity",
        "At x = 2/N, the scaled law of the largest degree has a logarithm of order −ln(1/x)/x.",
        "the limit of the derived probability of the path",
        Verdict.ASYMPTOTIC,
        _essential_singularity,
    ),
    Claim(
        "two-hub-step",
        "A hub with m−1 leaves, beside one with n, gains a leaf with (m−1+1/(n+1))/(m+n+1).",
        READ_OFF,
        Verdict.PROVED,
        lambda: _step(
            "two-hub",
            ((m - 1 + 1 / (n + 1)) * h(m - 1, n) + (n - 1 + 1 / (m + 1)) * h(m, n - 1))
            / (m + n + 1),
        ),
    ),
    Claim(
        "two-hub-recurrence",
        "Those two steps give H_{m,n} from H_{m−1,n} and H_{m,n−1}.",
        "exact comparison with the derived values",
        Verdict.CORRECTED,
        _two_hubs,
    ),
    Claim(
        "two-hub-fixed",
        "Two-hub graphs are star-like and common. For n up to 5 we find H ≈ 4/(n(n+2)N).",
        EXPANDED,
        Verdict.ASYMPTOTIC,
        lambda: _leading_terms({f"two-hub:{b}": 4 / (b * (b + 2) * N) for b in range(1, 6)}, 20),
    ),
    Claim(
        "two-macrohubs",
        "Two macrohubs arise with an anomalously large probability: a power of N.",
        "exact values of the derived recurrence, and their extrapolation",
        Verdict.EXACT,
        _equal_hubs,
    ),
    Claim(
        "book-step",
        "With two links by rule (a), B_{N+1} = B_N (N−2)/N.",
        READ_OFF,
        Verdict.PROVED,
        lambda: _step("book", (N - 2) / N * P(N)),
    ),
    Claim(
        "book",
        "From B_4 = 1, a book has probability B_N = 6/((N−1)(N−2)).",
        DERIVED,
        Verdict.PROVED,
        lambda: _formula("book", "6/((N-1)(N-2))", 4),
    ),
    Claim(
        "book-defect-b-step",
        "Book defect (b) occurs with (2/N)(N−3)/(N−1), and the book then grows with (N−13/3)/N.",
        READ_OFF,
        Verdict.PROVED,
        lambda: _step(
            "book-defect-b", 2 / N * (N - 3) / (N - 1) * P1(N) + (N - _third(13)) / N * P(N)
        ),
    ),
    Claim(
        "book-defect-b-sum",
        "A book with defect (b) has probability Σ A(M, N), over M = 4..N−1.",
        COMPARED,
        Verdict.EXACT,
        lambda: _formula("book-defect-b", f"Sum({BOOK_DEFECT_B.format(k='M')}, (M, 4, N-1))", 5),
    ),
    Claim(
        "book-defect-c-sum",
        "Likewise for defect (c), which we read as a node on a spine node and a page tip.",
        COMPARED,
        Verdict.CORRECTED,
        lambda: _with_earliest_twice("book-defect-c", BOOK_DEFECT_C, 4),
    ),
    Claim(
        "book-defect-scaling",
        "Both book defects scale as powers of N. We find 36/(7N²) and 36/N³.",
        EXPANDED,
        Verdict.ASYMPTOTIC,
        lambda: _leading_terms({"book-defect-b": 36 / (7 * N**2), "book-defect-c": 36 / N**3}, 20),
    ),
    Claim(
        "book-defect-order",
        "Defect (b) is more common than defect (c).",
        EXPANDED,
        Verdict.CORRECTED,
        _b_commoner,
    ),
)
