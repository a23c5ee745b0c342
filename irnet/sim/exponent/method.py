"""What the two ways of estimating μ have in common."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from irnet.sim.exponent.means import Means
from irnet.sim.exponent.results import Amplitude, EffectiveExponent
from irnet.sim.random.draws import Stream
from irnet.sim.running.moments import Floats


class Conclusion(NamedTuple):
    """What a method makes of its runs. `Exponent` describes the fields."""

    estimate: float
    stderr: float
    bias: float
    range: tuple[float, float] | None
    amplitude: Amplitude | None
    effective: Sequence[EffectiveExponent]


class Method(Protocol):
    """Measures runs, and concludes from their means. It pickles, to reach other processes."""

    def sample(self, runs: int, stream: Stream) -> Floats:
        """Return a row of measurements for each run."""

    def conclude(self, means: Means, runs: int) -> Conclusion:
        """Estimate μ from the means of those rows."""


def amplitude_at(size: int, nucleus: Means, exponent: float, doubt: float) -> Amplitude:
    """Return E[nucleus]/N^μ from the last of these means, where `doubt` is the error of μ."""
    value = nucleus.values[-1] / size**exponent
    relative = math.hypot(nucleus.stderrs[-1] / nucleus.values[-1], math.log(size) * doubt)
    return Amplitude(value, value * relative)


def halvings(largest: int, smallest: int) -> list[int]:
    """Return a size with its half, its quarter and so on, in ascending order.

    >>> halvings(100, 10)
    [12, 25, 50, 100]
    """
    return [largest >> step for step in reversed(range((largest // smallest).bit_length()))]
