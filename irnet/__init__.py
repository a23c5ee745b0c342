"""Networks grown by isotropic redirection: a newcomer joins a random neighbour of a random node.

Exact answers come from listing every network, and from formulas that are proved:

>>> import irnet
>>> irnet.law(6, "nucleus").mean
Fraction(647, 360)
>>> irnet.derive("star").exact(101)
Fraction(1, 50)

Every function takes a `Model`: one of the named growth rules, or your own function of a `Net`.

>>> def two_steps(net):
...     return net.neighbour(net.neighbour(net.node()))
>>> irnet.grow(1000, model=irnet.Model(rule=two_steps), rng=1).number_of_edges()
999

=====================================  ====================================================
`ensemble`, `law`, `probability`       every class, a distribution, or one graph, exactly
`derive`, `check`, `audit`             closed forms, your conjectures, the papers' claims
`grow`, `simulate`, `tail`             one network, means with intervals, rare events
`exponent`, `exponent_bounds`          the nucleus exponent μ, estimated and proved
`load_checkpoint`                      the finished runs in a checkpoint of any of those
`fit`, `estimate_probability`          which rule grew a real tree, and from which node
`find_modules`, `coexpression`         modules and their hierarchy
`read_graph`, `write_graph`, `plot`    graph files and figures
=====================================  ====================================================

A result prints as a table, and has `render`, `save` and `to_pandas`. Bad input raises `InputError`.
"""

lazy from irnet import enumerate as enumerate
lazy from irnet import families, formulas, modules, plot, sim, verify
lazy from irnet import io as io
lazy from irnet.bounds import ExponentBounds, exponent_bounds
lazy from irnet.enumerate import (
    Ensemble,
    Ensembles,
    GraphProbability,
    JointLaw,
    Law,
    Realization,
    ensemble,
    ensembles,
    joint_law,
    law,
    probability,
)
lazy from irnet.errors import ExactnessError, InputError, Notice, TooLargeError
lazy from irnet.fitting import Fit, fit
lazy from irnet.formulas import Check, Derivation, TwoHubs, check, derive
lazy from irnet.io.network import Network
lazy from irnet.io.reading import read_graph
lazy from irnet.io.writing import write_graph
lazy from irnet.likelihood import ProbabilityEstimate, estimate_probability
lazy from irnet.model import Model, Net
lazy from irnet.model.nucleus import Nucleus
lazy from irnet.modules import Coexpression, Modules, coexpression, find_modules
lazy from irnet.sim import Tail, grow, load_checkpoint, simulate, tail
lazy from irnet.sim.exponent import Exponent, ExponentTable, exponent, exponent_table
lazy from irnet.sim.results import Estimate, Histogram, Simulation, Sweep
lazy from irnet.support.progress import show_progress
lazy from irnet.verify import Audit, audit
lazy from irnet.version import __version__

# A star import must not hide the built-in enumerate, nor the standard io.
__all__ = [
    "Audit",
    "Check",
    "Coexpression",
    "Derivation",
    "Ensemble",
    "Ensembles",
    "Estimate",
    "ExactnessError",
    "Exponent",
    "ExponentBounds",
    "ExponentTable",
    "Fit",
    "GraphProbability",
    "Histogram",
    "InputError",
    "JointLaw",
    "Law",
    "Model",
    "Modules",
    "Net",
    "Network",
    "Notice",
    "Nucleus",
    "ProbabilityEstimate",
    "Realization",
    "Simulation",
    "Sweep",
    "Tail",
    "TooLargeError",
    "TwoHubs",
    "__version__",
    "audit",
    "check",
    "coexpression",
    "derive",
    "ensemble",
    "ensembles",
    "estimate_probability",
    "exponent",
    "exponent_bounds",
    "exponent_table",
    "families",
    "find_modules",
    "fit",
    "formulas",
    "grow",
    "joint_law",
    "law",
    "load_checkpoint",
    "modules",
    "plot",
    "probability",
    "read_graph",
    "show_progress",
    "sim",
    "simulate",
    "tail",
    "verify",
    "write_graph",
]
