"""The seed that a random result reports."""

from typing import Any

lazy import numpy as np

from irnet.support.numbers import whole_number


def seed_from(rng: Any) -> int:
    """Return the seed to report: `rng` if it is a number, or else one drawn from it."""
    if isinstance(rng, int | float | str | np.number):
        return whole_number(rng, "the seed")
    # Any JSON reader keeps 53 bits.
    return int(np.random.default_rng(rng).integers(2**53))
