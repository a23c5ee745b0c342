"""The samplers, which grow many independent networks of a model."""

lazy from irnet.sim.samplers.choice import SAMPLERS, choose_sampler, nucleus_sizes
lazy from irnet.sim.samplers.interface import Batch, Sampler
lazy from irnet.sim.samplers.node_by_node import NodeByNode
lazy from irnet.sim.samplers.nucleus.sampler import NucleusOnly

__all__ = [
    "SAMPLERS",
    "Batch",
    "NodeByNode",
    "NucleusOnly",
    "Sampler",
    "choose_sampler",
    "nucleus_sizes",
]
