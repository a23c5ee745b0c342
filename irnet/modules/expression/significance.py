"""Calibrate the threshold of a significant correlation by permuting the data.

Student's distribution holds for r if either profile is Gaussian. Two profiles that are each
dominated by a few samples (outliers, or the nonzero entries of sparse counts) correlate strongly
whenever those samples coincide, which is far more probable. So the profiles are stratified by
kurtosis, and each pair of strata gets the threshold that its own shuffled profiles reach.
The error rate holds for any stratification; the strata keep the test powerful, since
heavy-tailed genes then do not raise the threshold of the others.
A sample that is noisier than the others has the same effect, so the shuffle preserves that too.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import ceil, sqrt

import numpy as np

from irnet.modules.expression.correlations import (
    LinkRule,
    compute_correlations,
    split_into_blocks,
)
from irnet.modules.graph import Array

SIGNIFICANCE_LEVEL = 0.01
"""The probability that a noise gene passes any one of its comparisons."""
STRATUM_COUNT = 10
MIN_EXCEEDANCES = 4
"""The threshold is at least this far down the sorted null sample."""
MIN_NULL_PROFILES = 500
MEMBERSHIP_NULL_PROFILES = 4000
SEED = 0
"""Fixed, so that the result is a function of the data alone."""
TIE_MARGIN = 1e-5
"""Discrete data tie with a null quantile up to float32 rounding, and a tie is not significant."""


@dataclass(frozen=True, eq=False)
class Thresholds:
    """The minimum strength of a significant correlation between two sets of profiles.

    Attributes
    ----------
    critical_values
        The threshold under Gaussian noise, indexed by the number of shared samples.
    row_strata
        The stratum of each profile of the first set.
    inflation
        A factor of at least 1, for each stratum of the first set and each profile of the second.
    """

    critical_values: Array
    row_strata: Array
    inflation: Array

    @property
    def minimum(self) -> float:
        """The lowest threshold of two profiles that have no missing value."""
        return float(
            self.critical_values[-1] * (self.inflation.min() if self.inflation.size else 1)
        )

    def get_block(self, rows: slice, shared_counts: Array) -> Array:
        """Return the thresholds of `rows` of the first set against all of the second."""
        thresholds = self.inflation[self.row_strata[rows]]
        thresholds *= self.critical_values[shared_counts]
        return thresholds


def calibrate_link_thresholds(profiles: Array, rule: LinkRule) -> Thresholds:
    """Return the thresholds that a noise gene passes with any other with `SIGNIFICANCE_LEVEL`."""
    gene_count, sample_count = profiles.shape
    if rule.threshold is not None:
        return _make_fixed_thresholds(rule.threshold, profiles, gene_count)
    p_value = SIGNIFICANCE_LEVEL / max(gene_count - 1, 1)  # Bonferroni
    critical_values = rule.compute_critical_values(sample_count, p_value)
    profile_count = max(MIN_NULL_PROFILES, ceil(sqrt(MIN_EXCEEDANCES / p_value)))
    rank = int(p_value * profile_count**2)

    rng = np.random.default_rng(SEED)
    sample_scales = _fit_sample_scales(profiles, rng)
    strata, first = _sample_strata(profiles, profile_count, sample_scales, rng)
    _, second = _sample_strata(profiles, profile_count, sample_scales, rng)
    inflation = np.ones((len(first), len(first)))
    for row, column in combinations_with_replacement(range(len(first)), 2):
        blocks = _iterate_ratios(first[row], second[column], rule, critical_values)
        ratios = np.concatenate([block[block >= 1 - TIE_MARGIN] for block in blocks])
        inflation[row, column] = inflation[column, row] = _compute_inflation(ratios, rank)
    return Thresholds(critical_values, strata, inflation[:, strata])


def calibrate_membership_thresholds(
    profiles: Array, eigengenes: Array, is_unassigned: Array, rule: LinkRule
) -> Thresholds:
    """Return the thresholds that a noise gene passes with any eigengene with `SIGNIFICANCE_LEVEL`.

    The null statistic is a shuffled gene's maximum over the actual `eigengenes`. The samples'
    scales come from the genes that are `is_unassigned`, since a module's signal is not noise.
    """
    if rule.threshold is not None:
        return _make_fixed_thresholds(rule.threshold, profiles, len(eigengenes))
    p_value = SIGNIFICANCE_LEVEL / len(eigengenes)
    critical_values = rule.compute_critical_values(profiles.shape[1], p_value)
    rank = int(SIGNIFICANCE_LEVEL * MEMBERSHIP_NULL_PROFILES)

    rng = np.random.default_rng(SEED)
    sample_scales = _fit_sample_scales(profiles[is_unassigned], rng)
    strata, null_profiles = _sample_strata(profiles, MEMBERSHIP_NULL_PROFILES, sample_scales, rng)
    inflation = np.ones((len(null_profiles), len(eigengenes)))
    for stratum, shuffled in enumerate(null_profiles):
        blocks = _iterate_ratios(shuffled, eigengenes, rule, critical_values)
        maxima = np.concatenate([block.max(axis=1) for block in blocks])
        inflation[stratum] = _compute_inflation(maxima, rank)
    return Thresholds(critical_values, strata, inflation)


def _make_fixed_thresholds(threshold: float, profiles: Array, column_count: int) -> Thresholds:
    constant = np.full(profiles.shape[1] + 1, threshold)
    return Thresholds(constant, np.zeros(len(profiles), np.intp), np.ones((1, column_count)))


def _compute_inflation(ratios: Array, rank: int) -> float:
    """Return the factor, at least 1, that fewer than `rank` of the null `ratios` reach."""
    if len(ratios) < rank:
        return 1.0
    return max(1.0, float(np.partition(ratios, -rank)[-rank]) + TIE_MARGIN)


def _sample_strata(
    profiles: Array, profile_count: int, sample_scales: Array, rng: np.random.Generator
) -> tuple[Array, list[Array]]:
    """Return each profile's stratum, and `profile_count` shuffled profiles from each stratum."""
    # For a unit vector of n entries, Σ z⁴ is the kurtosis over n, and lies between 1/n and 1.
    concentration = -np.log(np.nansum(np.square(profiles**2), axis=1)) / np.log(profiles.shape[1])
    # The offset keeps the extreme value, 1, in the last bin.
    bins = np.floor(STRATUM_COUNT * concentration - 1e-9).clip(0)
    occupied, strata = np.unique(bins, return_inverse=True)
    samples = []
    for stratum in range(len(occupied)):
        members = rng.permutation(np.flatnonzero(strata == stratum))
        samples.append(
            _shuffle_rows(profiles[np.resize(members, profile_count)], sample_scales, rng)
        )
    return strata, samples


