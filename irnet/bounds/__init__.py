"""Proved bounds on the nucleus exponent μ of IR. docs/proof.md has the theorem and its proof."""

lazy from irnet.bounds.proving import exponent_bounds
lazy from irnet.bounds.results import ExponentBounds

__all__ = ["ExponentBounds", "exponent_bounds"]
