"""The likeliest r, and its interval.

The likelihood is evaluated at Chebyshev points of a range of r, which closes in on the peak. L is
a polynomial in r, or nearly so, and is interpolated there in place of ln L, which may be singular.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial import Chebyshev

from irnet.likelihood.curves import Curve, Likelihood
from irnet.likelihood.draws import NoEstimateError
from irnet.likelihood.history import Floats

POINTS = 33
INTERVAL_DROP = 1.920729
"""Half the 95% point of χ² with one degree of freedom: the fall of ln L at the interval's ends."""

RANGE_DROP, LEAST_RANGE_DROP = 10, 4
MOST_RANGES = 30


@dataclass(frozen=True, eq=False)
class Maximum:
    """A model's likelihood at its best r, or at the r that it was held at.

    `stderr` and `redirect_stderr` are Monte Carlo errors. `first` holds, for each network, the
    chance that each candidate came first. `curve` has the rows r, ln L and its error.
    """

    redirect: float
    log_likelihood: float
    stderr: float
    first: list[Floats]
    interval: tuple[float, float] | None = None
    redirect_stderr: float = 0.0
    curve: Floats | None = None


def held_at(likelihood: Likelihood, r: float) -> Maximum:
    """Evaluate the likelihood at one r."""
    curve = likelihood.at(r)
    return Maximum(r, float(curve.log_likelihoods[0]), curve.stderr(r), curve.first(r))


def maximize(likelihood: Likelihood) -> Maximum:
    """Find the r in [0, 1] of greatest likelihood."""
    curve = _around_peak(likelihood)
    redirects, logs = curve.redirects, curve.log_likelihoods
    if not np.isfinite(logs.max()):
        return Maximum(np.nan, -np.inf, 0.0, curve.first(0.5))
    scaled = Chebyshev.fit(redirects, np.exp(logs - logs.max()), POINTS - 1).trim(1e-13)
    ends = redirects[[0, -1]]
    turns = np.concatenate([ends, _roots_within(scaled.deriv(), ends)])
    r = float(turns[scaled(turns).argmax()])
    level = scaled(r) * np.exp(-INTERVAL_DROP)
    limits = np.concatenate([ends[scaled(ends) >= level], _roots_within(scaled - level, ends)])
    low, high = float(limits.min()), float(limits.max())
    rows = np.array([redirects, logs, curve.variances**0.5])
    if curve.exact:
        best = held_at(likelihood, r)
        return Maximum(r, best.log_likelihood, 0.0, best.first, (low, high), 0.0, rows)
    # An error in the slope moves the peak by that error over the curvature of ln L.
    moved = curve.slope_stderr(r) * max(r - low, high - r) ** 2 / (2 * INTERVAL_DROP)
    height = float(logs.max() + np.log(scaled(r)))
    return Maximum(r, height, curve.stderr(r), curve.first(r), (low, high), moved, rows)


def _around_peak(likelihood: Likelihood) -> Curve:
    """Find the range with rough curves, and then evaluate it in full."""
    low, high, peak, rough = 0.0, 1.0, 0.5, True
    for _ in range(MOST_RANGES):
        redirects = low + (high - low) * np.sin(np.linspace(0, np.pi / 2, POINTS)) ** 2
        redirects[-1] = high
        # Orders that are impossible at r = 0 or 1 would be missed by sampling there.
        column = int(np.clip(np.abs(redirects - peak).argmin(), 1, POINTS - 2))
        curve = likelihood.curve(redirects, column, rough=rough)
        logs = curve.log_likelihoods
        if not np.isfinite(logs.max()):
            settled = True
        else:
            drops, peak = logs.max() - logs, redirects[logs.argmax()]
            near = np.flatnonzero(drops < RANGE_DROP)
            open_low = low > 0 and drops[0] < LEAST_RANGE_DROP
            open_high = high < 1 and drops[-1] < LEAST_RANGE_DROP
            settled = not (open_low or open_high) and len(near) >= POINTS // 3
        if settled and (curve.exact or not rough):
            return curve
        if settled:
            rough = False
            continue
        width = high - low
        low = max(0.0, low - width) if open_low else redirects[max(near[0] - 1, 0)]
        high = min(1.0, high + width) if open_high else redirects[min(near[-1] + 1, POINTS - 1)]
    raise NoEstimateError("no answer: the peak of the likelihood did not settle")


def _roots_within(series: Chebyshev, ends: Floats) -> Floats:
    roots = series.roots()
    real = roots.real[roots.imag == 0]
    return np.asarray(real[(ends[0] <= real) & (real <= ends[1])])
