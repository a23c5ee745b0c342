"""Rational functions of N, n and r over the rationals, on FLINT's polynomials."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpq_poly, fmpz

VARIABLES = ("N", "n", "r")

_RING = fmpq_mpoly_ctx.get(VARIABLES, "lex")
_N, _LEAVES, _R = _RING.gens()
_ONE = _RING.constant(1)

Number = Any
"""What is free of N: an `fmpq`, or a `RationalFunction` of r where r is a symbol."""


def _on_functions(operator: Callable[..., Any]) -> Callable[..., Any]:
    """Let an operator take an integer or an `fmpq` as its second operand."""

    def widened(self: RationalFunction, other: Any) -> Any:
        if isinstance(other, RationalFunction | int | fmpq | fmpz):
            return operator(self, RationalFunction.of(other))
        return NotImplemented

    return widened


def _from_terms(top: dict[Any, fmpq], bottom: dict[Any, fmpq]) -> RationalFunction:
    return RationalFunction(_RING.from_dict(top), _RING.from_dict(bottom))


class RationalFunction:
    """A quotient in lowest terms. Degrees, shifts and coefficients all refer to N.

    >>> ((N * N - 1) / (N + 1)).shift(3)
    N + 2
    """

    def __init__(self, top: Any, bottom: Any = _ONE) -> None:
        if not bottom.is_one():
            if bottom.is_zero():
                raise ZeroDivisionError("division by zero")
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, bottom

    @classmethod
    def of(cls, value: Any) -> RationalFunction:
        """Return a number as a constant function."""
        return value if isinstance(value, cls) else cls(_RING.constant(value))

    def __reduce__(self) -> tuple[Any, ...]:
        # FLINT's polynomials do not pickle.
        return _from_terms, (self.top.to_dict(), self.bottom.to_dict())

    @_on_functions
    def __add__(self, other: RationalFunction) -> RationalFunction:
        if self.bottom == other.bottom:
            return RationalFunction(self.top + other.top, self.bottom)
        top = self.top * other.bottom + other.top * self.bottom
        return RationalFunction(top, self.bottom * other.bottom)

    @_on_functions
    def __mul__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(self.top * other.top, self.bottom * other.bottom)

    @_on_functions
    def __truediv__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(self.top * other.bottom, self.bottom * other.top)

    @_on_functions
    def __eq__(self, other: RationalFunction) -> bool:
        return self.top == other.top and self.bottom == other.bottom

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> RationalFunction:
        return RationalFunction(-self.top, self.bottom)

    def __sub__(self, other: Any) -> RationalFunction:
        return self + -other

    def __rsub__(self, other: Any) -> RationalFunction:
        return -self + other

    def __rtruediv__(self, other: Any) -> RationalFunction:
        return RationalFunction.of(other) / self

    def __pow__(self, power: int) -> RationalFunction:
        top, bottom = (self.top, self.bottom) if power >= 0 else (self.bottom, self.top)
        return RationalFunction(top ** abs(power), bottom ** abs(power))

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        return str(self.top) if self.bottom.is_one() else f"({self.top})/({self.bottom})"

    @property
    def numerator(self) -> RationalFunction:
        """The polynomial above the line."""
        return RationalFunction(self.top)

    @property
    def denominator(self) -> RationalFunction:
        """The polynomial below the line."""
        return RationalFunction(self.bottom)

    @property
    def degree(self) -> int:
        """The power of N at which a function other than zero grows."""
        return int(self.top.degrees()[0] - self.bottom.degrees()[0])

    def involves(self, variable: str) -> bool:
        """Whether the function depends on one of `VARIABLES`."""
        place = VARIABLES.index(variable)
        return self.top.degrees()[place] > 0 or self.bottom.degrees()[place] > 0

    def shift(self, step: int, leaves: int = 0) -> RationalFunction:
        """Replace N by N + step, and n by n + leaves."""
        moved = (_N + step, _LEAVES + leaves, _R)
        return RationalFunction(self.top.compose(*moved), self.bottom.compose(*moved))

    def at(self, size: int) -> Number:
        """Evaluate at N = size."""
        if self._in_one_variable:
            top, bottom = self._in_one_variable
            return top(size) / bottom(size)
        return self.given(N=size)

    def given(self, **values: Any) -> Number:
        """Put numbers for some of the variables."""
        return _number(self.top.subs(values), self.bottom.subs(values))

    def as_number(self) -> Number:
        """Return a function that is constant as an `fmpq`, and any other as it is."""
        return _number(self.top, self.bottom)

    @cached_property
    def coefficients(self) -> dict[int, Number]:
        """The coefficient of each power of N in a polynomial, whose denominator is free of N."""
        parts: dict[int, dict[tuple[int, ...], Any]] = defaultdict(dict)
        for (power, *others), coefficient in self.top.terms():
            parts[int(power)][(0, *others)] = coefficient
        return {power: _number(_RING.from_dict(part), self.bottom) for power, part in parts.items()}

    def coefficient(self, power: int) -> Number:
        """Return the coefficient of one power of N in a polynomial."""
        return self.coefficients.get(power, fmpq(0))

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[RationalFunction, int]]]:
        """A rational, and the irreducible integer polynomials with their signed powers."""
        (above, top), (below, bottom) = self.top.factor(), self.bottom.factor()
        signed = [*top, *((factor, -power) for factor, power in bottom)]
        return above / below, [(RationalFunction(factor), int(power)) for factor, power in signed]

    @cached_property
    def monic_factors(self) -> tuple[Number, list[tuple[RationalFunction, int]]]:
        """The coefficient of the leading power of N, and the monic factors that involve N."""
        leading, factors = self.factors
        monic = []
        for factor, power in factors:
            first = factor.coefficient(factor.degree)
            leading *= first**power
            if factor.degree:
                monic.append((factor / first, power))
        return leading, monic

    @property
    def polynomial_and_rest(self) -> tuple[RationalFunction, RationalFunction]:
        """The polynomial in N that the function approaches, and the part that tends to 0."""
        rest = self
        while rest and rest.degree >= 0:
            top, bottom = rest.numerator, rest.denominator
            rest -= N**rest.degree * top.coefficient(top.degree) / bottom.coefficient(bottom.degree)
        return self - rest, rest

    @property
    def past_roots(self) -> int:
        """The least N ≥ 0 from which no whole number is a zero or a pole."""
        roots = (
            -factor.coefficient(0) for factor, _ in self.monic_factors[1] if factor.degree == 1
        )
        return max([0, *(int(root) + 1 for root in roots if is_whole(root))])

    @property
    def past_poles(self) -> int:
        """The least N ≥ 0 from which no whole number is a pole."""
        return self.denominator.past_roots

    @cached_property
    def _in_one_variable(self) -> tuple[fmpq_poly, ...]:
        if any(map(self.involves, VARIABLES[1:])):
            return ()
        parts = (self.numerator, self.denominator)
        return tuple(fmpq_poly(list(map(p.coefficient, range(p.degree + 1)))) for p in parts)


def _number(top: Any, bottom: Any) -> Number:
    if top.is_constant() and bottom.is_constant():
        return top.leading_coefficient() / bottom.leading_coefficient()
    function = RationalFunction(top, bottom)
    constant = function.top.is_constant() and function.bottom.is_one()
    return function.top.leading_coefficient() if constant else function


def is_whole(value: Number) -> bool:
    """Whether a number is an integer, whatever r is."""
    return isinstance(value, fmpq) and value.q == 1


def plain(value: Number) -> Number:
    """Return a number as an `fmpq` if r has cancelled from it."""
    return value.as_number() if isinstance(value, RationalFunction) else value


N, LEAVES, REDIRECT = map(RationalFunction, _RING.gens())
ZERO, ONE = RationalFunction.of(0), RationalFunction.of(1)
