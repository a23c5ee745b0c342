"""Tests of fit, with a known rate of false alarms.

Each comparison here wrongly says no with probability at most `ALARM`, and a run of the suite may
make no more than `MOST_COMPARISONS` of them, which this module enforces. So a correct simulator
fails the suite with probability below 1e-8 × 50,000 = 5e-4, under either Hypothesis profile. The
bound is exact for `fits`, and rests on large-sample laws for `agrees` and `same_law`.
"""

from collections import Counter
from itertools import count

import numpy as np
from scipy import stats

ALARM = 1e-8
MOST_COMPARISONS = 50_000

_comparisons = count(1)


def _alarm():
    assert next(_comparisons) <= MOST_COMPARISONS
    return ALARM


def tally(values):
    """Count the distinct values, or the distinct rows, of an array of whole numbers."""
    rows = np.asarray(values, np.int64)
    if rows.ndim > 1:
        return Counter(map(tuple, rows.tolist()))
    return dict(zip(*(part.tolist() for part in np.unique(rows, return_counts=True)), strict=True))


def fits(counts, law):
    """Whether counts follow a law, by an exact binomial test of each value and of each tail."""
    if not set(counts) <= set(law):
        return False
    values = sorted(law)
    seen = np.array([counts.get(value, 0) for value in values])
    chances = np.array([float(law[value]) for value in values])
    runs = seen.sum()
    assert runs > 0, "an empty sample fits every law"
    seen, chances = (np.r_[each, each.cumsum()[:-1]] for each in (seen, chances))
    binomial = stats.binom(runs, chances.clip(max=1))
    smallest_tail = np.minimum(binomial.cdf(seen), binomial.sf(seen - 1)).min()
    return smallest_tail > _alarm() / (2 * len(seen))


def occurs_with(chance, frequency, runs):
    """Whether an event's frequency fits its probability."""
    hits = round(frequency * runs)
    return fits({True: hits, False: runs - hits}, {True: chance, False: 1 - chance})


def follows(sample, quantile, bins=50):
    """Whether a sample fits the continuous law that has this quantile function."""
    edges = quantile(np.arange(1, bins) / bins)
    return fits(tally(np.searchsorted(edges, sample)), dict.fromkeys(range(bins), 1 / bins))


def agrees(mean, stderr, target):
    """Whether a mean over many runs is within 5.7 standard errors of its target."""
    assert np.isfinite(stderr), "an infinite standard error agrees with every target"
    return abs(mean - float(target)) <= stats.norm.isf(_alarm() / 2) * stderr


def same_law(first, second):
    """Whether two samples have the same law (Kolmogorov and Smirnov's test), and the same mean."""
    stderr = np.hypot(stats.sem(first), stats.sem(second))
    same_mean = agrees(np.mean(first), stderr, np.mean(second))
    return same_mean and stats.ks_2samp(first, second, method="asymp").pvalue > _alarm()