def _fit_sample_scales(profiles: Array, rng: np.random.Generator) -> Array:
    """Return the scales with which `_shuffle_rows` reproduces the samples' observed scales.

    Standardising the rows compresses the scales, and one trial shuffle measures by how much.
    Further iterations would diverge where a sample's variance comes from a few outliers.
    """
    observed = _estimate_sample_scales(profiles)
    if not len(profiles):
        return observed
    pool = profiles[np.resize(rng.permutation(len(profiles)), MEMBERSHIP_NULL_PROFILES)]
    return observed**2 / _estimate_sample_scales(_shuffle_rows(pool, observed, rng))


def _estimate_sample_scales(profiles: Array) -> Array:
    """Return the relative standard deviation of each sample's noise, over the profiles.

    A noisy sample has a high variance, and also a high residual 1/(C⁻¹)_kk in a regression on the
    other samples. A module raises only the first, and samples that resemble each other lower only
    the second, so the estimate is whichever of the two is nearer to the mean.
    The variances are then shrunk towards their mean by the fraction of their spread that is
    sampling error, so that exchangeable samples get nearly equal scales.
    """
    profile_count, sample_count = profiles.shape
    if profile_count < 2:
        return np.ones(sample_count)
    is_observed = ~np.isnan(profiles)
    values = np.nan_to_num(profiles) * np.sqrt(is_observed.sum(axis=1, keepdims=True))
    counts = is_observed.sum(axis=0)

    def compute_excess(sums_of_squares: Array) -> Array:
        variances = sums_of_squares / counts.clip(1)
        return np.where(counts > 0, variances / variances[counts > 0].mean() - 1, 0)

    excess = compute_excess((values**2).sum(axis=0))
    if profile_count > sample_count + 1:
        # The rows are centred, so the constant vector is a null direction of C until it is added.
        gram = values.T @ values + profile_count / sample_count + 1e-6 * np.eye(sample_count)
        residual_excess = compute_excess(1 / np.linalg.inv(gram).diagonal())
        excess = np.median([excess, residual_excess, np.zeros(sample_count)], axis=0)
    sampling_variance = np.mean((values[is_observed] ** 2).var() / counts.clip(1))
    shrinkage = max(0, 1 - sampling_variance / max(np.mean(excess**2), 1e-12))
    return np.sqrt((1 + shrinkage * excess).clip(1e-12))


def _shuffle_rows(profiles: Array, sample_scales: Array, rng: np.random.Generator) -> Array:
    """Permute each row's observed values independently. Missing values keep their samples.

    A row's deviations are ranked like the absolute values of Gaussians with `sample_scales`, so a
    noisy sample stays noisy. With equal scales, every permutation is equally probable.
    """
    # Sorting the samples and the values makes the null independent of the order of the columns.
    sample_order = np.argsort(sample_scales, kind="stable")
    profiles = profiles[:, sample_order]
    keys = np.abs(rng.standard_normal(profiles.shape)) * sample_scales[sample_order]
    keys[np.isnan(profiles)] = np.nan
    ranked = np.take_along_axis(profiles, np.argsort(np.abs(profiles), axis=1), axis=1)
    shuffled = np.empty(profiles.shape, float if np.isnan(profiles).any() else np.float32)
    np.put_along_axis(shuffled, np.argsort(keys, axis=1), ranked, axis=1)
    return shuffled


def _iterate_ratios(
    first: Array, second: Array, rule: LinkRule, critical_values: Array
) -> Iterator[Array]:
    """Yield strength / critical value for all pairs of rows, a block of `first` at a time."""
    for rows in split_into_blocks(len(first), len(second)):
        correlations, shared_counts = compute_correlations(first[rows], second)
        block = rule.compute_strength(correlations)
        block /= critical_values[shared_counts].astype(block.dtype)
        yield block
