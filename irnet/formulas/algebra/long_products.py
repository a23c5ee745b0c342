"""The exact product of a rational function over a long range of N.

Nearly all of such a product cancels, and finding that by gcds is the slow part. So the values of
each linear factor are first sieved into primes, whose exponents are simply added.
"""

from collections import Counter
from math import isqrt

import numpy as np
from flint import fmpq, fmpz
from sympy import primerange

from irnet.formulas.algebra.rational import RationalFunction

LARGEST_SIEVED = 5000


def product(function: RationalFunction, low: int, high: int) -> fmpq:
    """Multiply the values at low ≤ N < high, for a function of N alone.

    >>> from irnet.formulas.algebra.rational import N
    >>> product((2 * N - 7) / (2 * N - 5), 1, 1000)
    -5/1993
    """
    constant, factors = function.factors
    exponents = Counter[int]()
    for factor, power in factors:
        if factor.degree == 1:
            found = _sieved(int(factor.coefficient(1)), int(factor.at(low)), high - low)
        else:
            found = Counter(int(factor.at(size)) for size in range(low, high))
        exponents.update({number: count * power for number, count in found.items()})
    above, below = (
        _multiplied([fmpz(n) ** (side * e) for n, e in exponents.items() if side * e > 0])
        for side in (1, -1)
    )
    return constant ** (high - low) * fmpq(above, below)


def _sieved(step: int, first: int, count: int) -> Counter[int]:
    """Split first, first + step, ... into small primes and what is left. The two are coprime."""
    largest = abs(first) + abs(step) * count
    values = first + step * np.arange(count).astype(np.int64 if largest < 2**62 else object)
    found = Counter[int]()
    for prime in primerange(min(isqrt(largest), LARGEST_SIEVED) + 1):
        power = prime
        while step % prime and power <= largest:
            start = -first * pow(step, -1, power) % power
            multiples = values[min(count, start) :: min(count, power)]
            multiples //= prime
            found[prime] += len(multiples)
            power *= prime
    found.update(values.tolist())
    return found


def _multiplied(numbers: list[fmpz]) -> fmpz:
    """Multiply in pairs, so that both sides of each product are about as long."""
    while len(numbers) > 1:
        odd = numbers[len(numbers) // 2 * 2 :]
        numbers = [x * y for x, y in zip(numbers[::2], numbers[1::2], strict=False)] + odd
    return numbers[0] if numbers else fmpz(1)
