"""Write the cells of a large table in compiled code, since Python would take ten times as long.

Each kernel fills a buffer with cells that end in a space, and returns the length.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import fmpz

from irnet.enumerate.trees import limbs
from irnet.enumerate.trees.codes import (
    Tree,
    blank_tree,
    code_length,
    parents_of,
    rooted_over,
    unpack,
)
from irnet.enumerate.trees.limbs import DIVISOR_LIMIT, divide, multiply, trimmed
from irnet.model import graph6
from irnet.support.jit import helper, kernel

BILLION, TEN = np.uint64(10**9), np.uint64(10)
SPACE, SLASH, NOUGHT = ord(" "), ord("/"), ord("0")

_DIGITS_PER_LIMB = 20
_SMALL_PRIME_BITS = 15


class Denominator(NamedTuple):
    """A common denominator, and its prime factors with their exponents."""

    limbs: np.ndarray
    primes: np.ndarray
    exponents: np.ndarray


def factored(denominator: int) -> Denominator | None:
    """Prepare a denominator for `fractions`, unless it has a large prime factor."""
    factors = fmpz(denominator).factor_smooth(_SMALL_PRIME_BITS)
    if not factors or not all(p < int(DIVISOR_LIMIT) and p.is_prime() for p, _ in factors):
        return None
    primes, exponents = zip(*((int(p), int(times)) for p, times in factors), strict=True)
    return Denominator(
        limbs.to_limbs([denominator])[0], np.array(primes, np.uint64), np.array(exponents)
    )


def fractions(numerators: np.ndarray, denominator: Denominator) -> list[str]:
    """Write each row of limbs over the denominator, in lowest terms."""
    longest = 2 * (_DIGITS_PER_LIMB * numerators.shape[1] + 10)
    return _cells(_write_fractions, len(numerators) * longest, numerators.copy(), denominator)


def graph6_codes(codes: np.ndarray, size: int) -> list[str]:
    """Write what `graph6.encode` does, for all the trees at once."""
    blank = np.frombuffer(f"{graph6.encode(size, [])} ".encode(), np.uint8)
    text, rows = np.tile(blank, (len(codes), 1)), np.arange(len(codes))
    for node, parents in enumerate(parents_of(codes, blank_tree(size)).T[1:], start=1):
        letters, bits = np.divmod(node * (node - 1) // 2 + parents, 6)
        text[rows, len(graph6.opening(size)) + letters] += (32 >> bits).astype(np.uint8)
    return text.tobytes().decode().split()


def automorphisms(codes: np.ndarray, size: int, rooted: bool) -> list[str]:
    """Write the number of each tree's symmetries, which is below 32! < 10^36."""
    return _cells(_write_automorphisms, len(codes) * 46, codes, blank_tree(size), rooted)


def _cells(write: Callable[..., int], room: int, *arguments: object) -> list[str]:
    text = np.empty(room, np.uint8)
    return str(text[: write(*arguments, text)].data, "ascii").split()


@kernel
def _write_automorphisms(codes: np.ndarray, tree: Tree, rooted: bool, text: np.ndarray) -> int:
    """|Aut| = ∏ m! over each m equal branches of a node, and twice that if the halves are equal."""
    size, number, end = len(tree.parent), np.zeros(4, np.uint64), 0
    copies = tree.scratch  # by node: its place among the equal branches beside it
    for code in codes:
        unpack(code, tree)
        half = tree.code[1]
        # Without its first branch, the root has one child fewer.
        children = tree.degree[0] - 1
        other_half = rooted_over(code >> children + 2 + code_length(half), children)
        number[0], length = 2 if half == other_half and not rooted else 1, 1
        copies[:] = 1
        for node in range(1, size):
            sibling = node + tree.size[node]
            has_sibling = sibling < size and tree.parent[sibling] == tree.parent[node]
            if has_sibling and tree.code[sibling] == tree.code[node]:
                copies[sibling] = copies[node] + 1
                length = multiply(number, length, copies[sibling])
        end = _write_decimal(number, length, SPACE, text, end)
    return end


@kernel
def _write_fractions(numerators: np.ndarray, common: Denominator, text: np.ndarray) -> int:
    """Cancel the denominator's primes from each fraction, using `numerators` up."""
    denominator, unused = np.empty_like(common.limbs), np.empty(numerators.shape[1], np.uint64)
    end = 0
    for numerator in numerators:
        upper, lower = trimmed(numerator, len(numerator)), len(denominator)
        for limb in range(lower):
            denominator[limb] = common.limbs[limb]
        for index in range(len(common.primes)):
            prime, left = common.primes[index], common.exponents[index]
            while left:
                # One division tests for as high a power of the prime as a divisor may be.
                power, times = prime, 1
                while times < left and power * prime < DIVISOR_LIMIT:
                    power, times = power * prime, times + 1
                rest = divide(numerator, upper, power, unused)[1]
                left = 0 if rest else left - times
                if rest:
                    power = np.uint64(1)
                    while rest % prime == 0:
                        power, rest = power * prime, rest // prime
                if power > 1:
                    upper = divide(numerator, upper, power, numerator)[0]
                    lower = divide(denominator, lower, power, denominator)[0]
        end = _write_decimal(numerator, upper, SLASH, text, end)
        end = _write_decimal(denominator, lower, SPACE, text, end)
    return end


@helper
def _write_decimal(number: np.ndarray, length: int, mark: int, text: np.ndarray, start: int) -> int:
    """Write a positive number and then `mark`, using the number up."""
    end = start
    while length:
        length, group = divide(number, length, BILLION, number)
        for place in range(end, end + 9):
            text[place] = NOUGHT + np.int64(group % TEN)
            group //= TEN
        end += 9
    while text[end - 1] == NOUGHT:
        end -= 1
    for step in range((end - start) // 2):
        text[start + step], text[end - 1 - step] = text[end - 1 - step], text[start + step]
    text[end] = mark
    return end + 1
