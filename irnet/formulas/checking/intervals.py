"""Irrational numbers as symbols, and intervals that are certain to hold them.

SymPy would decide a sign or a floor from a rounded value. So it is given π, e, logarithms and
gamma functions only as symbols, which it can cancel and nothing more. Every other decision is made
here, in FLINT's ball arithmetic, or is not made.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from math import prod
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Expr
from sympy.core.function import AppliedUndef

from irnet.formulas.algebra.expressions import R
from irnet.formulas.algebra.precision import working_precision
from irnet.formulas.checking.trees import Node

PRECISIONS = (128, 1024, 8192)
HIGHEST_ORDER = 100

ROOT_PI, E = sympy.symbols("root_pi e", positive=True)

# What is not zero at this r is not zero for every r.
_SOME_REDIRECT = fmpq(17, 43)


class UndecidedError(Exception):
    """Intervals cannot settle a question. The message says which."""


def _harmonic(count: arb, order: arb) -> arb:
    if order == 1:
        return (count + 1).digamma() + arb.const_euler()
    # The time of Hurwitz's zeta function grows with its order.
    return order.zeta() - order.zeta(count + 1) if abs(order) < HIGHEST_ORDER else arb.nan()


_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "+": lambda *terms: sum(terms, arb(0)),
    "*": lambda *factors: prod(factors, start=arb(1)),
    "-": lambda x: -x,
    "1/": lambda x: 1 / x,
    "^": lambda x, y: x**y,
    "pi": arb.pi,
    "sqrt": arb.sqrt,
    "exp": arb.exp,
    "log": arb.log,
    "gamma": arb.gamma,
    "factorial": lambda x: (x + 1).gamma(),
    "factorial2": lambda x: (
        2 ** (x / 2) * (x / 2 + 1).gamma() * (arb.pi() / 2) ** ((x.cos_pi() - 1) / 4)
    ),
    "binomial": lambda x, y: (x + 1).gamma() * (y + 1).rgamma() * (x - y + 1).rgamma(),
    "rf": lambda x, y: (x + y).gamma() * x.rgamma(),
    "harmonic": _harmonic,
    "floor": arb.floor,
    "ceiling": arb.ceil,
    "abs": abs,
}
_IN_SYMPY = {"gamma": sympy.gamma, "log": sympy.log, "^": sympy.Pow}


def irrational(operation: str, *operands: Expr) -> Expr:
    """Return the symbol for the value of a function, once that is known to be finite."""
    value = sympy.Function(operation, real=True)(*operands)
    if not any(ball.is_finite() for ball in enclosures(value)):
        raise UndecidedError(f"whether a value of {operation} is finite")
    return value


def enclosures(value: Expr) -> Iterator[arb]:
    """Yield ever smaller intervals that hold a value, at one r if it depends on r."""
    return (_enclosure(value, bits) for bits in PRECISIONS)


def sign(value: Expr) -> int:
    """Return the sign of a value.

    >>> sign(ROOT_PI**2 - sympy.Rational(355, 113))
    -1
    """
    if value.is_Rational:
        return (value.p > 0) - (value.p < 0)
    for ball in enclosures(value):
        if ball > 0 or ball < 0:
            return 1 if ball > 0 else -1
    raise UndecidedError("whether a number is 0")


def floor(value: Expr) -> Expr:
    """Return the floor of a value."""
    if value.is_Rational:
        return sympy.Integer(value.p // value.q)
    for ball in enclosures(value):
        with working_precision(PRECISIONS[-1]):
            whole = ball.floor().unique_fmpz() if abs(ball) < 2 ** PRECISIONS[-1] else None
        if whole is not None:
            return sympy.Integer(int(whole))
    raise UndecidedError("on which side of a whole number a value lies")


def spelled(value: Expr) -> Expr:
    """Write a value with SymPy's own functions, only to be shown."""
    named = value.xreplace({ROOT_PI: sympy.sqrt(sympy.pi), E: sympy.E})
    return named.replace(
        lambda part: isinstance(part, AppliedUndef),
        lambda part: _IN_SYMPY[part.name](*part.args, evaluate=False),
    )


def ball_of(node: Node, names: dict[str, Any]) -> arb:
    """Enclose a formula without sums or products, at FLINT's working precision."""
    if node.operation == "name":
        return arb(names[str(node.value)])
    if node.operation == "number":
        return arb(fmpq(str(node.value)))
    return _FUNCTIONS[node.operation](*(ball_of(operand, names) for operand in node.operands))


@lru_cache(maxsize=10_000)
def _enclosure(value: Expr, bits: int) -> arb:
    with working_precision(bits):
        if value.is_Rational:
            return arb(fmpq(value.p, value.q))
        if value.is_Symbol:
            return {ROOT_PI: arb.const_sqrt_pi(), E: arb.const_e(), R: arb(_SOME_REDIRECT)}[value]
        names = {sympy.Add: "+", sympy.Mul: "*", sympy.Pow: "^"}
        function = _FUNCTIONS[names.get(value.func) or value.name]
        return function(*(_enclosure(part, bits) for part in value.args))
