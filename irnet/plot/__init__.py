"""Figures. Each function takes a result and returns matplotlib axes."""

lazy from irnet.plot.classes import realizations
lazy from irnet.plot.curves import families, nucleus
lazy from irnet.plot.degree_laws import RANKS, collapse, degrees, max_degree, max_degree_tail
lazy from irnet.plot.fits import fit
lazy from irnet.plot.hierarchies import hierarchy
lazy from irnet.plot.networks import network
lazy from irnet.plot.nuclei import large_tree
lazy from irnet.plot.recipes import figure
lazy from irnet.plot.saving import save

__all__ = [
    "RANKS",
    "collapse",
    "degrees",
    "families",
    "figure",
    "fit",
    "hierarchy",
    "large_tree",
    "max_degree",
    "max_degree_tail",
    "network",
    "nucleus",
    "realizations",
    "save",
]
