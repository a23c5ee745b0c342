"""The exponent μ with which the mean nucleus grows, as N^μ."""

from irnet.sim.exponent.estimate import exponent, exponent_table
from irnet.sim.exponent.results import EffectiveExponent, Exponent, ExponentTable

__all__ = ["EffectiveExponent", "Exponent", "ExponentTable", "exponent", "exponent_table"]
