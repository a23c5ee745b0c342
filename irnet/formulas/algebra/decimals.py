"""The decimal value of a solution at any N.

A hypergeometric term is a quotient of gamma functions. A sum is its series at large N, whose
constants come from matching the series to the recurrence at a moderate N.
"""

from collections.abc import Callable
from typing import Any

from flint import arb
from mpmath import mpf
from mpmath.libmp import dps_to_prec

from irnet.errors import TooLargeError
from irnet.formulas.algebra.expansions import Expansion, Order, Parts, series_count
from irnet.formulas.algebra.precision import mp, working_precision
from irnet.formulas.algebra.rational import Number, RationalFunction
from irnet.formulas.algebra.sequences import Sequence
from irnet.formulas.algebra.solving import Solution

LARGEST_EXPONENT = 200
LARGEST_ROOT = 100
EFFORTS = (1, 1.2, 1.6, 2.2, 3.2, 5)
MOST_WORK = 10_000_000
"""In series times depth², which take a few microseconds each."""


class Decimals:
    """Decimal values of a solution whose r is a number."""

    def __init__(self, solution: Solution) -> None:
        self._solution = solution
        self._matches: dict[tuple[int, ...], tuple[Expansion, dict[Sequence, mpf]]] = {}

    def at(self, size: int, digits: int) -> mpf:
        """Evaluate the solution at an N of over a thousand."""

        def attempt(effort: float) -> list[mpf]:
            total = mp.mpf(0)
            if not self._solution.is_hypergeometric:
                expansion, constants = self._matched(digits, effort, [])
            for term, coefficient in self._solution.combination.items():
                if term.sources:
                    value = _value(expansion, expansion.parts[term], constants, size)
                else:
                    value = real(term.first) * _product(term.ratio, term.base, size)
                total += real(coefficient.at(size)) * value
            return [total]

        return _converged(attempt, digits, spare=2 * len(str(size)))[0]

    def constants(self, terms: list[Sequence], digits: int) -> list[mpf]:
        """Evaluate the constants that these terms bring in."""

        def attempt(effort: float) -> list[mpf]:
            constants = self._matched(digits, effort, terms)[1]
            return [constants[term] for term in terms]

        return _converged(attempt, digits, spare=0) if terms else []

    def _matched(
        self, digits: int, effort: float, wanted: list[Sequence]
    ) -> tuple[Expansion, dict[Sequence, mpf]]:
        solution = self._solution
        exponents = {term: int(Order.of(term).exponent) for term in solution.terms}
        largest = max(exponents.values())
        # A constant shows only below every power that dominates it.
        spread = max((largest - exponents[term] for term in wanted), default=0)
        # The series in 1/N runs in powers of exponent²/N, and the exponents grow as 1/r.
        if largest > LARGEST_EXPONENT:
            raise TooLargeError(f"the digits of a sum need r of at least 1/{LARGEST_EXPONENT}")
        size = 20 * (min(solution.base, LARGEST_ROOT) + digits + spread) + max(0, largest) ** 2 // 8
        size = max(solution.base, int(size * effort))
        depth = int((digits / 2.6 + spread + 5) * effort)
        # Two attempts are the fewest, so the first is refused if the second would be.
        if series_count(solution) * (depth * max(1, EFFORTS[1] / effort)) ** 2 > MOST_WORK:
            raise TooLargeError(f"{digits} digits of so many sums would take too long")
        if (key := (size, depth, mp.prec)) not in self._matches:
            constants: dict[Sequence, mpf] = {}
            with mp.extradps(5 * spread), working_precision(mp.prec):
                expansion = Expansion(solution, depth, arb(1))
                values = _stepped(solution.terms, size)
                for term, parts in expansion.parts.items():
                    driven = {other: series for other, series in parts.items() if other is not term}
                    rest = values[term] - _value(expansion, driven, constants, size)
                    constants[term] = rest / _value(expansion, {term: parts[term]}, {term: 1}, size)
            self._matches[key] = expansion, constants
        return self._matches[key]


def real(value: Number) -> mpf:
    """Round a rational, or the midpoint of a ball, to the working precision."""
    if isinstance(value, arb):
        return mp.mpf(tuple(map(int, value.mid().man_exp())))
    return mp.fdiv(int(value.numerator), int(value.denominator))


def _converged(attempt: Callable[[float], list[mpf]], digits: int, spare: int) -> list[mpf]:
    """Raise the precision, the depth and the matching size together until the digits stay."""
    previous = None
    for effort in EFFORTS:
        with working_precision(dps_to_prec(int((digits + 20 + spare) * effort))):
            values = attempt(effort)
            tolerance = mp.mpf(10) ** -(digits + 2)
            if previous and all(
                abs(new - old) <= tolerance * abs(new)
                for new, old in zip(values, previous, strict=True)
            ):
                return values
        previous = values
    raise TooLargeError(f"{digits} digits are out of reach: the series converges too slowly")


def _stepped(terms: list[Sequence], size: int) -> dict[Sequence, mpf]:
    """Step every term up to one size, in floating point, since the exact values grow long."""
    start = max(term.base for term in terms)
    values = {term: arb(term.at(start)) for term in terms}
    equations = {term: term.step.items() for term in terms}
    for step in range(start, size):
        values = {
            term: sum((values[source] * c.at(step) for source, c in parts), arb(0))
            for term, parts in equations.items()
        }
    return {term: real(value) for term, value in values.items()}


def _value(expansion: Expansion, parts: Parts, constants: dict[Sequence, Any], size: int) -> mpf:
    total = mp.mpf(0)
    with working_precision(mp.prec):
        n = arb(size)
        logarithm = n.log()
        for constant, series in parts.items():
            factorials, growth, exponent, _ = expansion.scales[constant]
            scale = mp.gamma(size) ** factorials * real(growth) ** size * size ** real(exponent)
            terms = (c * n**power * logarithm**logs for (power, logs), c in series.terms.items())
            total += constants[constant] * scale * real(sum(terms, arb(0)))
    return total


def _product(ratio: RationalFunction, low: int, high: int) -> mpf:
    """Multiply ratio(j) for low ≤ j < high, by gamma functions at the roots of its factors."""
    leading, factors = ratio.monic_factors
    total = real(leading) ** (high - low)
    for factor, power in factors:
        coefficients = [factor.coefficient(each) for each in range(factor.degree, -1, -1)]
        # A root near 1/r, for a tiny r, must not swamp the sizes.
        with mp.extraprec(2 * max(c.height_bits() for c in coefficients)):
            roots = mp.polyroots(list(map(real, coefficients)), maxsteps=1000, extraprec=mp.prec)
            total *= mp.fprod(mp.gammaprod([high - x], [low - x]) for x in roots).real ** power
    return total
