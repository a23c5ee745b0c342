"""How many trees there are, and the memory that their weights take. Nothing here is compiled."""

from fractions import Fraction
from functools import cache
from math import lcm, prod

from irnet.model import Model

LARGEST_SIZE = 32  # up to here a tree's code, and a step's factor, fit one word
SMALLEST_RANKED_SIZE = 4
SORTING_BYTES = 48  # for each class: its code, magnitudes, their order, and NumPy's temporaries


@cache
def rooted_tree_count(n: int) -> int:
    """Count the rooted trees of n nodes, by the Euler transform."""
    if n < 2:
        return n
    return sum(
        d * rooted_tree_count(d) * rooted_tree_count(n - multiple)
        for d in range(1, n)
        for multiple in range(d, n, d)
    ) // (n - 1)


def free_tree_count(n: int) -> int:
    """Count the free trees of n nodes, by Otter's formula.

    >>> free_tree_count(26)
    279793450
    """
    pairs = sum(rooted_tree_count(k) * rooted_tree_count(n - k) for k in range(1, n))
    mirrored = rooted_tree_count(n // 2) if n % 2 == 0 else 0
    return rooted_tree_count(n) - (pairs - mirrored) // 2


def common_denominator(size: int, model: Model) -> int:
    """Return ∏ n · lcm(1..n-1) · den(r), a denominator of every weight of isotropic redirection."""
    below = model.redirect.denominator if isinstance(model.redirect, Fraction) else 2
    return prod(n * lcm(*range(1, n)) * below for n in range(model.start.size, size))


def ranked_bytes(size: int, model: Model, *, kept: int | None) -> int:
    """Return the peak of `isotropic`, if the `kept` likeliest classes are sorted (all for None)."""
    before, last, final = (
        free_tree_count(n) * _number_bytes(n, model) for n in range(size - 2, size + 1)
    )
    if kept is None or 4 * kept >= free_tree_count(size):
        return final + max(last, free_tree_count(size) * SORTING_BYTES)
    return last + max(before, 4 * kept * (_number_bytes(size, model) + SORTING_BYTES))


def hashed_bytes(size: int, model: Model) -> int:
    """Estimate what a class takes in `any_rule`, from the numbers of isotropic redirection."""
    coefficients = size - model.start.size + 1 if model.symbolic else 1
    return coefficients * _number_bytes(size, model) + SORTING_BYTES


def _number_bytes(size: int, model: Model) -> int:
    return 8 * -(-common_denominator(size, model).bit_length() // 64)
