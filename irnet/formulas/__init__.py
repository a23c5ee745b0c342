"""Formulas for all N: the probabilities of graph families, and means and variances.

`checking` reads a user's formula and compares it with what `deriving` gets from the growth rule.
`algebra` solves and certifies the recurrences, and knows nothing of graphs.
"""

from irnet.formulas.checking.check import check
from irnet.formulas.checking.verdicts import Check
from irnet.formulas.deriving.derivation import Derivation
from irnet.formulas.deriving.derive import derive
from irnet.formulas.deriving.two_hubs import TwoHubs

__all__ = ["Check", "Derivation", "TwoHubs", "check", "derive"]
