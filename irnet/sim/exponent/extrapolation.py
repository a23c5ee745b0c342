"""The limit of local slopes that approach it as an unknown power of N.

The slopes are fitted to μ + a N^-ω by generalised least squares, for each ω on a logarithmic grid.
The fits are averaged with their likelihoods as weights, so that the error covers the doubt in ω.
No correction is taken to fade more slowly than the nucleus's share of the network, N^-(1 - μ).
"""

from typing import NamedTuple

import numpy as np

from irnet.sim.running.moments import Floats

LEAST_POWER = 0.05
POWERS_TRIED = 40
DRIFT_ERRORS = 3
RANGE_ERRORS = 2


class Limit(NamedTuple):
    """An extrapolated slope. `range` is None once the slope has settled."""

    estimate: float
    stderr: float
    range: tuple[float, float] | None


def extrapolate(sizes: Floats, slopes: Floats, covariance: Floats) -> Limit:
    """Extrapolate correlated slopes to infinite size. An exponent lies between 0 and 1.

    >>> sizes = 2.0 ** np.arange(10, 18)
    >>> limit = extrapolate(sizes, 0.75 + sizes**-0.5, 1e-8 * np.eye(8))
    >>> round(limit.estimate, 3), limit.range is None
    (0.75, False)
    """
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    powers = np.geomspace(max(LEAST_POWER, 1 - slopes[-1]), 1, POWERS_TRIED)
    fits = [_fit(whiten, slopes, (sizes / sizes[-1]) ** -power) for power in powers]
    limits, variances, trends, misfits = np.array(fits).T
    # Where no single power fits, the errors grow until the best one does.
    excess = max(1, misfits.min() / (len(slopes) - 3))
    weights = np.exp((misfits.min() - misfits) / (2 * excess))
    limits = limits.clip(0, 1)
    estimate = np.average(limits, weights=weights)
    variance = np.average(excess * variances + (limits - estimate) ** 2, weights=weights)
    stderr = np.sqrt(variance)
    # It has settled if it shows no trend, or if what is left of the trend is lost in the noise.
    last_error = np.sqrt(covariance[-1, -1])
    if min(abs(trends[misfits.argmin()]), abs(estimate - slopes[-1]) / last_error) < DRIFT_ERRORS:
        return Limit(float(estimate), float(stderr), None)
    centres = np.array([estimate, slopes[-1]])
    margins = RANGE_ERRORS * np.array([stderr, last_error])
    low, high = max(0, min(centres - margins)), min(1, max(centres + margins))
    return Limit(float(estimate), float(stderr), (float(low), float(high)))


def _fit(whiten: Floats, slopes: Floats, correction: Floats) -> tuple[float, float, float, float]:
    """Return μ, its variance, the amplitude a in units of its error, and χ²."""
    design, data = whiten @ np.stack([np.ones_like(correction), correction], 1), whiten @ slopes
    (limit, amplitude), (misfit,), *_ = np.linalg.lstsq(design, data)
    limit_variance, amplitude_variance = np.linalg.inv(design.T @ design).diagonal()
    return limit, limit_variance, amplitude / np.sqrt(amplitude_variance), misfit
