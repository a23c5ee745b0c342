"""μ for IR trees, from a weighted sum Φ of local features and its drift GΦ.

The growth rule gives N (E[Φ(N + 1)] - E[Φ(N)]) = E[GΦ(N)] exactly. Every such mean grows as N^μ,
so E[GΦ] / E[Φ] tends to μ whatever the weights are. They decide only the noise: were Φ an
eigenfunction of G, each single tree would give μ. A pilot fits them to make the residual
GΦ - μΦ as small as it can, and the estimate comes from other runs.

The mean residual tends to a constant rather than to 0, so Φ and GΦ are both taken as differences
between the largest size and a far smaller base. What the residual has still to move beyond the
base is the bias. Its steps shrink by more than half each time that N is quadrupled, so the last
such step below the base bounds all the later ones together.

The ratio E[GΦ] / E[Φ] with fitted local weights is Can Uzay's idea:
github.com/uzay-eth/friend-tree-exponent.
"""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from irnet.model import Model
from irnet.sim.exponent.features import DRIFT, FEATURES, NUCLEUS_SIZE, VALUE, measure
from irnet.sim.exponent.means import Means
from irnet.sim.exponent.method import Conclusion, amplitude_at, halvings
from irnet.sim.exponent.results import EffectiveExponent
from irnet.sim.random.draws import Stream
from irnet.sim.running.moments import Floats
from irnet.sim.samplers import NucleusOnly

BASE_RATIO = 256
PILOT_SIZES = (256, 16_384)
PILOT_RUNS = 4096
PILOT_FITS = 2

# Changes of Φ and of the residual: from the base up, and over the last step below it.
_GROWTH, _RESIDUAL, _STEP_GROWTH, _STEP_RESIDUAL, _LEADING_COLUMNS = range(5)


class Generator(NamedTuple):
    """The estimator for trees grown to `size`, with a pilot's weights and its guess at μ."""

    size: int
    weights: Floats
    guess: float

    @property
    def sizes(self) -> tuple[int, ...]:
        """The sizes at which a run is measured. The last two are the base and the largest."""
        return (*halvings(self.size // BASE_RATIO, 4), self.size)

    def sample(self, runs: int, stream: Stream) -> Floats:
        """Return the leading columns, then the nucleus at each size, then its drift at each."""
        features = sample_features(self.sizes, runs, stream)
        values, drifts = np.einsum("srkf,f->ksr", features, self.weights)
        residuals = drifts - self.guess * values
        quarter_of_base, base, largest = -4, -2, -1
        return np.column_stack(
            [
                values[largest] - values[base],
                residuals[largest] - residuals[base],
                values[base] - values[quarter_of_base],
                residuals[base] - residuals[quarter_of_base],
                *features[:, :, VALUE, NUCLEUS_SIZE],
                *features[:, :, DRIFT, NUCLEUS_SIZE],
            ]
        )

    def conclude(self, means: Means, runs: int) -> Conclusion:
        """Correct the guess by the mean residual."""
        shares = means.ratios(slice(_LEADING_COLUMNS), slice(_GROWTH, _GROWTH + 1))
        correction = shares.values[_RESIDUAL]
        # The step is that of the residual at the corrected μ.
        mix = np.zeros((1, _LEADING_COLUMNS))
        mix[0, _STEP_RESIDUAL], mix[0, _STEP_GROWTH] = 1, -correction
        step = shares.mapped(mix @ shares.values, mix)
        middle = _LEADING_COLUMNS + len(self.sizes)
        effective = means.ratios(slice(middle, None), slice(_LEADING_COLUMNS, middle))
        estimate, stderr = self.guess + correction, shares.stderrs[_RESIDUAL]
        bias = abs(step.values[0]) + step.stderrs[0]
        nucleus = means.part(slice(_LEADING_COLUMNS, middle))
        return Conclusion(
            estimate=estimate,
            stderr=stderr,
            bias=bias,
            range=None,
            amplitude=amplitude_at(self.size, nucleus, estimate, stderr + bias),
            effective=[
                *map(
                    EffectiveExponent, self.sizes, effective.values, effective.stderrs, strict=True
                )
            ],
        )


def fit_weights(stream: Stream) -> tuple[Floats, float]:
    """Run a pilot, and return the `weights` and the `guess` of a `Generator`.

    At a given μ, least squares finds the weights with the least variance of the residual for a
    given mean drift. They in turn give a better μ. The first μ is that of the nucleus size alone.
    """
    features = sample_features(PILOT_SIZES, PILOT_RUNS, stream)
    values, drifts = (features[1] - features[0]).swapaxes(0, 1)
    weights = np.eye(FEATURES)[NUCLEUS_SIZE]
    mean_values, mean_drifts = values.mean(0), drifts.mean(0)
    # More threads would only spin, on cores that the user may not have offered.
    with threadpool_limits(1):
        for _ in range(PILOT_FITS):
            residuals = drifts - values * (mean_drifts @ weights) / (mean_values @ weights)
            # The monomials are nearly dependent, and normal equations would lose twelve digits.
            factor = np.asarray(np.linalg.qr(residuals - residuals.mean(0), mode="r"))
            weights = np.linalg.solve(factor, np.linalg.solve(factor.T, mean_drifts))
    weights *= mean_values[NUCLEUS_SIZE] / (mean_values @ weights)
    return weights, (mean_drifts @ weights) / (mean_values @ weights)


def sample_features(sizes: tuple[int, ...], runs: int, stream: Stream) -> Floats:
    """Grow trees, and return an array indexed by size, run, value or drift, and feature."""
    batch = NucleusOnly(Model(), sizes).draw(runs, stream, keep_graphs=True)
    features = np.empty((len(sizes), runs, 2, FEATURES))
    for index, at_size in enumerate(features):
        measure(batch.snapshots(index), at_size)
    return features
