"""What the engines share: growth rules, observables, and small graphs as plain values."""

from irnet.model.branches import Arithmetic
from irnet.model.model import Model
from irnet.model.moves import Net
from irnet.model.numbering import shape_of
from irnet.model.replay import TwinGraph
from irnet.model.rules import Rule

__all__ = ["Arithmetic", "Model", "Net", "Rule", "TwinGraph", "shape_of"]
