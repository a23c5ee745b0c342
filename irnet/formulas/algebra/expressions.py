"""Writes solutions as SymPy expressions in the plain symbols N and r."""

from collections import defaultdict
from functools import cache
from typing import Any

import sympy
from flint import fmpq
from sympy import Expr

from irnet.formulas.algebra.rational import VARIABLES, Number, RationalFunction
from irnet.formulas.algebra.sequences import (
    Combination,
    HarmonicSum,
    Sequence,
    defined_from,
    value_of,
    with_sources,
)

SIZE, LEAF_COUNT, R = sympy.symbols(VARIABLES)
FACTOR_INDEX = sympy.Symbol("j")

# Past this argument, Γ and harmonic numbers are shorter as they are than as fractions.
LARGEST_EXPANDED = 32
LONGEST_CANCELLED = 4


class InertSum(sympy.Sum):
    """A sum that SymPy will not spend minutes evaluating, merely to order the terms around it."""

    is_number = False


class InertProduct(sympy.Product):
    """The product that goes with `InertSum`."""

    is_number = False

    def _sympystr(self, printer: Any) -> str:
        return printer.doprint(sympy.Product(*self.args))


def expression_of(value: Number, size: Expr = SIZE, *, times: Expr = sympy.S.One) -> Expr:
    """Write a number, or a rational function in factored form, with `size` in the place of N.

    Another factor is best given as `times`, since SymPy would multiply out 2 (N - 1) by itself.

    >>> from irnet.formulas.algebra.rational import N
    >>> expression_of(6 / (N * N - 3 * N + 2))
    6/((N - 2)*(N - 1))
    """
    if not isinstance(value, RationalFunction):
        return sympy.Rational(int(value.numerator), int(value.denominator)) * times
    constant, factors = value.factors
    powers = []
    for factor, power in factors:
        # Write 1 - r, and not -(r - 1): the sign is that at large N and r = 1/2.
        leading = RationalFunction.of(factor.coefficient(factor.degree)).given(n=1, r=fmpq(1, 2))
        sign = -1 if leading < 0 else 1
        constant *= sign ** abs(power)
        powers.append(_polynomial(factor * sign, size) ** power)
    return sympy.Mul(expression_of(constant), *powers, times)


def _polynomial(polynomial: RationalFunction, size: Expr) -> Expr:
    symbols = (size, LEAF_COUNT, R)
    return sympy.Add(
        *(
            sympy.Mul(
                expression_of(c), *(x ** int(p) for x, p in zip(symbols, powers, strict=True) if p)
            )
            for powers, c in polynomial.top.terms()
        )
    )


def gamma(argument: Expr) -> Expr:
    """Return Γ, at a small rational in terms of Γ between 0 and 1, so that constants cancel."""
    if not argument.is_Rational:
        return sympy.gamma(argument)
    if abs(argument) > LARGEST_EXPANDED:
        return sympy.gamma(argument, evaluate=False)
    whole = sympy.ceiling(argument) - 1
    return sympy.gamma(argument - whole) * sympy.rf(argument - whole, whole)


def harmonic(term: HarmonicSum, size: Expr) -> Expr:
    """Return the harmonic number that a sum reaches at one size, left as it is if that is large."""
    count = size - 1 - term.root
    large = count.is_Integer and count > LARGEST_EXPANDED
    return sympy.harmonic(count, *[term.order] * (term.order > 1), evaluate=not large)


def product_of(ratio: RationalFunction, low: Any, high: Any) -> tuple[Expr, Expr]:
    """Write the product of ratio(j) for low ≤ j < high, as a factor free of `high` and the rest.

    Linear factors give gamma functions. Any other stays in a product, and so does one with r,
    whose gamma function would be undefined at r = 0.
    """
    fixed, moving, rest = [], [], ratio
    for factor, power in ratio.monic_factors[1]:
        if factor.degree == 1 and not factor.involves("r"):
            offset = expression_of(factor.coefficient(0))
            fixed.append(gamma(low + offset) ** -power)
            moving.append(gamma(high + offset) ** power)
            rest /= factor**power
    if rest.involves("N"):
        moving.append(
            sympy.Product(expression_of(rest, FACTOR_INDEX), (FACTOR_INDEX, low, high - 1))
        )
    else:
        moving.append(expression_of(rest) ** (high - low))
    return sympy.Mul(*fixed), sympy.Mul(*moving)


