"""Fit growth rules to real networks: likelihoods rank them, and simulation checks the best."""

from irnet.fitting.fitting import fit
from irnet.fitting.results import Fit

__all__ = ["Fit", "fit"]
