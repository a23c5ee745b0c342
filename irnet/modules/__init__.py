"""Modules of a network and their hierarchy, after Zhang (2012).

`finder` applies a method, and each method has a folder: `blocks`, `macrohubs`, `best_phi`,
`published` and `exact`. `default` chooses between the first two. They share `graph`, `search` and
`spectral`. `hierarchy` groups the modules, and `expression` makes a network of genes.
"""

lazy from irnet.modules.expression.coexpression import Coexpression, coexpression
lazy from irnet.modules.finder import METHODS, find_modules
lazy from irnet.modules.planted import Planted, block_model, nested_probabilities
lazy from irnet.modules.result import Modules
lazy from irnet.modules.scores import eigenvalue_bound, phi

__all__ = [
    "METHODS",
    "Coexpression",
    "Modules",
    "Planted",
    "block_model",
    "coexpression",
    "eigenvalue_bound",
    "find_modules",
    "nested_probabilities",
    "phi",
]
