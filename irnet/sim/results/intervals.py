"""Standard errors and 95% intervals that hold for rare events and for few runs too."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaincinv, ndtri, stdtrit

from irnet.sim.measures.quantities import Range
from irnet.sim.running.moments import Floats

_TAIL = 0.025


class _MeanAndError(NamedTuple):
    mean: float
    stderr: float | None


class Estimate(_MeanAndError):
    """A pair of a `mean` and its `stderr`, which is None after a single run.

    Attributes
    ----------
    interval
        The low and the high end of the 95% confidence interval.
    """

    interval: tuple[float, float]


class Estimates(NamedTuple):
    """Means, their standard errors unless there is one run, and intervals along a last axis."""

    mean: Floats
    stderr: Floats | None
    interval: Floats

    def at(self, place: Any) -> Estimate:
        """Return one of the estimates."""
        stderr = None if self.stderr is None else float(self.stderr[place])
        estimate = Estimate(float(self.mean[place]), stderr)
        estimate.interval = tuple(self.interval[place].tolist())
        return estimate


def estimate_means(
    mean: Floats, variance: Floats, runs: int, possible: Range, seen: tuple[Any, Any]
) -> Estimates:
    """Give errors to means, from the variance of single runs and their lowest and highest values.

    A sample that lacks its share of rare, large deviations has too small a variance as well. If
    the true mean lies δ further because of deviations of size w, the true variance is larger by
    wδ. So each end of the interval solves

        δ² = (t² variance + z² w δ) / runs,

    with Student's t and the normal z. With w = 1, this is Wilson's interval of a rare count.
    Upwards, w = 2 variance / (mean - lowest), as for a gamma law that starts at the lowest value.
    It is at least `possible.step`, and likewise downwards. A value that is 0 or 1 has the exact
    interval of Clopper and Pearson instead.
    """
    low, high, step = np.broadcast_arrays(*possible, mean)[:3]
    mean = np.clip(mean, low, high)
    room = np.stack([mean - low, high - mean], -1)
    if runs == 1:
        stderr, interval = None, np.stack([low, high], -1).astype(float)
    else:
        varied = varies(mean, variance)
        reach = np.minimum(room, np.stack([mean - seen[0], seen[1] - mean], -1))[..., ::-1]
        typical = np.divide(2 * variance[..., None], reach, np.zeros_like(room), where=reach > 0)
        unseen = np.where(varied[..., None], typical, _unknown_step(mean, room, step))
        w = np.minimum(room, np.maximum(unseen, step[..., None]))
        # Where all runs agree, the error is what one run that differed would give.
        stderr = np.where(varied, np.sqrt(variance / runs), w.max(-1) / runs)
        shift = ndtri(_TAIL) ** 2 * w / (2 * runs)
        student = stdtrit(runs - 1, _TAIL) ** 2 * variance / runs
        distance = np.minimum(room, shift + np.sqrt(shift**2 + student[..., None]))
        interval = mean[..., None] + distance * [-1, 1]
    is_frequency = (low == 0) & (high == 1) & (step == 1)
    interval[is_frequency] = _clopper_pearson(np.rint(mean[is_frequency] * runs), runs)
    return Estimates(mean, stderr, interval)


def estimate_frequencies(counts: Floats, runs: int, *, fixed: bool) -> Estimates:
    """Give errors to the shares of runs in which some events occurred."""
    share = counts / runs
    variance = share * (1 - share) * runs / max(runs - 1, 1)
    possible = Range(share, share, 0) if fixed else Range(0, 1, 1)
    return estimate_means(share, variance, runs, possible, (0, 1))


def varies(mean: Floats, variance: Floats) -> NDArray[np.bool_]:
    """Whether runs differ by more than the rounding of floats."""
    return variance > (1e-12 * mean) ** 2


def _unknown_step(mean: Floats, room: Floats, step: Floats) -> Floats:
    """Return how far a run could differ from runs that all agree, if the value has no step."""
    scale = np.where(np.isfinite(room), room, np.maximum(1, abs(mean))[..., None])
    return np.where(step[..., None] > 0, 0, scale)


def _clopper_pearson(counts: Floats, runs: int) -> Floats:
    """Return the p at which P(at least so many) = 2.5%, and that at which P(at most) = 2.5%."""
    distinct, places = np.unique(counts, return_inverse=True)
    low = np.where(distinct > 0, betaincinv(distinct, runs - distinct + 1, _TAIL), 0)
    high = np.where(distinct < runs, betaincinv(distinct + 1, runs - distinct, 1 - _TAIL), 1)
    return np.asarray(np.stack([low, high], -1)[places])
