"""Exact ensembles, laws, and the probability of one graph."""

lazy from irnet.enumerate.classes import Ensemble, Ensembles, Realization, ensemble, ensembles
lazy from irnet.enumerate.distributions import JointLaw, Law
lazy from irnet.enumerate.laws import joint_law, law
lazy from irnet.enumerate.single import GraphProbability, probability

__all__ = [
    "Ensemble",
    "Ensembles",
    "GraphProbability",
    "JointLaw",
    "Law",
    "Realization",
    "ensemble",
    "ensembles",
    "joint_law",
    "law",
    "probability",
]
