"""Weights that keep r a symbol.

They are polynomials, unless a rule draws again: conditioning divides by a polynomial. FLINT's own
polynomials can neither do that nor be pickled.
"""

from typing import Any

from flint import fmpq, fmpq_poly

_ONE = fmpq_poly(1)


class RationalFunction:
    """A ratio of polynomials in r, in lowest terms and with a monic denominator.

    >>> r = RationalFunction(fmpq_poly([0, 1]))
    >>> (1 - r * r) / (2 + 2 * r) == (1 - r) / 2
    True
    """

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: fmpq_poly, denominator: fmpq_poly = _ONE) -> None:
        if not denominator.is_one():
            common = numerator.gcd(denominator) * denominator.leading_coefficient()
            numerator, denominator = numerator // common, denominator // common
        self.numerator, self.denominator = numerator, denominator

    def as_written(self) -> tuple[fmpq_poly, fmpq_poly]:
        """Return the two polynomials; a true ratio gets whole coefficients."""
        above, below = self.numerator, self.denominator
        if below.is_one():
            return above, below
        scale = above.denom().lcm(below.denom()) * (1 if below(fmpq(1, 2)) > 0 else -1)
        return above * scale, below * scale

    def __add__(self, other: Any) -> RationalFunction:
        if not isinstance(other, RationalFunction):
            return RationalFunction(self.numerator + self.denominator * other, self.denominator)
        if self.denominator == other.denominator:
            return RationalFunction(self.numerator + other.numerator, self.denominator)
        crossed = self.numerator * other.denominator + other.numerator * self.denominator
        return RationalFunction(crossed, self.denominator * other.denominator)

    def __mul__(self, other: Any) -> RationalFunction:
        if not isinstance(other, RationalFunction):
            return RationalFunction(self.numerator * other, self.denominator)
        return RationalFunction(
            self.numerator * other.numerator, self.denominator * other.denominator
        )

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Any) -> RationalFunction:
        return self + other * -1

    def __rsub__(self, other: Any) -> RationalFunction:
        return self * -1 + other

    def __truediv__(self, other: Any) -> RationalFunction:
        return self * (fmpq(1) / other)

    def __rtruediv__(self, other: Any) -> RationalFunction:
        return RationalFunction(self.denominator * other, self.numerator)

    def __pow__(self, power: int) -> RationalFunction:
        return RationalFunction(self.numerator**power, self.denominator**power)

    def __call__(self, r: fmpq) -> fmpq:
        return self.numerator(r) / self.denominator(r)

    def __bool__(self) -> bool:
        return bool(self.numerator)

    def __eq__(self, other: Any) -> bool:
        return not self - other

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_coefficients, (self.numerator.coeffs(), self.denominator.coeffs())


def _from_coefficients(numerator: list[fmpq], denominator: list[fmpq]) -> RationalFunction:
    return RationalFunction(fmpq_poly(numerator), fmpq_poly(denominator))
