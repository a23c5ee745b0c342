"""Evaluates a parsed formula exactly, at one N.

A value is a SymPy expression in rationals, their roots, r, and the symbols of `intervals`. Each
gamma function is reduced to one with an argument between 0 and 1, so that a quotient such as
Γ(N − 13/3) / Γ(2/3) comes out rational.
"""

from collections.abc import Callable
from math import prod
from typing import Any

import sympy
from flint import fmpq
from sympy import Expr

from irnet.formulas.algebra.expressions import R
from irnet.formulas.algebra.rational import ONE, REDIRECT, ZERO, RationalFunction
from irnet.formulas.checking.intervals import ROOT_PI, E, UndecidedError, floor, irrational, sign
from irnet.formulas.checking.trees import LOOPS, Node

MOST_BITS = 400_000
LARGEST_FACTORIAL = 20_000
LONGEST_SYMBOLIC_PRODUCT = 300
MOST_STEPS = 100_000
SMALL_PRIMES = list(map(sympy.Integer, sympy.primerange(50)))

# Arithmetic on numbers of this length counts as one more step.
BITS_IN_A_STEP = 3000

_ARITHMETIC = ("+", "*", "-", "1/")
_NOT_FINITE = (sympy.zoo, sympy.nan, sympy.oo, -sympy.oo)


class UndefinedError(Exception):
    """The formula has no real value at this size."""


class NeedsNumberError(Exception):
    """The formula can be evaluated only at a number for r."""


class ExhaustedError(Exception):
    """The formula costs more than a stated limit. The message says which."""


