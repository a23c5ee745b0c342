"""The results of `simulate`: estimates with their errors and intervals, and their tables."""

from irnet.sim.results.histogram import Histogram
from irnet.sim.results.intervals import Estimate
from irnet.sim.results.simulation import Simulation
from irnet.sim.results.sweep import Sweep

__all__ = ["Estimate", "Histogram", "Simulation", "Sweep"]
