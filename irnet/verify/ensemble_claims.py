"""The network paper's exact claims about the growth rules and whole ensembles."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import factorial

from irnet.enumerate import ensemble, law, probability
from irnet.families import family_and_model
from irnet.formulas import derive
from irnet.model import Model, TwinGraph
from irnet.verify.claim import CROSS_CHECKS, Claim, Finding, Verdict

LAST = 12
SIZES = range(3, LAST + 1)
ENUMERATED = "enumeration"
REDIRECTS = (Fraction(1, 3), Fraction(1, 2), Fraction(9, 10))


def _to_last(holds: bool) -> Finding:
    return Finding(Verdict.EXACT, f"for N = 3 to {LAST}").provided(holds)


def _stays_a_tree(model: Model) -> Finding:
    """Grow each tree by every choice of hosts that the rule allows, as a general graph."""
    trees, holds = {model.start}, True
    while holds and (size := next(iter(trees)).size) < LAST:
        laws = {tree: model.host_law(TwinGraph(tree.neighbours, [1] * size)) for tree in trees}
        grown = [tree.joined_to(hosts) for tree, law in laws.items() for hosts in law]
        holds = all(each.is_tree for each in grown)
        trees = {each.canonical() for each in grown}
    return _to_last(holds)


def _shifted_attachment(shift_of: Callable[[Fraction], Fraction], last: int = 9) -> Finding:
    """Compare two rules on every rooted tree, given that the newcomer does not join the root."""
    holds = True
    for r, size in product(REDIRECTS, range(3, last + 1)):
        redirecting = Model(directed=True, redirect=r)
        shifted = Model(rule=f"preferential:{shift_of(r)}")
        for tree in ensemble(size, model=redirecting):
            graph = TwinGraph(tree.shape.neighbours, [1] * size)
            laws = [model.host_law(graph) for model in (redirecting, shifted)]
            ratios = {laws[0][node,] / laws[1][node,] for node in range(1, size)}
            root_degree = len(tree.shape.neighbours[0])
            holds &= len(ratios) == 1 and laws[0][0,] * size / r == root_degree + 1 / r
    evidence = (
        f"on every rooted tree of up to {last} nodes, for r = {', '.join(map(str, REDIRECTS))}; "
        "the root alone differs, as if its degree were 2 more"
    )
    return Finding(Verdict.EXACT, evidence).provided(holds)


def _smallest_networks() -> Finding:
    found = [{each.degrees: each.probability for each in ensemble(size)} for size in (3, 4)]
    stated = [{(2, 1, 1): 1}, {(3, 1, 1, 1): Fraction(2, 3), (2, 2, 1, 1): Fraction(1, 3)}]
    return Finding(Verdict.EXACT, "for N = 3 and 4").provided(found == stated)


def _labelled_trees() -> Finding:
    counts = {n: sum(factorial(n) // each.automorphisms for each in ensemble(n)) for n in SIZES}
    return _to_last(all(count == n ** (n - 2) for n, count in counts.items()))


def _largest_degree() -> Finding:
    laws = {n: law(n, "max-degree").distribution for n in SIZES}
    spans = all(sorted(weights) == list(range(2, n)) for n, weights in laws.items())
    return _to_last(spans and all(laws[n][2] == Fraction(2, factorial(n - 1)) for n in SIZES))


def _ranked_degrees() -> Finding:
    cases = [(n, rank) for n in SIZES for rank in range(1, min(n, 5))]
    largest = {(n, m): max(law(n, f"degree-rank:{m}").distribution) for n, m in cases}
    n, m = next(case for case, degree in largest.items() if degree * case[1] > case[0])
    evidence = (
        f"k_{m} reaches {largest[n, m]} at N = {n}, above N/m. The largest value is (N+m−2)/m "
        f"rounded down, for m up to 4 and N up to {LAST}"
    )
    holds = all(degree == (n + m - 2) // m for (n, m), degree in largest.items())
    return Finding(Verdict.CORRECTED, evidence).provided(holds)


def _formulas_match_enumeration() -> Finding:
    trees = ("star", "path", "one-defect", "defects:2", "defects:3", "two-hub:2", "two-hub:3")
    books = ("book", "book-defect-b", "book-defect-c")
    cases = [(name, m) for name in trees for m in (Model(), Model(redirect="1/3", directed=True))]
    cases += [(name, Model(links=2, rule=rule)) for name in books for rule in "ab"]
    holds = True
    for family, model in (family_and_model(*case) for case in cases):
        derived = derive(family, model=model)
        for size in range(max(3, family.smallest), LAST + 1):
            holds &= derived.exact(size) == probability(family.shape(size), model=model).probability
    return _to_last(holds)


CLAIMS = (
    Claim(
        "stays-a-tree",
        "A network that starts as a tree remains one.",
        "the growth rule, applied in every way to every tree",
        Verdict.EXACT,
        lambda: _stays_a_tree(Model()),
    ),
    Claim(
        "shifted-attachment",
        "Directed redirection attaches to a node of degree k at the rate k + λ, with λ = 1/r − 2.",
        "the rules of directed redirection and of preferential:λ, compared node by node",
        Verdict.EXACT,
        lambda: _shifted_attachment(lambda r: 1 / r - 2),
    ),
    Claim(
        "smallest-networks",
        "There is one graph at N = 3. At N = 4 the star has weight 2/3, and the chain 1/3.",
        ENUMERATED,
        Verdict.EXACT,
        _smallest_networks,
    ),
    Claim(
        "labelled-trees",
        "There are N^(N−2) labelled trees.",
        "enumeration, as the sum of N!/|Aut| over the classes",
        Verdict.EXACT,
        _labelled_trees,
    ),
    Claim(
        "largest-degree-range",
        "The largest degree ranges from 2 to N−1, and M_N(2) = 2/(N−1)!.",
        ENUMERATED,
        Verdict.EXACT,
        _largest_degree,
    ),
    Claim(
        "ranked-degree-support",
        "The m-th largest degree k_m is at most N/m.",
        ENUMERATED,
        Verdict.CORRECTED,
        _ranked_degrees,
    ),
    Claim(
        "formulas-match-enumeration",
        "Ten named families have the same probability by derivation and by enumeration.",
        "both methods, on undirected, directed and two-link models",
        Verdict.EXACT,
        _formulas_match_enumeration,
        CROSS_CHECKS,
    ),
)