class Evaluator:
    """Exact values. Each part of a formula is remembered, which makes nested sums cheap."""

    def __init__(self) -> None:
        self._known: dict[tuple[Any, ...], Expr] = {}
        self._runs: dict[tuple[Any, ...], tuple[Expr, Expr]] = {}
        self._steps = 0

    def at(self, node: Node, size: int, redirect: Expr = R) -> Expr:
        """Evaluate at N = size, with r a symbol unless a number is given."""
        value = self._value(node, {"N": sympy.Integer(size), "r": redirect})
        if value.has(*_NOT_FINITE):
            raise UndefinedError
        return value

    def _value(self, node: Node, names: dict[str, Expr]) -> Expr:
        key = (node, *map(names.__getitem__, node.names))
        if key not in self._known:
            self._known[key] = value = self._compute(node, names)
            terms = len(sympy.Add.make_args(value))
            self._spend(terms + (_bits(value) // BITS_IN_A_STEP) ** 2 // 8)
        return self._known[key]

    def _compute(self, node: Node, names: dict[str, Expr]) -> Expr:
        if node.operation == "name":
            return names[str(node.value)]
        if node.operation == "number":
            return sympy.Rational(node.value)
        if node.operation in LOOPS:
            return self._loop(node, names)
        operands = [self._value(operand, names) for operand in node.operands]
        if node.operation == "harmonic":
            if _whole(operands[0]) < 0:
                raise UndefinedError
            return self._loop(node.as_sum, names)
        # A pole may pass through arithmetic, since 1/Γ(0) is 0, but not into a function.
        arguments = operands[node.operation == "^" :] if node.operation not in _ARITHMETIC else []
        if any(each.has(*_NOT_FINITE) for each in arguments):
            raise UndefinedError
        _require_short(sum(map(_bits, operands)))
        return _EXACT[node.operation](*operands)

    def _loop(self, node: Node, names: dict[str, Expr]) -> Expr:
        low, high = (self._value(limit, names) for limit in node.operands[1:])
        low, high = _whole(low), _whole(high)
        combine = _EXACT["+" if node.operation == "sum" else "*"]
        if high < low:
            return combine()
        common, body = node.separated
        # A loop resumes where the same body left off, as it does when N grows by one.
        run = (node, low, *(names[name] for name in body.names if name != node.value))
        reached, total = self._runs.get(run, (low - 1, combine()))
        if reached > high:
            reached, total = low - 1, combine()
        if high - reached > MOST_STEPS:
            self._spend(high - reached)
        for index in range(reached + 1, high + 1):
            total = combine(
                total, self._value(body, {**names, str(node.value): sympy.Integer(index)})
            )
            _require_short(_bits(total))
            self._spend(len(sympy.Add.make_args(total)) + _bits(total) // BITS_IN_A_STEP)
        self._runs[run] = high, total
        return _product(self._value(common, names), total)

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise ExhaustedError(f"more than {MOST_STEPS:,} steps")


def _bits(value: Expr) -> int:
    """Bound the length of a number once it is multiplied out."""
    if value.is_Rational:
        return value.p.bit_length() + value.q.bit_length()
    if value.is_Pow and value.base.is_Symbol and value.base != R:
        return _bits(value.exp)
    if value.is_Pow and value.exp.is_Rational:
        return _bits(value.base) * (1 + abs(int(value.exp)))
    return 200 + sum(map(_bits, value.args))


def _largest_number(value: Expr) -> Any:
    return max(map(abs, value.atoms(sympy.Rational)), default=0)


def _require_short(bits: Any) -> None:
    if bits > MOST_BITS:
        raise ExhaustedError(f"a number of more than {MOST_BITS:,} bits")


def _whole(value: Expr) -> Expr:
    """Return a whole number. Of any other value, be certain before calling it undefined."""
    if not value.is_Integer:
        if not value.has(*_NOT_FINITE):
            floor(_free_of_r(value))
        raise UndefinedError
    return value


def _product(*factors: Expr) -> Expr:
    """Multiply out a single bracket, so that gamma functions inside and outside it cancel."""
    product = sympy.Mul(*factors)
    brackets = [each for each in sympy.Mul.make_args(product) if each.is_Add and not each.has(R)]
    if len(brackets) != 1:
        return product
    rest = product / brackets[0]
    return sympy.Add(*(rest * part for part in brackets[0].args))


def _inverse(value: Expr) -> Expr:
    """Divide only by what is known not to vanish, or is known to."""
    if not (value.is_Rational or value.has(*_NOT_FINITE)):
        try:
            sign(value)
        except UndecidedError:
            if (rational := as_rational(value)) is None:
                raise
            return 1 / value if rational else sympy.zoo
    return 1 / value


def _is_monomial(value: Expr) -> bool:
    """Whether this is a product of powers of positive rationals, π and e."""
    powers = (factor.as_base_exp() for factor in sympy.Mul.make_args(value))
    return all(base in (ROOT_PI, E) or (base.is_Rational and base > 0) for base, _ in powers)


def _power(base: Expr, exponent: Expr) -> Expr:
    whole = exponent.as_coeff_Add()[0] // 1
    _require_short((0 if base in (1, -1, E) else _bits(base) * abs(whole)) + 50 * _bits(exponent))
    if exponent.is_Integer:
        return base**exponent if exponent >= 0 else _inverse(base) ** -exponent
    if base.has(*_NOT_FINITE) or (side := sign(_free_of_r(base))) < 0:
        raise UndefinedError
    if not side:
        return base if sign(_free_of_r(exponent)) > 0 else sympy.zoo
    if not (exponent.is_Rational and _is_monomial(base)):
        return base**whole * irrational("^", base, exponent - whole)
    # SymPy looks for perfect powers in the base, which is slow if that is long.
    if (numbers := base.xreplace(dict.fromkeys((E, ROOT_PI), sympy.S.One))) != 1:
        _require_short(100 * _bits(numbers) * max(1, exponent.q // 100))
    return base**whole * base ** (exponent - whole)


def _rising(start: Expr, count: int) -> Expr:
    """Return Γ(start + count) / Γ(start)."""
    if abs(count) > (LARGEST_FACTORIAL if start.is_Rational else LONGEST_SYMBOLIC_PRODUCT):
        raise ExhaustedError(
            f"a product of {abs(count):,} factors" if count < 10**9 else "a huge factorial"
        )
    if count < 0:
        return _inverse(_rising(start + count, -count))
    _require_short(count * _bits(start))
    if start.is_Rational:
        top = prod(range(start.p, start.p + count * start.q, start.q))
        return sympy.Rational(top, start.q**count)
    return sympy.Mul(*(start + step for step in range(count)))


def _gamma(argument: Expr) -> Expr:
    argument = sympy.expand(argument) if argument.has(R) else argument
    if _largest_number(argument) > MOST_STEPS:
        raise ExhaustedError("a huge factorial")
    whole = int(sympy.ceiling(argument.as_coeff_Add()[0])) - 1
    reduced = argument - whole
    known = {sympy.S.One: sympy.S.One, sympy.S.Half: ROOT_PI}
    return (known.get(reduced) or irrational("gamma", reduced)) * _rising(reduced, whole)


def _double_factorial(argument: Expr) -> Expr:
    start = sympy.Rational(2 - _whole(argument) % 2, 2)
    count = int(argument + 1) // 2
    return _rising(start, count) * sympy.Integer(2) ** count


def _rising_factorial(start: Expr, count: Expr) -> Expr:
    return _rising(start, int(count)) if count.is_Integer else _gamma(start + count) / _gamma(start)


def _binomial(top: Expr, count: Expr) -> Expr:
    if count.is_Integer and count < 0:
        return sympy.S.Zero
    return _rising_factorial(top - count + 1, count) / _gamma(count + 1)


def _logarithm(argument: Expr) -> Expr:
    """Split off the small primes, so that log(8) / log(2) is 3."""
    if sign(_free_of_r(argument)) <= 0:
        raise UndefinedError
    if not _is_monomial(argument):
        return irrational("log", argument)
    _require_short(10 * _bits(argument))
    terms = []
    for base, power in (factor.as_base_exp() for factor in sympy.Mul.make_args(argument)):
        for prime in SMALL_PRIMES if base.is_Rational else ():
            if times := sympy.multiplicity(prime, base):
                terms.append(power * times * irrational("log", prime))
                base /= prime**times
        if base != 1:
            terms.append(power * (1 if base == E else irrational("log", base)))
    return sympy.Add(*terms)


def _free_of_r(value: Expr) -> Expr:
    """Guard a function whose form depends on where r lies."""
    if value.has(R):
        raise NeedsNumberError
    return value


def as_rational(value: Expr) -> RationalFunction | None:
    """Convert a value that is rational, or a rational function of r."""
    if value.is_Rational:
        return RationalFunction.of(fmpq(value.p, value.q))
    if value == R:
        return REDIRECT
    if value.is_Pow and value.exp.is_Integer:
        base = as_rational(value.base)
        return None if base is None else base ** int(value.exp)
    parts: list[Any] = (
        list(map(as_rational, value.args)) if value.is_Add or value.is_Mul else [None]
    )
    if any(part is None for part in parts):
        return None
    return sum(parts, ZERO) if value.is_Add else prod(parts, start=ONE)


_EXACT: dict[str, Callable[..., Expr]] = {
    "+": sympy.Add,
    "*": _product,
    "-": lambda x: -x,
    "1/": _inverse,
    "^": _power,
    "pi": lambda: ROOT_PI**2,
    "sqrt": lambda x: _power(x, sympy.S.Half),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "factorial2": _double_factorial,
    "binomial": _binomial,
    "rf": _rising_factorial,
    "exp": lambda x: _power(E, x),
    "log": _logarithm,
    "floor": lambda x: floor(_free_of_r(x)),
    "ceiling": lambda x: -floor(-_free_of_r(x)),
    "abs": lambda x: x * sign(_free_of_r(x)),
}
