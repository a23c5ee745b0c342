"""The lower tail of the largest degree, P(k_max ≤ K), by sequential Monte Carlo."""

from irnet.sim.tails.estimate import tail
from irnet.sim.tails.result import Tail

__all__ = ["Tail", "tail"]
