"""The exact weights of many trees, as arrays over one denominator, and their sums by key."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from math import comb, lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly, fmpz_mat

from irnet.enumerate.rational_functions import RationalFunction
from irnet.enumerate.trees import limbs
from irnet.enumerate.trees.limbs import add_multiple, add_product
from irnet.support.intrinsics import leading_zeros
from irnet.support.jit import helper, kernel
from irnet.support.resources import require_memory

_FIBONACCI_HASH = np.uint64(0x9E3779B97F4A7C15)
_BYTES_WORTH_CHECKING = 10**8

KeysOf = Callable[[np.ndarray], np.ndarray]
"""Takes the codes of trees, and gives a row of integers for each."""


class Weights(NamedTuple):
    """P(tree i) = Σ_a ``numerators[i, a]`` r^a (1 - r)^(d - a) / `denominator`.

    The degree d is 0 unless r is a symbol. In this basis no coefficient is negative, and together
    they are at most 2^d times the denominator. The last axis holds their limbs.
    """

    codes: np.ndarray
    numerators: np.ndarray
    denominator: int

    @classmethod
    def zeros(cls, count: int, degree: int, denominator: int) -> Weights:
        """Make room for so many trees. Memory is taken only as it is written."""
        shape = (count, degree + 1, limbs.limbs_for(denominator << degree))
        if (needed := 8 * count * shape[1] * shape[2]) > _BYTES_WORTH_CHECKING:
            require_memory(needed, "the next level of trees")
        return cls(np.zeros(count, np.int64), np.zeros(shape, np.uint64), denominator)

    @property
    def degree(self) -> int:
        """The degree d of the polynomials."""
        return int(self.numerators.shape[1]) - 1

    def at(self, rows: slice | np.ndarray) -> Weights:
        """Return some of the trees."""
        return Weights(self.codes[rows], self.numerators[rows], self.denominator)

    def evaluated(self, r: Fraction) -> Weights:
        """Give r a value."""
        p, q, degree = r.numerator, r.denominator, self.degree
        terms = limbs.to_limbs([p**a * (q - p) ** (degree - a) for a in range(degree + 1)])
        values = Weights.zeros(len(self.codes), 0, self.denominator * q**degree)
        _add_terms(values.numerators, self.numerators, terms)
        return values._replace(codes=self.codes)

    def exact(self) -> list[Any]:
        """Return the weights in the numbers of `irnet.enumerate.exact`."""
        numerators, degree = limbs.to_integers(self.numerators), self.degree
        if not degree:
            return [fmpq(numerator, self.denominator) for numerator in numerators]
        in_powers = fmpz_mat(len(self.codes), degree + 1, numerators) * _expansions(degree)
        return [RationalFunction(fmpq_poly(row, self.denominator)) for row in in_powers.tolist()]

    def total(self) -> Any:
        """Return the sum of the weights."""
        # No coefficient carries into the next, so a tree's row can be added as one integer.
        row = _sums(self.numerators.reshape(1, len(self.codes), -1))
        numerators = row.reshape(1, self.degree + 1, -1)
        return Weights(self.codes[:1], numerators, self.denominator).exact()[0]

    def likeliest(self, most: int | None) -> np.ndarray:
        """Return the rows of the `most` likeliest trees, at r = 1/2 if r is a symbol."""
        at_half = _sums(self.numerators) if self.degree else self.numerators[:, 0]
        return limbs.largest_first(at_half, most)


def merged(parts: Iterable[Weights], keys_of: KeysOf, expected: int = 0) -> Weights:
    """Add up the weights of the trees that share a key, under the code of the first of them."""
    table, used = None, 0
    for part in parts:
        sums = part.at(slice(0)) if table is None else table.sums.at(slice(used))
        degree, denominator = max(sums.degree, part.degree), lcm(sums.denominator, part.denominator)
        keys, room = keys_of(part.codes), used + len(part.codes)
        is_same = (degree, denominator) == (sums.degree, sums.denominator)
        if table is None or not is_same or room > len(table.keys):
            rows = max(expected, room + used // 2)
            table = _Table.empty(Weights.zeros(rows, degree, denominator), keys.shape[1])
            used = table.add(0, keys_of(sums.codes), sums)
        used = table.add(used, keys, part)
    assert table is not None, "a level is never empty"
    return table.sums.at(slice(used))


class _Table(NamedTuple):
    """A hash table with open addressing. Its rows are in order of arrival."""

    slots: np.ndarray  # a row plus one, or 0
    keys: np.ndarray
    sums: Weights

    @classmethod
    def empty(cls, sums: Weights, columns: int) -> _Table:
        rows = len(sums.codes)
        slots = np.zeros(2 << rows.bit_length(), np.uint32)
        return cls(slots, np.empty((rows, columns), np.int64), sums)

    def add(self, used: int, keys: np.ndarray, part: Weights) -> int:
        """Add trees, raised to the table's denominator and degree, and return the rows in use."""
        ratio, more = self.sums.denominator // part.denominator, self.sums.degree - part.degree
        factor = limbs.to_limbs([ratio * comb(more, a) for a in range(more + 1)])
        return _add((self.slots, self.keys, *self.sums[:2]), used, keys, *part[:2], factor)


@cache
def _expansions(degree: int) -> fmpz_mat:
    """Row a holds the coefficients of r^a (1 - r)^(d - a)."""
    powers = range(degree + 1)
    return fmpz_mat(
        [
            [(-1) ** (j - a) * comb(degree - a, j - a) if j >= a else 0 for j in powers]
            for a in powers
        ]
    )


@kernel
def _sums(numbers: np.ndarray) -> np.ndarray:
    """Add up wide integers along the middle axis."""
    sums = np.zeros((len(numbers), numbers.shape[2]), np.uint64)
    for row in range(len(numbers)):
        for term in range(numbers.shape[1]):
            add_multiple(sums[row], numbers[row, term], np.uint64(1), 0)
    return sums


@kernel
def _add_terms(values: np.ndarray, coefficients: np.ndarray, terms: np.ndarray) -> None:
    """Add Σ_a ``coefficients[row, a] * terms[a]`` to each value."""
    for row in range(len(values)):
        for a in range(len(terms)):
            add_product(values[row], coefficients[row, a : a + 1], terms[a : a + 1])


@kernel
def _add(
    table: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    used: int,
    keys: np.ndarray,
    codes: np.ndarray,
    numerators: np.ndarray,
    factor: np.ndarray,
) -> int:
    slots, known_keys, first_codes, sums = table
    for tree in range(len(keys)):
        slot = _slot(slots, known_keys, keys[tree])
        if not slots[slot]:
            for column in range(keys.shape[1]):
                known_keys[used, column] = keys[tree, column]
            first_codes[used] = codes[tree]
            slots[slot] = used = used + 1
        add_product(sums[np.int64(slots[slot]) - 1], numerators[tree], factor)
    return used


@helper
def _slot(slots: np.ndarray, known_keys: np.ndarray, key: np.ndarray) -> int:
    """Return the slot that has this key, or else the empty one where it belongs."""
    mixed = np.uint64(0)
    for value in key:
        mixed = (mixed ^ np.uint64(value)) * _FIBONACCI_HASH
        mixed = (mixed ^ mixed >> np.uint64(32)) * _FIBONACCI_HASH
    slot: Any = np.int64(mixed >> np.uint64(leading_zeros(len(slots)) + 1))
    while slots[slot]:
        row, differences = np.int64(slots[slot]) - 1, 0
        for column in range(len(key)):
            differences |= known_keys[row, column] ^ key[column]
        if not differences:
            break
        slot = (slot + 1) & (len(slots) - 1)
    return slot
