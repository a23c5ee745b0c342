"""Decides whether a user's formula equals a solution for all large N.

The formula is multiplied out into hypergeometric terms. Each is a rational multiple of at most
one term of the solution, and terms that are not rational multiples of each other are linearly
independent. So the two agree exactly when some rational functions do. Harmonic numbers and the
solution's sums, which need not be independent, are eliminated one by one.
"""

from functools import reduce
from math import prod
from typing import NamedTuple

from flint import fmpq
from sympy import Expr

from irnet.formulas.algebra.rational import (
    ONE,
    REDIRECT,
    ZERO,
    N,
    Number,
    RationalFunction,
    is_whole,
)
from irnet.formulas.algebra.sequences import (
    Combination,
    Products,
    Sequence,
    add_to,
    constant_one,
    defined_from,
    shifted,
    value_of,
    with_sources,
)
from irnet.formulas.algebra.solving import Solution, similar_term
from irnet.formulas.checking.evaluation import (
    Evaluator,
    ExhaustedError,
    NeedsNumberError,
    UndefinedError,
    as_rational,
)
from irnet.formulas.checking.intervals import UndecidedError
from irnet.formulas.checking.trees import Node

HIGHEST_DEGREE = 200
MOST_MONOMIALS = 3000
MOST_TERMS = 100
MOST_ELIMINATED = 16
LATEST_REGULAR = 5000


class OutOfScopeError(Exception):
    """The formula is not a short sum of hypergeometric terms with rational values."""


_UNSETTLED = (
    OutOfScopeError, UndefinedError, UndecidedError, NeedsNumberError, ExhaustedError,
    ZeroDivisionError,
)  # fmt: skip


class Term(NamedTuple):
    """A rational function, times powers of `factors` with this `ratio` in N, times `sums`."""

    coefficient: RationalFunction
    factors: tuple[tuple[Node, int], ...] = ()
    ratio: RationalFunction = ONE
    sums: tuple[Sequence, ...] = ()


class Comparison(NamedTuple):
    """Whether the two sides are `identical` from the size `regular` on."""

    identical: bool
    regular: int


def compare(formula: Node, solution: Solution) -> Comparison | None:
    """Compare a formula with a solution, or return None if this method cannot tell."""
    expander, products = _Expander(), Products()
    try:
        terms = expander.terms(formula, "N")
        known, difference = solution.terms, dict(solution.combination)
        regular = max(expander.regular, solution.base)
        for term in terms:
            similar, multiple, regular = _in_known_terms(term, known, regular)
            add_to(difference, {reduce(products.of, term.sums, similar): -multiple})
        if not any(each.sources for each in difference):
            return Comparison(not difference, regular)
        return _vanishing(difference, regular)
    except _UNSETTLED:
        return None


def _in_known_terms(
    term: Term, known: list[Sequence], regular: int
) -> tuple[Sequence, RationalFunction, int]:
    """Write a term, but for its sums, as a multiple of a known one, from some size on."""
    if (found := similar_term(term.ratio, known)) is None:
        known.append(Sequence(term.ratio, {}, regular, fmpq(1)))
        found = known[-1], ONE
    similar, shell = found
    size = max(regular, similar.base, shell.past_roots)
    if size > LATEST_REGULAR:
        raise OutOfScopeError
    evaluator = Evaluator()
    value: Expr = prod(evaluator.at(node, size) ** power for node, power in term.factors)
    if (rational := as_rational(value) if term.factors else ONE) is None:
        raise OutOfScopeError
    return similar, term.coefficient * shell * rational / value_of({similar: shell}, size), size


def _vanishing(difference: Combination, regular: int) -> Comparison:
    """Decide whether a combination f is 0 for large N, although its sums may be dependent.

    For a rational q, g = f(N+1) − q f(N) lacks the last sequence of f. Where g is 0, f is 0 either
    everywhere or nowhere.
    """
    if not difference:
        return Comparison(True, regular)
    sequences = with_sources(difference)
    if len(sequences) > MOST_ELIMINATED:
        raise OutOfScopeError
    last, rest = sequences[-1], shifted(difference)
    ratio = _short(rest[last] / difference[last])
    add_to(rest, difference, -ratio)
    regular = max(regular, defined_from(difference), ratio.past_roots)
    if regular > LATEST_REGULAR:
        raise OutOfScopeError
    identical, regular = _vanishing(rest, regular)
    return Comparison(identical and not value_of(difference, regular), regular)


