"""Pearson's r between standardised profiles, and its critical value under Gaussian noise."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from irnet.modules.expression.profiles import MIN_SAMPLES
from irnet.modules.graph import Array

BLOCK_ENTRIES = 4_000_000
"""The number of correlations that are held in memory at once."""


class LinkRule(NamedTuple):
    """Whether the sign of r counts, and the minimum strength of a link if the user set one."""

    signed: bool
    threshold: float | None

    def compute_strength(self, correlation: Array) -> Array:
        """Return r if `signed`, and otherwise |r|."""
        return correlation if self.signed else np.abs(correlation)

    def compute_critical_values(self, sample_count: int, p_value: float) -> Array:
        """Return the strength that has `p_value`, for 0 to `sample_count` shared samples.

        For Gaussian noise, t = r √((n − 2)/(1 − r²)) follows Student's distribution with n − 2
        degrees of freedom.
        """
        freedom = np.arange(MIN_SAMPLES, sample_count + 1) - 2
        t = -stdtrit(freedom, p_value if self.signed else p_value / 2)
        return np.concatenate([np.full(MIN_SAMPLES, np.inf), t / np.sqrt(freedom + t**2)])


def compute_correlations(first: Array, second: Array) -> tuple[Array, Array]:
    """Return Pearson's r between standardised rows, and the number of samples each pair shares.

    With missing values, r is computed over the shared samples. With none, the count is a scalar.
    """
    has_first, has_second = ~np.isnan(first), ~np.isnan(second).T
    if has_first.all() and has_second.all():
        return first @ second.T, np.array(first.shape[1])
    x, y = np.nan_to_num(first), np.nan_to_num(second).T
    has_x, has_y = has_first.astype(float), has_second.astype(float)
    shared_counts = has_x @ has_y
    counts, sum_x, sum_y = shared_counts.clip(1), x @ has_y, has_x @ y
    variances = (x**2 @ has_y - sum_x**2 / counts) * (has_x @ y**2 - sum_y**2 / counts)
    # A gene can be constant on the shared samples, and then correlates with nothing.
    variances[(variances < 1e-12) | (shared_counts < MIN_SAMPLES)] = np.inf
    return (x @ y - sum_x * sum_y / counts) / np.sqrt(variances), shared_counts.astype(np.intp)


def split_into_blocks(row_count: int, column_count: int) -> list[slice]:
    """Return slices of the rows, each of which spans at most `BLOCK_ENTRIES` entries."""
    height = max(1, BLOCK_ENTRIES // max(column_count, 1))
    return [slice(start, start + height) for start in range(0, row_count, height)]
