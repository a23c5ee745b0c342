"""Monte Carlo: single networks, and measurements over many of them."""

lazy from irnet.sim.growth import grow
lazy from irnet.sim.loading import load_checkpoint
lazy from irnet.sim.results import Estimate, Histogram, Simulation, Sweep
lazy from irnet.sim.simulation import simulate
lazy from irnet.sim.tails import Tail, tail

__all__ = [
    "Estimate",
    "Histogram",
    "Simulation",
    "Sweep",
    "Tail",
    "grow",
    "load_checkpoint",
    "simulate",
    "tail",
]
