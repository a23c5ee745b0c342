"""Values as users receive them."""

from decimal import Decimal
from fractions import Fraction
from numbers import Rational
from typing import Any, NamedTuple

import mpmath
import sympy
from mpmath import mpf
from mpmath.libmp import dps_to_prec

from irnet.errors import InputError, TooLargeError
from irnet.formulas.algebra.decimals import real
from irnet.formulas.algebra.expressions import R, expression_of
from irnet.formulas.algebra.precision import working_precision
from irnet.formulas.algebra.printing import formula_of, text_of
from irnet.formulas.algebra.rational import Number, RationalFunction, plain
from irnet.model import Model
from irnet.support.numbers import whole_number

MOST_DIGITS = 1000
DEFAULT_DIGITS = 15

type Exact = Fraction | sympy.Expr
"""A rational, or a polynomial in r where r is a symbol."""


@Rational.register
class _Reduced(NamedTuple):
    """A `Fraction` trusts a rational to be in lowest terms, and skips its quadratic gcd."""

    numerator: int
    denominator: int


class Rounded(mpf):
    """An mpmath number that prints with the digits that were asked for."""

    digits: int

    def __new__(cls, value: mpf, digits: int) -> Rounded:
        rounded = super().__new__(cls, value, dps=digits + 5)
        rounded.digits = digits
        return rounded

    def __reduce__(self) -> tuple[Any, ...]:
        return Rounded, (mpmath.mp.make_mpf(self._mpf_), self.digits)

    def __str__(self) -> str:
        return mpmath.nstr(
            self, self.digits, strip_zeros=False, min_fixed=-5, max_fixed=self.digits + 1
        )

    __repr__ = __str__

    def __format__(self, spec: str) -> str:
        return format(Decimal(str(self)), spec) if spec else str(self)


def exact_value(value: Number) -> Exact:
    """Convert one of the engine's numbers."""
    if isinstance(value := plain(value), RationalFunction):
        # Factoring a long polynomial in r would cost more than finding it.
        if value.bottom.is_one() and value.top.total_degree() > 12:
            return sympy.Add(*(expression_of(c) * R ** int(p[-1]) for p, c in value.top.terms()))
        return expression_of(value)
    return Fraction(_Reduced(int(value.p), int(value.q)))  # type: ignore[call-overload]


def decimal_value(value: Number, digits: int) -> Rounded:
    """Round an exact number."""
    with working_precision(dps_to_prec(digits + 5)):
        return Rounded(real(value), digits)


def read_digits(digits: object, model: Model) -> int:
    """Read how many digits are wanted."""
    count = whole_number(digits, "the number of digits", least=1)
    if count > MOST_DIGITS:
        raise TooLargeError(f"the number of digits must be at most {MOST_DIGITS}, not {count}")
    if model.symbolic:
        raise InputError("a decimal needs a number for r, not the symbol")
    return count


def for_people(value: Any) -> Any:
    """Return a value as a fact or a cell of a report."""
    if isinstance(value, sympy.Basic):
        return formula_of(value)
    return str(value) if isinstance(value, Rounded) else value


def for_programs(value: Any) -> Any:
    """Return a value as JSON holds it."""
    return text_of(value) if isinstance(value, sympy.Basic) else for_people(value)