class _Expander:
    """Multiplies a formula out, and keeps the size past every zero and pole that it meets."""

    def __init__(self) -> None:
        self.regular = 0
        self._one = constant_one()
        self._harmonics: dict[tuple[int, int], Sequence] = {}

    def terms(self, node: Node, variable: str) -> list[Term]:
        """Expand in one variable, which takes the place of N."""
        operation = node.operation
        if not set(node.names) <= {variable, "r"}:
            raise OutOfScopeError
        if operation == "name":
            return [Term(REDIRECT if node.value == "r" else N)]
        if variable not in node.names:
            rational = as_rational(Evaluator().at(node, 0))
            return [Term(ONE, ((node, 1),)) if rational is None else Term(rational)]
        if operation == "harmonic":
            return [Term(ONE, sums=(self._harmonic(node, variable),))]
        if operation == "^":
            return self._power(node, variable)
        if operation not in ("+", "*", "-", "1/"):
            return [Term(ONE, ((node, 1),), self._ratio(node, variable))]
        parts = [self.terms(operand, variable) for operand in node.operands]
        if operation == "+":
            return _gathered([term for part in parts for term in part])
        if operation == "1/":
            return self._inverse(parts[0])
        return reduce(_times, parts, [Term(-ONE if operation == "-" else ONE)])

    def _rational(self, node: Node, variable: str) -> RationalFunction:
        terms = self.terms(node, variable)
        if any(term.factors or term.sums for term in terms):
            raise OutOfScopeError
        return sum((term.coefficient for term in terms), ZERO)

    def _linear(self, node: Node, variable: str) -> RationalFunction:
        function = self._rational(node, variable)
        if function.denominator.involves("N") or function.degree > 1:
            raise OutOfScopeError
        return function

    def _inverse(self, terms: list[Term]) -> list[Term]:
        if len(terms) != 1 or terms[0].sums:
            raise OutOfScopeError
        ((coefficient, factors, ratio, _),) = terms
        self.regular = max(self.regular, coefficient.past_roots)
        return [Term(1 / coefficient, tuple((node, -power) for node, power in factors), 1 / ratio)]

    def _power(self, node: Node, variable: str) -> list[Term]:
        base, exponent = (
            self.terms(node.operands[0], variable),
            self._linear(node.operands[1], variable),
        )
        if exponent.involves("N"):
            constant, slope = self._rational(node.operands[0], variable), exponent.coefficient(1)
            if constant.involves("N") or not constant:
                raise OutOfScopeError
            return [Term(ONE, ((node, 1),), _short(constant) ** _small(slope, 20))]
        power = _small(exponent.as_number(), HIGHEST_DEGREE)
        return reduce(
            _times, [base if power >= 0 else self._inverse(base)] * abs(power), [Term(ONE)]
        )

    def _harmonic(self, node: Node, variable: str) -> Sequence:
        count, power = (self._linear(operand, variable) for operand in node.operands)
        shift, order = _small((count - N).as_number(), 100), _small(power.as_number(), 20)
        self.regular = max(self.regular, base := max(0, -shift))
        first = sum((fmpq(k) ** -order for k in range(1, shift + 1)), fmpq(0))
        sequence = Sequence(ONE, {self._one: (count + 1) ** -order}, base, first)
        return self._harmonics.setdefault((shift, order), sequence)

    def _ratio(self, node: Node, variable: str) -> RationalFunction:
        """Return f(N + 1) / f(N) for a function of the gamma family, or for a product."""
        if node.operation == "product":
            body, low, high = node.operands
            first, last = (self._linear(limit, variable) for limit in (low, high))
            if variable in body.names or first.involves("N") or last.coefficient(1) != 1:
                raise OutOfScopeError
            inner = _Expander()
            factor, shift = inner._rational(body, str(node.value)), _small(last.coefficient(0), 100)
            start = _small(first.as_number(), LATEST_REGULAR)
            self.regular = max(self.regular, max(inner.regular, factor.past_roots, start) - shift)
            return factor.shift(shift + 1)
        x, y = (self._linear(node.operands[place], variable) for place in (0, -1))
        if node.operation == "factorial2":
            return self._gamma(x / 2 + 1) * fmpq(2) ** _small(x.coefficient(1) / 2, 20)
        arguments = {
            "gamma": ([x], []),
            "factorial": ([x + 1], []),
            "binomial": ([x + 1], [y + 1, x - y + 1]),
            "rf": ([x + y], [x]),
        }
        if node.operation not in arguments:
            raise OutOfScopeError
        above, below = (
            prod(map(self._gamma, each), start=ONE) for each in arguments[node.operation]
        )
        return above / below

    def _gamma(self, argument: RationalFunction) -> RationalFunction:
        if (slope := _small(argument.coefficient(1), 20)) < 0:
            raise OutOfScopeError
        ratio = prod((argument + step for step in range(slope)), start=ONE)
        self.regular = max(self.regular, ratio.past_roots)
        return ratio


def _small(number: Number, limit: int) -> int:
    if not is_whole(number) or abs(number) > limit:
        raise OutOfScopeError
    return int(number)


def _short(function: RationalFunction) -> RationalFunction:
    for part in (function.top, function.bottom):
        long = max((c.height_bits() for c in part.coeffs()), default=0) > 20 * HIGHEST_DEGREE
        if long or part.total_degree() > HIGHEST_DEGREE or len(part) > MOST_MONOMIALS:
            raise OutOfScopeError
    return function


def _times(left: list[Term], right: list[Term]) -> list[Term]:
    if len(left) * len(right) > MOST_TERMS:
        raise OutOfScopeError
    return _gathered(
        [
            Term(
                a.coefficient * b.coefficient,
                a.factors + b.factors,
                _short(a.ratio * b.ratio),
                a.sums + b.sums,
            )
            for a in left
            for b in right
        ]
    )


def _gathered(terms: list[Term]) -> list[Term]:
    """Add up the terms that differ only in their coefficients."""
    alike: dict[object, Term] = {}
    for term in terms:
        key = term.factors, term.sums
        earlier = alike[key].coefficient if key in alike else ZERO
        alike[key] = term._replace(coefficient=_short(earlier + term.coefficient))
    return list(alike.values())
