"""A number of nodes that is a symbol, as a growth rule sees it.

A rule may add, multiply and compare such counts. A comparison is decided for large counts, and a
`Threshold` keeps the size from which all the answers so far are right.
"""

import operator
from collections.abc import Callable
from numbers import Rational
from typing import Any, NoReturn

from flint import fmpq

from irnet.formulas.algebra.rational import ZERO, RationalFunction
from irnet.model.moves import MoveError

LATEST_THRESHOLD = 100


class Threshold:
    """Every comparison so far holds where N and n exceed their least values by `excess` or more."""

    def __init__(self, least_size: int, least_leaves: int) -> None:
        self._least, self.excess = (least_size, least_leaves), 0

    def sign(self, function: RationalFunction, *, strict: bool = True) -> int:
        """Return the sign at large counts. Unless it is `strict`, a positive one may also be 0."""
        if not function:
            return 0
        below = self._sign_of(function.denominator, 0)
        return below * self._sign_of(function.numerator, 0 if strict else below)

    def _sign_of(self, polynomial: RationalFunction, may_vanish: int) -> int:
        """A polynomial whose coefficients share a sign has that sign at positive arguments."""
        while self.excess <= LATEST_THRESHOLD:
            moved = polynomial.shift(*(least + self.excess for least in self._least)).top
            sign, *others = {1 if c > 0 else -1 for c in moved.coeffs()}
            if not others and (sign == may_vanish or moved[0, 0, 0]):
                return sign
            self.excess += 1
        raise MoveError(
            f"a formula needs each of its tests to have one answer from {LATEST_THRESHOLD} nodes on"
        )


def _arithmetic(operation: Callable[[Any, Any], Any]) -> tuple[Callable[..., Any], ...]:
    """Return an operator and its reflection. A count and a probability give a probability."""

    def apply(count: Count, other: Any, order: int) -> Any:
        if isinstance(other, RationalFunction | fmpq):
            return operation(*(count.function, other)[::order])
        return Count(operation(*(count.function, function_of(other))[::order]), count.threshold)

    return lambda a, b: apply(a, b, 1), lambda a, b: apply(a, b, -1)


def function_of(count: Any) -> RationalFunction:
    """Return a count, be it a symbol or a number, as a rational function."""
    if isinstance(count, Count):
        return count.function
    if not isinstance(count, Rational):
        raise MoveError(f"a formula needs exact arithmetic on counts, and it uses {count!r}")
    return ZERO + fmpq(int(count.numerator), int(count.denominator))


class Count:
    """A degree or a size that grows with N.

    >>> from irnet.formulas.algebra.rational import N
    >>> threshold = Threshold(2, 0)
    >>> Count(N, threshold) - 3 > 4, 2 + threshold.excess
    (True, 8)
    """

    def __init__(self, function: RationalFunction, threshold: Threshold) -> None:
        self.function, self.threshold = function, threshold

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)

    def __neg__(self) -> Count:
        return Count(-self.function, self.threshold)

    def __abs__(self) -> Count:
        return self if self >= 0 else -self

    def __pow__(self, power: int) -> Count:
        if not isinstance(power, int):
            self._refuse()
        return Count(self.function**power, self.threshold)

    def __bool__(self) -> bool:
        return bool(self.threshold.sign(self.function))

    def __eq__(self, other: object) -> bool:
        return not self.threshold.sign(self.function - function_of(other))

    def __ge__(self, other: Any) -> bool:
        return self.threshold.sign(self.function - function_of(other), strict=False) >= 0

    def __le__(self, other: Any) -> bool:
        return self.threshold.sign(function_of(other) - self.function, strict=False) >= 0

    def __lt__(self, other: Any) -> bool:
        return not self >= other

    def __gt__(self, other: Any) -> bool:
        return not self <= other

    def _refuse(self, *_: object) -> NoReturn:
        raise MoveError(
            "a formula needs a count that grows with N to be only added, multiplied and compared"
        )

    __hash__ = __index__ = __float__ = __round__ = __rpow__ = __and__ = __rshift__ = _refuse
    __floordiv__ = __rfloordiv__ = __mod__ = __rmod__ = _refuse

    def __repr__(self) -> str:
        return repr(self.function)
