"""Solves a triangular system, and certifies the solution.

A solution is a combination of *terms* with rational coefficients. A term is hypergeometric, or
such a term times a sum of earlier ones. Each source is first offered to Gosper's algorithm, which
for a sum amounts to summation by parts. What is left becomes one new sum, or harmonic sums
if it is rational with its poles at whole numbers.
"""

from dataclasses import dataclass

from flint import fmpq

from irnet.errors import ExactnessError
from irnet.formulas.algebra.gosper import rational_solution, split_shifts
from irnet.formulas.algebra.rational import ONE, Number, RationalFunction, is_whole, plain
from irnet.formulas.algebra.sequences import (
    Combination,
    HarmonicSum,
    Sequence,
    add_to,
    constant_one,
    defined_from,
    shifted,
    value_of,
    with_sources,
)
from irnet.support.progress import track

# A longer run of factors reads better as a ratio of gamma functions.
SHORT_SHIFTS = range(-4, 5)

# A harmonic sum that starts later is left to start there, since its first part is a long fraction.
LATEST_HARMONIC_START = 32


@dataclass(frozen=True)
class Solution:
    """A combination of terms that equals a sequence for every N from `base`."""

    combination: Combination
    base: int

    @property
    def terms(self) -> list[Sequence]:
        """Every term involved, each after those that it sums."""
        return with_sources(self.combination)

    @property
    def is_closed(self) -> bool:
        """Whether no sum is left but harmonic numbers."""
        return all(term.is_closed for term in self.combination)

    @property
    def is_hypergeometric(self) -> bool:
        """Whether every term is a product."""
        return not any(term.sources for term in self.combination)

    @property
    def is_rational(self) -> bool:
        """Whether this is a rational function of N."""
        return all(term.is_constant for term in self.combination)

    def at(self, size: int) -> Number:
        """Return the exact value, term by term."""
        parts = (c.at(size) * term.far_at(size) for term, c in self.combination.items())
        return plain(sum(parts, fmpq(0)))


def solve(target: Sequence) -> dict[Sequence, Solution]:
    """Solve a sequence's recurrence and those that feed it. Each solution has passed `certify`."""
    terms = [constant_one()]
    solutions: dict[Sequence, Solution] = {}
    system = with_sources([target])
    with track("Solving", len(system)) as advance:
        for sequence in system:
            solutions[sequence] = _solve_one(sequence, solutions, terms)
            certify(sequence, solutions)
            advance(1)
    return solutions


def certify(sequence: Sequence, solutions: dict[Sequence, Solution]) -> None:
    """Prove one equation of a system solved, by induction on N.

    The solution must satisfy the recurrence as an identity of rational functions, term by term.
    From its base on it must have no pole, and there it must equal the sequence.
    """
    solution = solutions[sequence]
    residue = _fed(sequence, solutions)
    add_to(residue, solution.combination, sequence.ratio)
    add_to(residue, shifted(solution.combination), -ONE)
    starts = [sequence.base, defined_from(solution.combination)]
    starts += [solutions[source].base for source in sequence.sources]
    if residue:
        raise ExactnessError("the solution does not satisfy its recurrence")
    if solution.base < max(starts):
        raise ExactnessError("the solution is singular where it should hold")
    if value_of(solution.combination, solution.base) != sequence.at(solution.base):
        raise ExactnessError("the solution does not match its first value")


def similar_term(
    ratio: RationalFunction, terms: list[Sequence]
) -> tuple[Sequence, RationalFunction] | None:
    """Find a hypergeometric term, and the rational factor that gives it this ratio."""
    for term in terms:
        if not term.sources:
            kernel, shell = split_shifts(ratio / term.ratio)
            if kernel == 1:
                return term, shell
    return None


def _fed(sequence: Sequence, solutions: dict[Sequence, Solution]) -> Combination:
    """Return what a sequence receives from its sources, as a combination of terms."""
    total: Combination = {}
    for source, coefficient in sequence.sources.items():
        add_to(total, solutions[source].combination, coefficient)
    return total


