"""The formal series of a solution at large N.

Without its sources, each term of a solution grows as its *scale* Γ(N)^d ρ^N N^e, times a
constant. So a solution is linear in a few constants, one for each term, and what multiplies a
constant is that term's scale times a series.
"""

from typing import NamedTuple

from flint import fmpq

from irnet.formulas.algebra.rational import N, Number, RationalFunction, is_whole, plain
from irnet.formulas.algebra.sequences import Combination, Sequence, with_sources
from irnet.formulas.algebra.series import Series, SeriesSolver, descending
from irnet.formulas.algebra.solving import Solution

Parts = dict[Sequence, Series]
"""A series for each constant, which is named by the term that brings it in."""


class Order(NamedTuple):
    """Γ(N)^factorials growth^N N^exponent log(N)^logs. A larger order dominates."""

    factorials: int
    growth: Number
    exponent: Number
    logs: int = 0

    @classmethod
    def of(cls, term: Sequence) -> Order:
        """Return a term's scale, from ratio = ρ N^d (1 + e/N + ...)."""
        growth, second = descending(term.ratio, 2)
        return cls(term.ratio.degree, growth, plain(second / growth))

    def times(self, power: int, logs: int = 0) -> Order:
        """Multiply a scale by powers of N and log N."""
        return self._replace(exponent=self.exponent + power, logs=logs)

    def given(self, redirect: fmpq) -> Order:
        """Put a number for r, so that orders can be compared."""
        growth, exponent = (
            x.given(r=redirect) if isinstance(x, RationalFunction) else x for x in self[1:3]
        )
        return self._replace(growth=growth, exponent=exponent)


class Expansion:
    """The series of each term of a solution, to `depth` powers below its first."""

    def __init__(self, solution: Solution, depth: int, one: Number = fmpq(1)) -> None:  # noqa: B008
        self.scales = {term: Order.of(term) for term in solution.terms}
        self.parts: dict[Sequence, Parts] = {}
        for term in solution.terms:
            parts = self.parts[term] = {}
            for constant, series in [*self.of(term.sources).items(), (term, None)]:
                factorials, growth, exponent, _ = self.scales[constant]
                step = N**factorials * growth
                solver = SeriesSolver(term.ratio / step, exponent, one)
                parts[constant] = (
                    solver.particular(series * (1 / step)) if series else solver.homogeneous(depth)
                )

    def of(self, combination: Combination) -> Parts:
        """Expand a combination of the solution's terms."""
        total: Parts = {}
        for term, coefficient in combination.items():
            for constant, series in self.parts[term].items():
                part = series * coefficient
                total[constant] = total[constant] + part if constant in total else part
        return total


def series_count(solution: Solution) -> int:
    """Bound the series of an expansion, weighted so that its work is this times depth²."""
    scales = {term: Order.of(term) for term in solution.terms}

    def resonates(one: Order, other: Order) -> bool:
        return one[:2] == other[:2] and is_whole(plain(one.exponent - other.exponent))

    logs: dict[Sequence, dict[Sequence, int]] = {}
    for term in solution.terms:
        logs[term] = {term: 0}
        for constant in with_sources(term.sources):
            before = max(logs[source].get(constant, 0) for source in term.sources)
            logs[term][constant] = before + resonates(scales[term], scales[constant])
    return sum((n + 1) * (n + 2) // 2 for row in logs.values() for n in row.values())
