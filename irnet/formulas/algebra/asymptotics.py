"""The first terms of a solution at large N, with exact coefficients."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy
from flint import fmpq
from mpmath import mpf
from sympy import Expr

from irnet.errors import TooLargeError, notify
from irnet.formulas.algebra.decimals import LARGEST_EXPONENT, Decimals
from irnet.formulas.algebra.expansions import Expansion, Order, Parts, series_count
from irnet.formulas.algebra.expressions import (
    FACTOR_INDEX,
    SIZE,
    InertProduct,
    InertSum,
    Writer,
    cancelled,
    expression_of,
    gamma,
    harmonic,
    product_of,
    summation_index,
)
from irnet.formulas.algebra.printing import formula_of, sum_of, text_of
from irnet.formulas.algebra.rational import N, Number
from irnet.formulas.algebra.sequences import HarmonicSum, Sequence
from irnet.formulas.algebra.solving import Solution
from irnet.formulas.algebra.values import Rounded
from irnet.results.report import Formula

MOST_TERMS = 40
MOST_WORK = 3_000_000
SYMBOLIC_WORK = 3
"""With a symbolic r, coefficients lengthen: each step costs this much more for each term."""

# Which of two orders is larger can depend on r. They are compared at each of these.
REDIRECTS = [fmpq(k, 1009) for k in (505, 1, *range(60, 1009, 100), 1008)]

Weights = dict[Sequence, Number]
"""What multiplies each constant at one order."""


class Constant(NamedTuple):
    """A constant that does not close. It has no `value` where r is a symbol."""

    symbol: sympy.Symbol
    definition: Expr
    value: mpf | None


@dataclass(frozen=True)
class Asymptotic:
    """The first terms of an expansion, largest first. Each is still to be multiplied by `scale`."""

    scale: Expr
    terms: tuple[Expr, ...]
    constants: tuple[Constant, ...]

    @property
    def expression(self) -> Expr:
        """The expansion, with the symbols of its `constants`."""
        return self.scale * sympy.Add(*self.terms)

    @property
    def formula(self) -> Formula:
        """The expansion for people, in the order of its terms."""
        if len(self.terms) < 2:
            return formula_of(self.expression)
        series = sum_of(map(formula_of, self.terms))
        if self.scale == 1:
            return series
        scale = formula_of(self.scale, as_factor=True)
        return Formula(f"{scale} · ({series})", rf"{scale.latex} \left({series.latex}\right)")

    @property
    def text(self) -> str:
        """The same, as SymPy reads it."""
        if len(self.terms) < 2:
            return text_of(self.expression)
        series = " + ".join(map(text_of, self.terms)).replace("+ -", "- ")
        return series if self.scale == 1 else f"({text_of(self.scale)})*({series})"


def expand(solution: Solution, count: int, digits: int | None, writer: Writer) -> Asymptotic:
    """Find `count` terms, or all if there are fewer. `digits` is None where r is a symbol.

    With a symbolic r, a term is kept if it is among the first `count` at some r.
    """
    if not solution.combination:
        return Asymptotic(sympy.S.One, (), ())
    redirects = REDIRECTS if digits is None else REDIRECTS[:1]
    # Leading terms can cancel, though hardly past the degrees of the coefficients.
    slack = max(c.numerator.degree + c.denominator.degree for c in solution.combination.values())
    for depth in (count + 1, 2 * count + 4, 2 * count + slack + 12):
        expansion = Expansion(solution, depth)
        parts = expansion.of(solution.combination)
        weights = _by_order(expansion, parts)
        ranked = [_ranked(expansion, parts, weights, r)[:count] for r in redirects]
        if min(map(len, ranked)) == count:
            break
    orders = list(dict.fromkeys(order for each in ranked for order in each))
    orders.sort(key=lambda order: order.given(redirects[0]), reverse=True)
    scale = _common_scale(orders)
    speller = _Speller(expansion, writer, redirects)
    terms = tuple(speller.term(order, weights[order], SIZE, scale) for order in orders)
    unclosed = list(speller.named)
    values: list[Any] = [None] * len(unclosed)
    if digits is not None:
        try:
            values = [Rounded(x, digits) for x in Decimals(solution).constants(unclosed, digits)]
        except TooLargeError as reason:
            notify(f"the constants are given without digits: {reason}")
    constants = (
        Constant(*speller.named[t], value) for t, value in zip(unclosed, values, strict=True)
    )
    return Asymptotic(_written(scale, SIZE), terms, tuple(constants))


def most_terms(solution: Solution, symbolic: bool) -> int:
    """Return how many terms can be found in well under a minute."""
    steps = MOST_WORK / max(1, series_count(solution))
    depth = (steps / SYMBOLIC_WORK) ** (1 / 3) if symbolic else steps ** (1 / 2)
    return max(3, min(MOST_TERMS, int(depth)))


def _by_order(expansion: Expansion, parts: Parts) -> dict[Order, Weights]:
    weights: dict[Order, Weights] = defaultdict(dict)
    for constant, series in parts.items():
        for powers, coefficient in series.terms.items():
            weights[expansion.scales[constant].times(*powers)][constant] = coefficient
    return weights


def _ranked(
    expansion: Expansion, parts: Parts, weights: dict[Order, Weights], redirect: fmpq
) -> list[Order]:
    """List the orders that no unknown term dominates, largest first."""
    scales = expansion.scales
    floor = max(scales[c].times(series.floor).given(redirect)[:3] for c, series in parts.items())
    sizes = {order: order.given(redirect) for order in weights}
    known = (order for order, size in sizes.items() if size[:3] > floor)
    return sorted(known, key=sizes.__getitem__, reverse=True)


class _Scale(NamedTuple):
    """An `Order` in SymPy's numbers."""

    factorials: int = 0
    growth: Expr = sympy.S.One
    exponent: Expr = sympy.S.Zero


