"""μ for any model, from the slopes of log E[nucleus] against log N over each doubling of N."""

from typing import NamedTuple

import numpy as np

from irnet.model import Model
from irnet.sim.exponent.extrapolation import extrapolate
from irnet.sim.exponent.means import Means
from irnet.sim.exponent.method import Conclusion, amplitude_at, halvings
from irnet.sim.exponent.results import EffectiveExponent
from irnet.sim.random.draws import Stream
from irnet.sim.running.moments import Floats
from irnet.sim.samplers import nucleus_sizes

FITTED_DOUBLINGS = 8


class Slopes(NamedTuple):
    """The estimator for networks of a model that are grown to `size`."""

    model: Model
    size: int

    @property
    def sizes(self) -> list[int]:
        """The sizes at which a run is measured."""
        return halvings(self.size, 2 * self.model.start.size)

    def sample(self, runs: int, stream: Stream) -> Floats:
        """Return the nucleus of each run at each size."""
        return nucleus_sizes(self.model, self.sizes, runs, stream).astype(float)

    def conclude(self, means: Means, runs: int) -> Conclusion:
        """Extrapolate the last slopes. The bias is how far that moves the very last."""
        # A nucleus that was the same in every run is still unknown by one node in one run.
        means = means._replace(covariance=means.covariance + np.eye(len(self.sizes)) / runs**2)
        logs = np.log(self.sizes)
        differences = np.diff(np.eye(len(logs)), axis=0) / np.diff(logs)[:, None]
        slopes = means.mapped(differences @ np.log(means.values), differences / means.values)
        middles = np.exp((logs[1:] + logs[:-1]) / 2)
        last = slice(-FITTED_DOUBLINGS, None)
        limit = extrapolate(middles[last], slopes.values[last], slopes.covariance[last, last])
        bias = abs(limit.estimate - slopes.values[-1])
        amplitude = amplitude_at(self.size, means, limit.estimate, limit.stderr + bias)
        return Conclusion(
            estimate=limit.estimate,
            stderr=limit.stderr,
            bias=bias,
            range=limit.range,
            amplitude=None if limit.range else amplitude,
            effective=[
                *map(
                    EffectiveExponent,
                    map(round, middles),
                    slopes.values,
                    slopes.stderrs,
                    strict=True,
                )
            ],
        )