class Writer:
    """Writes the combinations of one solution.

    Sums nest, and a sum may recur in many places. Past `most_sums` in all, each is written once,
    as a function U1, U2, ..., and listed by `definitions`.
    """

    def __init__(self, combination: Combination, most_sums: int) -> None:
        sums = [t for t in with_sources(combination) if not t.is_closed]
        count = cache(lambda term: (term in sums) + sum(map(count, term.sources)))
        named = sums if sum(map(count, combination)) > most_sums else []
        self._names = {term: sympy.Function(f"U{i}") for i, term in enumerate(named, 1)}
        self._written = cache(self._write)

    def combination(self, combination: Combination, depth: int = 0, over: Any = 1) -> Expr:
        """Write a combination in N, or in the index of the sum `depth` levels down."""
        size = summation_index(depth)
        products = (
            expression_of(part, size, times=self._term(term, depth))
            for term, c in combination.items()
            for part in (c.polynomial_and_rest if term.is_constant and over == 1 else [c])
        )
        inverses = [1 / factor for factor in sympy.Mul.make_args(sympy.S(over))]
        return sympy.Add(*(cancelled(sympy.Mul(product, *inverses)) for product in products))

    def definitions(self) -> list[sympy.Eq]:
        """Define each named sum."""
        return [equation(name(SIZE), self._written(term, 0)) for term, name in self._names.items()]

    def _term(self, term: Sequence, depth: int) -> Expr:
        name = self._names.get(term)
        return name(summation_index(depth)) if name else self._written(term, depth)

    def _write(self, term: Sequence, depth: int) -> Expr:
        size, index = summation_index(depth), summation_index(depth + 1)
        fixed, moving = product_of(term.ratio, term.base, size)
        start, low = expression_of(term.first) * fixed, term.base
        if not term.sources:
            return start * moving
        if isinstance(term, HarmonicSum) and term.is_closed:
            return harmonic(term, size) - harmonic(term, sympy.Integer(low))
        if defined_from(term.sources) < low and term.first == value_of(term.sources, low - 1):
            start, low = sympy.S.Zero, low - 1
        over = product_of(term.ratio, term.base, index + 1)[1]
        summand = self.combination(term.sources, depth + 1, over)
        return cancelled(moving) * (start + sympy.Sum(summand, (index, low, size - 1)))


def cancelled(product: Expr) -> Expr:
    """Cancel within a product: Γ(x + 1) / Γ(x) is x, and x Γ(x) is Γ(x + 1)."""
    gammas: dict[Expr, list[tuple[Expr, Expr]]] = defaultdict(list)
    for factor in sympy.Mul.make_args(product):
        base, power = factor.as_base_exp()
        if isinstance(base, sympy.gamma) and base.free_symbols:
            offset, rest = base.args[0].as_coeff_Add()
            gammas[rest + offset % 1].append((base.args[0], power))
    for alike in gammas.values():
        lowest = min((x for x, _ in alike), key=lambda x: x.as_coeff_Add()[0])
        for x, power in alike:
            if 0 < x - lowest <= LONGEST_CANCELLED:
                rising = [lowest + step for step in range(x - lowest)]
                product *= sympy.Mul(*rising, sympy.gamma(lowest), 1 / sympy.gamma(x)) ** power
    while (step := _absorption(product)) is not None:
        product *= step
    return _with_merged_powers(product)


def _with_merged_powers(product: Expr) -> Expr:
    """Write 8 · 2^(1 - N) as 2^(4 - N)."""
    number, rest = product.as_coeff_Mul(rational=True)
    exponents: dict[Expr, Expr] = defaultdict(int)
    others = []
    for factor in sympy.Mul.make_args(rest):
        if factor.is_Pow and factor.base.is_Rational and factor.exp.free_symbols:
            exponents[factor.base] += factor.exp
        else:
            others.append(factor)
    for base in exponents:
        for step in (1, -1):
            while abs((smaller := number / base**step).p) * smaller.q < abs(number.p) * number.q:
                number, exponents[base] = smaller, exponents[base] + step
    return sympy.Mul(number, *others, *(base**power for base, power in exponents.items()))


def _absorption(product: Expr) -> Expr | None:
    """Find a linear factor that a gamma function takes in, and return the 1 that moves it there."""
    powers = dict(factor.as_base_exp() for factor in sympy.Mul.make_args(product))
    for base, power in powers.items():
        if isinstance(base, sympy.gamma) and base.free_symbols:
            for x, step in ((base.args[0], 1), (base.args[0] - 1, -1)):
                content, primitive = x.as_content_primitive()
                if (
                    powers.get(primitive, sympy.S.Zero).is_Integer
                    and powers.get(primitive, 0) * power * step > 0
                ):
                    moved = (
                        sympy.gamma(base.args[0] + step) / base * primitive**-step / content**step
                    )
                    return moved ** sympy.sign(power)
    return None


def summation_index(depth: int) -> sympy.Symbol:
    """Return N, and then the indices k, k2, k3, ... of the sums nested in one another."""
    return sympy.Symbol(f"k{depth}" if depth > 1 else "Nk"[depth])


def equation(left: Expr, right: Expr) -> sympy.Eq:
    """State an equation without asking SymPy to decide it."""
    return sympy.Eq(left, right, evaluate=False)