def _scale_of(order: Order) -> _Scale:
    exponent = expression_of(order.exponent)
    exponent = sympy.expand(sympy.apart(exponent)) if exponent.free_symbols else exponent
    return _Scale(order.factorials, expression_of(order.growth), exponent)


def _common_scale(orders: list[Order]) -> _Scale:
    """Return what all the orders share, if that leaves each a rational power of N."""
    scales = {s._replace(exponent=s.exponent.as_coeff_Add()[1]) for s in map(_scale_of, orders)}
    return scales.pop() if len(scales) == 1 else _Scale()


def _written(scale: _Scale, size: Expr) -> Expr:
    return gamma(size) ** scale.factorials * scale.growth**size * size**scale.exponent


class _Speller:
    """Writes the terms of an expansion, and names the constants that do not close."""

    def __init__(self, expansion: Expansion, writer: Writer, redirects: list[fmpq]) -> None:
        self.expansion, self.writer, self.redirects = expansion, writer, redirects
        self.named: dict[Sequence, tuple[sympy.Symbol, Expr]] = {}

    def term(self, order: Order, weights: Weights, size: Expr, over: _Scale) -> Expr:
        weight = sympy.Add(
            *(cancelled(expression_of(c, times=self.constant(t))) for t, c in weights.items())
        )
        factorials, growth, exponent = _scale_of(order)
        rest = _Scale(factorials - over.factorials, growth / over.growth, exponent - over.exponent)
        return weight * _written(rest, size) * sympy.log(size) ** order.logs

    def constant(self, term: Sequence) -> Expr:
        if isinstance(term, HarmonicSum) and term.is_closed:
            limit = sympy.EulerGamma if term.order == 1 else sympy.zeta(term.order)
            return limit - harmonic(term, sympy.Integer(term.base))
        if term not in self.named:
            unit = self._of_product(term)
            definition = (
                self._of_sum(term, unit) if term.sources else unit * expression_of(term.first)
            )
            if not (term.sources or unit.has(sympy.Product)):
                return definition
            self.named[term] = sympy.Symbol(f"C{len(self.named) + 1}"), definition
        return self.named[term][0]

    def _of_product(self, term: Sequence) -> Expr:
        """Return the leading coefficient of the homogeneous solution that is 1 at the base."""
        base = sympy.Integer(term.base)
        growth, factors = term.ratio.monic_factors
        constant = expression_of(growth) ** -base
        for factor, power in factors:
            second = expression_of(factor.coefficient(factor.degree - 1))
            if factor.degree == 1:
                constant *= gamma(sympy.expand(base + second)) ** -power
            else:
                j = FACTOR_INDEX
                each = expression_of(factor / N**factor.degree, j) * (j / (j + 1)) ** second
                limit = InertProduct(each, (j, base, sympy.oo))
                constant *= (limit / gamma(base) ** factor.degree / base**second) ** power
        return constant

    def _of_sum(self, term: Sequence, unit: Expr) -> Expr:
        """Return `unit` times the limit of (term − G) / h, as a convergent sum.

        Here h is the homogeneous solution, and G holds the terms that h does not dominate.
        """
        expansion, own = self.expansion, self.expansion.scales[term]
        driven = {other: s for other, s in expansion.parts[term].items() if other is not term}
        leading = {
            order: weights
            for order, weights in _by_order(expansion, driven).items()
            if any(order.given(r) >= own.given(r) for r in self.redirects)
        }

        def dominant(size: Expr) -> Expr:
            return sympy.Add(*(self.term(*each, size, _Scale()) for each in leading.items()))

        k = summation_index(1)
        fixed, moving = product_of(term.ratio, term.base, k + 1)
        summand = self.writer.combination(term.sources, 1, over=moving)
        summand += (expression_of(term.ratio, k) * dominant(k) - dominant(k + 1)) / moving
        start = expression_of(term.first)
        if isinstance(own.exponent, fmpq) and own.exponent > LARGEST_EXPONENT:
            # A tiny r gives a power to which no number can be raised, so k stays a symbol.
            start -= InertSum(dominant(k), (k, term.base, term.base))
        else:
            start -= dominant(sympy.Integer(term.base))
        return unit * start + unit / fixed * InertSum(summand, (k, term.base, sympy.oo))
