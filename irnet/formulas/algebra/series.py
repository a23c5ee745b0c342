"""Formal series at large N, in descending powers of N and in powers of log N.

Coefficients are exact, or else FLINT's real numbers where only digits are wanted.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import comb

from flint import fmpq

from irnet.formulas.algebra.rational import Number, RationalFunction, plain

Powers = tuple[int, int]
"""The powers of N and of log N."""


@dataclass(frozen=True)
class Series:
    """A sum of c N^e log(N)^l, in which the terms with e ≤ `floor` are unknown."""

    terms: dict[Powers, Number]
    floor: int

    @classmethod
    def of(cls, terms: dict[Powers, Number], floor: int) -> Series:
        """Keep the terms that are known and not zero."""
        return cls({powers: c for powers, c in terms.items() if c and powers[0] > floor}, floor)

    @property
    def top(self) -> int:
        """The highest power of N."""
        return max((power for power, _ in self.terms), default=self.floor)

    def __add__(self, other: Series) -> Series:
        terms = dict(self.terms)
        for powers, coefficient in other.terms.items():
            terms[powers] = terms.get(powers, 0) + coefficient
        return Series.of(terms, max(self.floor, other.floor))

    def __mul__(self, function: RationalFunction) -> Series:
        terms: dict[Powers, Number] = {}
        powers = range(self.top, self.floor, -1)
        for logs in {logs for _, logs in self.terms}:
            product = _times([self.terms.get((e, logs), 0) for e in powers], function)
            terms |= {(e + function.degree, logs): c for e, c in zip(powers, product, strict=True)}
        return Series.of(terms, self.floor + function.degree)


def descending(function: RationalFunction, length: int, one: Number = fmpq(1)) -> list[Number]:  # noqa: B008
    """Expand a rational function at large N, from its leading power down.

    >>> from irnet.formulas.algebra.rational import N
    >>> descending(2 * N / (N - 3), 3)
    [2, 6, 18]
    """
    return _times([one] + [0] * (length - 1), function)


def _times(series: list[Number], function: RationalFunction) -> list[Number]:
    """Multiply a series in 1/N by a numerator, and divide it by a denominator in long division."""
    top, bottom = (
        [part.coefficient(power) for power in range(part.degree, -1, -1)]
        for part in (function.numerator, function.denominator)
    )
    quotient: list[Number] = []
    for step in range(len(series)):
        gained = sum(c * series[step - lag] for lag, c in enumerate(top[: step + 1]))
        known = sum(d * q for d, q in zip(bottom[1:], reversed(quotient), strict=False))
        quotient.append(plain((gained - known) / bottom[0]))
    return quotient


class SeriesSolver:
    """Solves y(N+1) - ratio(N) y(N) = source(N) in series, order by order.

    Every series stands for itself times N^exponent. `one` sets the kind of its coefficients.
    """

    def __init__(self, ratio: RationalFunction, exponent: Number, one: Number) -> None:
        self._ratio, self._exponent, self._one = ratio, exponent, one
        self._leading, self._second = descending(ratio, 2)
        # The left side raises a power of N by this much. Where the ratio tends to 1 it is a
        # difference, and lowers it.
        self._rise = -1 if ratio.degree == 0 and self._leading == 1 else max(0, ratio.degree)

    def homogeneous(self, depth: int) -> Series:
        """Return the solution 1 + O(1/N) without a source, where the exponent is its own."""
        return self._solve({(0, 0): self._one}, Series({}, -depth - 1))

    def particular(self, source: Series) -> Series:
        """Return the solution that has no term at the homogeneous solution's leading order."""
        return self._solve({}, source)

    def _solve(self, found: dict[Powers, Number], source: Series) -> Series:
        floor, degree = source.floor, self._ratio.degree
        rest: dict[Powers, Number] = defaultdict(int, source.terms)
        ratio = descending(
            self._ratio, max(source.top, -1 if found else floor) - floor + 2, self._one
        )

        def subtract(power: int, logs: int, weight: Number) -> None:
            """Take the left side, at y = weight N^power log(N)^logs, from the lower orders."""
            # With x = 1/N, (N+1)^e log(N+1)^l is N^e (1+x)^e (log N + log(1+x))^l.
            ahead = _binomial_series(power + self._exponent, power - floor, self._one)
            for lower in range(power + self._rise - 1, floor, -1):
                change = ahead[power - lower] if lower <= power else 0
                if lower <= power + degree:
                    change -= ratio[power + degree - lower]
                if change:
                    rest[lower, logs] -= weight * change
            for lost in range(1, logs + 1):
                ahead = _next_logarithm(ahead, power + self._exponent, lost)
                scaled = weight * comb(logs, lost)
                for step in range(lost, len(ahead)):
                    rest[power - step, logs - lost] -= scaled * ahead[step]

        for powers, weight in found.items():
            subtract(*powers, weight)
        while rest:
            power, logs = leading = max(rest)
            if coefficient := rest[leading]:
                power -= self._rise
                # At the homogeneous exponent the gain is 0, and a power sums to a logarithm.
                gain = self._gain(power)
                powers = (power, logs if gain else logs + 1)
                found[powers] = plain(coefficient / (gain or logs + 1))
                subtract(*powers, found[powers])
            del rest[leading]
        return Series.of(found, floor - self._rise)

    def _gain(self, power: int) -> Number:
        """Return the leading coefficient of the left side at y = N^power."""
        if self._rise < 0:
            return power + self._exponent - self._second
        return int(self._ratio.degree <= 0) - self._leading * int(self._ratio.degree >= 0)


def _binomial_series(exponent: Number, length: int, one: Number) -> list[Number]:
    series = [one]
    for step in range(1, length):
        series.append(series[-1] * ((exponent - (step - 1)) / step))
    return series


def _next_logarithm(series: list[Number], exponent: Number, power: int) -> list[Number]:
    """Return f = (1+x)^e log(1+x)^l from g, the same with l - 1: (1+x) f' = e f + l g."""
    result: list[Number] = [0]
    for step, lower in enumerate(series[:-1]):
        result.append((result[-1] * (exponent - step) + lower * power) / (step + 1))
    return result
