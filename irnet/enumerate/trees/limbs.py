"""Wide unsigned integers, each a row of 64-bit limbs with the least significant first.

What overflows a row is dropped. That can only lose weight, which the check of the total finds.
"""

from collections.abc import Sequence

import numpy as np

from irnet.support.intrinsics import leading_zeros, multiply_add
from irnet.support.jit import helper, kernel

ZERO = np.uint64(0)
MANTISSA_BITS = 50
DIVISOR_LIMIT = np.uint64(2**32)

_HALF, _LOW_HALF = np.uint64(32), np.uint64(2**32 - 1)


def limbs_for(largest: int) -> int:
    """Return the limbs that hold every integer up to `largest`."""
    return max(1, -(-largest.bit_length() // 64))


def to_limbs(values: Sequence[int], width: int | None = None) -> np.ndarray:
    """Write each integer as a row, by default as wide as the largest needs."""
    width = width or limbs_for(max(values))
    data = b"".join((value % 2 ** (64 * width)).to_bytes(8 * width, "little") for value in values)
    return np.frombuffer(data, "<u8").reshape(-1, width).astype(np.uint64)


def to_integers(rows: np.ndarray) -> list[int]:
    """Read each row of the last axis as a Python integer."""
    data, step = rows.astype("<u8", copy=False).tobytes(), 8 * rows.shape[-1]
    return [int.from_bytes(data[at : at + step], "little") for at in range(0, len(data), step)]


@helper
def add_multiple(total: np.ndarray, number: np.ndarray, factor: np.uint64, shift: int) -> None:
    """Add ``number * factor``, moved up by `shift` limbs, to `total`."""
    # Unsigned indices spare Numba's test for counting from the end.
    start, end = np.uint64(shift), np.uint64(len(total))
    shared = min(np.uint64(len(number)), end - start)
    carry = ZERO
    for limb in range(shared):
        carry, total[start + limb] = multiply_add(number[limb], factor, total[start + limb], carry)
    for limb in range(start + shared, end):
        carry, total[limb] = multiply_add(ZERO, ZERO, total[limb], carry)


@helper
def add_product(total: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    """Add the product of two polynomials to `total`. Each has a row for each coefficient."""
    for j in range(len(second)):
        for limb in range(min(second.shape[1], total.shape[1])):
            if second[j, limb]:
                for i in range(len(first)):
                    add_multiple(total[i + j], first[i], second[j, limb], limb)


@helper
def multiply(number: np.ndarray, length: int, factor: int) -> int:
    """Multiply the first `length` limbs by a word, in place, and return the new length."""
    carry = ZERO
    for limb in range(length):
        carry, number[limb] = multiply_add(number[limb], factor, carry, ZERO)
    number[length] = carry
    return length + 1 if carry else length


@helper
def divide(
    number: np.ndarray, length: int, divisor: np.uint64, quotient: np.ndarray
) -> tuple[int, np.uint64]:
    """Divide the first `length` limbs, and return the quotient's length and the remainder.

    The divisor is below 2**32, so that half a limb and a remainder fit one machine division.
    """
    rest = ZERO
    for limb in range(length - 1, -1, -1):
        upper = rest << _HALF | number[limb] >> _HALF
        lower = upper % divisor << _HALF | number[limb] & _LOW_HALF
        quotient[limb], rest = upper // divisor << _HALF | lower // divisor, lower % divisor
    return trimmed(quotient, length), rest


@helper
def trimmed(number: np.ndarray, length: int) -> int:
    """Return the length without the leading zero limbs."""
    while length and not number[length - 1]:
        length -= 1
    return length


@kernel
def magnitudes(rows: np.ndarray) -> np.ndarray:
    """Return each row's bit length and leading bits as one integer, which sorts as the rows do."""
    found = np.zeros(len(rows), np.int64)
    for row in range(len(rows)):
        top = trimmed(rows[row], rows.shape[1]) - 1
        if top >= 0:
            spare = leading_zeros(rows[row, top])
            leading = rows[row, top] << np.uint64(spare)
            if top and spare:
                leading |= rows[row, top - 1] >> np.uint64(64 - spare)
            length = 64 * (top + 1) - spare
            found[row] = length << MANTISSA_BITS | np.int64(
                leading >> np.uint64(64 - MANTISSA_BITS)
            )
    return found


def approximate_ratios(rows: np.ndarray, denominator: int) -> Sequence[float]:
    """Return each row over `denominator` as a float, to show beside the exact value."""
    magnitude, length = magnitudes(rows), denominator.bit_length()
    leading = (magnitude & 2**MANTISSA_BITS - 1) / ((denominator << MANTISSA_BITS) / 2**length)
    return np.ldexp(leading, (magnitude >> MANTISSA_BITS) - length).tolist()


def largest_first(rows: np.ndarray, most: int | None = None) -> np.ndarray:
    """Return the places of the `most` largest nonzero rows. Equal rows keep their order."""
    magnitude = magnitudes(rows)
    least = np.partition(magnitude, -most)[-most] if most and most < len(rows) else 1
    order = np.flatnonzero(magnitude >= max(least, 1))
    order = order[np.argsort(magnitude[order])[::-1]]
    magnitude = magnitude[order]
    # Rows that share their leading bits are put in order by all of their limbs.
    shared = np.zeros(len(order), bool)
    shared[1:] = magnitude[1:] == magnitude[:-1]
    shared[:-1] |= shared[1:]
    tied = order[shared]
    order[shared] = tied[np.lexsort((tied, *~rows[tied].T))]
    return order[:most]