def _solve_one(
    sequence: Sequence, solutions: dict[Sequence, Solution], terms: list[Sequence]
) -> Solution:
    pending = _fed(sequence, solutions)
    closed: Combination = {}
    for term in reversed(terms):
        if term in pending and (
            found := rational_solution(term.ratio, sequence.ratio, pending[term])
        ):
            closed[term] = found
            del pending[term]
            add_to(pending, term.sources, -found.shift(1))
    if pending and (harmonic := _in_harmonic_sums(sequence, pending, terms)) is not None:
        add_to(closed, harmonic)
        pending = {}
    base = max(
        sequence.base,
        defined_from(closed),
        defined_from(pending),
        *(solutions[source].base for source in sequence.sources),
    )
    if not sequence.ratio:
        return Solution(closed, base + 1)
    base = max(base, sequence.ratio.past_roots)
    if pending:
        rest = plain(sequence.at(base) - value_of(closed, base))
        terms.append(Sequence(sequence.ratio, pending, base, rest))
        return Solution({**closed, terms[-1]: ONE}, base)
    term, shell = similar_term(sequence.ratio, terms) or _new_term(sequence, terms)
    base = max(base, term.base, shell.past_roots)
    rest = sequence.at(base) - value_of(closed, base)
    add_to(closed, {term: shell * (rest / value_of({term: shell}, base))})
    return Solution(closed, base)


def _in_harmonic_sums(
    sequence: Sequence, sources: Combination, terms: list[Sequence]
) -> Combination | None:
    """Find a particular solution, where the equation without sources has a rational one, s(N).

    Each summand is then a term times source(N) / s(N + 1). A partial fraction c / (N - a)^m with a
    whole a gives a harmonic sum, whichever a it has, and the rest must telescope.
    """
    kernel, shell = split_shifts(sequence.ratio)
    if kernel != 1 or not all(t.is_constant or isinstance(t, HarmonicSum) for t in sources):
        return None
    known = {(t.inner, t.order): t for t in terms if isinstance(t, HarmonicSum)}
    start = sequence.base if sequence.base > LATEST_HARMONIC_START else 0
    left, solution = dict(sources), Combination()
    for term in filter(left.__contains__, terms[::-1]):
        rest = left.pop(term)
        for order, (root, weight) in _whole_poles(rest / shell.shift(1)).items():
            if (term, order) not in known:
                known[term, order] = HarmonicSum(term, order, root, max(start, root + 1, term.base))
                terms.append(known[term, order])
            total: Sequence = known[term, order]
            add_to(solution, {total: shell * weight})
            rest -= shell.shift(1) * weight * total.sources[term]
        if (found := rational_solution(ONE, sequence.ratio, rest) if rest else rest) is None:
            return None
        add_to(solution, {term: found})
        add_to(left, term.sources, -found.shift(1))
    return solution


def _whole_poles(function: RationalFunction) -> dict[int, tuple[int, Number]]:
    """For each m: one whole a among the partial fractions c / (N - a)^m, and the sum of their c."""
    poles: dict[int, tuple[int, Number]] = {}
    for factor, power in function.denominator.monic_factors[1]:
        if factor.degree == 1 and is_whole(root := -factor.coefficient(0)):
            for order in range(power, 0, -1):
                if weight := (function * factor**order).at(int(root)):
                    function -= factor**-order * weight
                    earlier, total = poles.get(order, (int(root), 0))
                    poles[order] = min(earlier, int(root)), total + weight
    return {order: pole for order, pole in poles.items() if pole[1]}


def _new_term(sequence: Sequence, terms: list[Sequence]) -> tuple[Sequence, RationalFunction]:
    kernel, shell = split_shifts(sequence.ratio, SHORT_SHIFTS)
    terms.append(Sequence(kernel, {}, max(sequence.base, kernel.past_roots), fmpq(1)))
    return terms[-1], shell
