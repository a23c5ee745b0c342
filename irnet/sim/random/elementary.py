"""The logarithm and the exponential for kernels, in plain arithmetic without branches.

Unlike the C library's, they inline, vectorise, and give the same bits on every machine.
"""

from math import factorial
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from irnet.support.jit import helper

_LOG_TWO = 0.6931471805599453
_BITS_OF_ROOT_HALF = np.float64(0.5**0.5).view(np.uint64)
_ROUNDER = 1.5 * 2.0**52  # Adding this leaves the nearest integer in a float's low bits.
_FRACTION_BITS = np.uint64(52)
_FRACTION = np.uint64(2**52 - 1)
_BITS_OF_ONE, _BITS_OF_ROUNDER = np.array([1, _ROUNDER]).view(np.uint64)

# The Taylor coefficients of 2 artanh(z) / z in z², and of (e^x - 1 - x) / x² in x.
_ARTANH = tuple(2 / (2 * power + 1) for power in range(10))
_EXPONENTIAL = tuple(1 / factorial(power + 2) for power in range(10))


@helper
def log(x: float) -> float:
    """Return the logarithm of a positive number, as that of 2^e (1 + z) / (1 - z) with z small."""
    bits = np.float64(x).view(np.uint64) + (_BITS_OF_ONE - _BITS_OF_ROOT_HALF)
    # Few processors can convert a vector of 64-bit integers, so e is written into a float's bits.
    rounded = np.uint64(bits >> _FRACTION_BITS | _BITS_OF_ROUNDER).view(np.float64)
    exponent = rounded - (_ROUNDER + 1023)
    near_one = np.uint64((bits & _FRACTION) + _BITS_OF_ROOT_HALF).view(np.float64)
    z = (near_one - 1) / (near_one + 1)
    return _fused(z, _polynomial(_ARTANH, z * z), exponent * _LOG_TWO)


@helper
def expm1(x: float) -> float:
    """Return e^x - 1 to 13 digits for x from -∞ to 700, by way of 2^n e^r with r small."""
    x = x if x > -40.0 else -40.0
    rounded = _fused(x, 1 / _LOG_TWO, _ROUNDER)
    power = np.int64((np.float64(rounded).view(np.int64) + 1023) << 52).view(np.float64)
    rest = _fused(rounded - _ROUNDER, -_LOG_TWO, x)
    return _fused(power, _fused(rest * rest, _polynomial(_EXPONENTIAL, rest), rest), power - 1)


@helper
def _polynomial(c: tuple[float, ...], x: float) -> float:
    """Sum ten terms in pairs (Estrin's scheme), so that few steps wait for one another."""
    square = x * x
    fourth = square * square
    low = _fused(_fused(c[3], x, c[2]), square, _fused(c[1], x, c[0]))
    middle = _fused(_fused(c[7], x, c[6]), square, _fused(c[5], x, c[4]))
    return _fused(_fused(_fused(c[9], x, c[8]), fourth, middle), fourth, low)


@intrinsic
def _fused(_context: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a * b + c``, rounded once."""

    def generate(_context: Any, builder: Any, _signature: Any, numbers: Any) -> Any:
        return builder.fma(*numbers)

    return types.float64(*[types.float64] * 3), generate
