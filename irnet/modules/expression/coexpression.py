"""From expression levels to a network, its modules and their hierarchy.

Our copy of Zhang (2012) lacks this step, so all of it is irnet's own.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import numpy as np

from irnet.errors import InputError, option, unknown_name
from irnet.io.matrix import ColumnRoles
from irnet.io.network import Network
from irnet.io.sample_columns import ColumnSelection
from irnet.modules import tables
from irnet.modules.expression.correlations import LinkRule
from irnet.modules.expression.eigengenes import (
    assign_to_eigengenes,
    build_eigengene_hierarchy,
    compute_eigengenes,
    drop_small_modules,
    merge_similar_modules,
)
from irnet.modules.expression.inputs import load_expression
from irnet.modules.expression.links import find_links
from irnet.modules.expression.profiles import compute_profiles
from irnet.modules.expression.significance import calibrate_link_thresholds
from irnet.modules.finder import Partition, checked_method, partition_of
from irnet.modules.graph import Array, Graph, largest_first
from irnet.modules.inputs import graph_of
from irnet.modules.result import Modules
from irnet.modules.weights import whole_multiples
from irnet.results.report import Report
from irnet.support.blas import limit_blas_threads
from irnet.support.numbers import rational

CORRELATIONS = ("pearson", "spearman")
MAX_POWER = 100


@dataclass(frozen=True, eq=False, repr=False)
class Coexpression(Modules):
    """The modules of a coexpression network. Each unassigned gene is a module of its own, last.

    Attributes
    ----------
    correlation, signed, power
        As given to `coexpression`.
    threshold
        The minimum correlation of two linked genes that have no missing value. By default, genes
        with heavy tails need a higher one.
    eigengenes
        The first principal component of each real module, as a row with a value for each sample.
    column_roles
        Which columns of the table or ``DataFrame`` were used; None for an array.
    """

    correlation: str
    signed: bool
    threshold: float
    power: float
    eigengenes: Array
    column_roles: ColumnRoles | None

    @property
    def is_isolated(self) -> Array:
        """Whether each module is a single gene that belongs to no real module."""
        return np.arange(len(self.sizes)) >= len(self.eigengenes)

    @property
    def unassigned(self) -> list[Hashable]:
        """The genes that belong to no real module."""
        return list(compress(self.network.names, self.is_isolated[self.labels]))

    def report(self) -> Report:
        report = tables.report(self, "unassigned gene")
        measure = "r" if self.signed else "|r|"
        links = f"{measure} ≥ {self.threshold:.3g} in {self.eigengenes.shape[1]:,} samples"
        columns = [("columns", self.column_roles.format())] if self.column_roles else []
        return replace(report, facts=[*columns, ("links", links), *report.facts])

    def record(self) -> dict[str, Any]:
        return super().record() | {
            "correlation": self.correlation,
            "signed": self.signed,
            "threshold": self.threshold,
            "power": self.power,
            "unassigned": self.unassigned,
            "samples": self.eigengenes.shape[1],
            "columns": self.column_roles._asdict() if self.column_roles else None,
        }


def coexpression(
    expression: Any,
    k: int | str | None = None,
    *,
    genes: Sequence[Hashable] | None = None,
    correlation: str = "pearson",
    signed: bool = False,
    threshold: float | str | None = None,
    power: float | str = 1,
    method: str | None = None,
    columns: ColumnSelection | None = None,
    drop_columns: ColumnSelection | None = None,
    transpose: bool | None = None,
    **options: Any,
) -> Coexpression:
    """Find modules of coexpressed genes, and their hierarchy.

    Parameters
    ----------
    expression
        A row for each gene and a column for each sample: a NumPy array, a pandas ``DataFrame``,
        or the path of a table. NaN marks a missing value.
    k, method
        As for `find_modules`, on the genes that have links. With either, the network's modules
        are returned as result. By default they are refined by their eigengenes.
    genes
        The names of the rows. By default they are the table's own, or else numbers from 0.
    correlation
        ``"pearson"``, or ``"spearman"`` to correlate ranks, which resists outliers.
    signed
        Link only genes that rise together. By default opposite genes are linked too.
    threshold
        Link every pair whose correlation is at least this. By default it is the value that a gene
        reaches with any other in 1% of permutations of the data, and each gene keeps at most its
        100 strongest links.
    power
        The soft power β: a link weighs its correlation to this power.
    columns, drop_columns
        In a table or a ``DataFrame``: the columns to use, or to leave out. Give names, numbers
        from 1, or ranges such as ``"S1:S24"``. By default the samples are the numeric columns
        that share one scale.
    transpose
        Whether each row is a sample. By default it is a gene, and a file that may be either is
        rejected.
    options
        For a file: the other parameters of `irnet.io.reading.read_matrix`.

    Returns
    -------
    Coexpression
        The `Modules` of the weighted network, with their ``eigengenes`` and the ``unassigned``.

    Raises
    ------
    InputError
        If the table is malformed or ambiguous, or a parameter is out of range.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> levels = rng.normal(size=(100, 40))
    >>> levels[:30] += 2 * rng.normal(size=40)
    >>> levels[30:50] += 2 * rng.normal(size=40)
    >>> result = coexpression(levels)
    >>> len(result.eigengenes), result.modules[0] == set(range(30)), 99 in result.unassigned
    (2, True, True)
    """
    correlation, exponent = str(correlation).lower(), _parse_positive(power, "power", MAX_POWER)
    if correlation not in CORRELATIONS:
        raise unknown_name("correlation", correlation, CORRELATIONS)
    method = checked_method(method)
    fixed = None if threshold is None else _parse_positive(threshold, "threshold", 1)
    names, values, column_roles = load_expression(
        expression, genes, transpose, columns=columns, drop_columns=drop_columns, **options
    )
    rows, profiles = compute_profiles(names, values, ranked=correlation == "spearman")
    rule = LinkRule(bool(signed), fixed)

    thresholds = calibrate_link_thresholds(profiles, rule)
    edges, strengths = find_links(profiles, rule, thresholds)
    weights = (strengths**exponent).clip(np.finfo(float).tiny)
    graph = Graph.simple(edges[:, 0], edges[:, 1], len(rows), weights)
    with limit_blas_threads():
        labels, used_method, hub_degree = _partition_linked_genes(graph, k, method)
        if k is None and method is None:
            labels = assign_to_eigengenes(
                profiles, merge_similar_modules(profiles, labels, rule), rule
            )
        if (labels >= 0).any():
            labels[labels >= 0] = largest_first(labels[labels >= 0])
        eigengenes = compute_eigengenes(profiles, labels)

    modules = np.full(len(names), -1)
    modules[rows] = labels
    singletons = range(len(eigengenes), len(eigengenes) + np.count_nonzero(modules < 0))
    modules[modules < 0] = singletons
    hierarchy = [*build_eigengene_hierarchy(eigengenes, rule), *singletons]
    source = f"{correlation.title()}'s {'r' if signed else '|r|'}"
    if exponent != 1:
        source += f" to the power {exponent:g}"
    network = Network(names, rows[edges], weights=weights, weight_source=source)
    integer_graph, unit = whole_multiples(graph_of(network))
    return Coexpression(
        *(
            network,
            modules,
            used_method,
            hierarchy,
            hub_degree,
            integer_graph.merged(modules),
            unit,
        ),
        correlation=correlation,
        signed=rule.signed,
        threshold=thresholds.minimum,
        power=exponent,
        eigengenes=eigengenes,
        column_roles=column_roles,
    )


def _partition_linked_genes(graph: Graph, k: int | str | None, method: str | None) -> Partition:
    """Partition the components that could hold a module, and label the other genes −1."""
    labels = drop_small_modules(graph.components)
    is_linked = labels >= 0
    if not is_linked.any():
        if k is not None:
            raise InputError(f"no genes are linked, so lower the {option('threshold')} or omit K")
        return Partition(labels, "blocks")
    result = partition_of(graph.induced(is_linked), k, method or "blocks", None)
    labels[is_linked] = result.labels
    return result._replace(labels=labels)


def _parse_positive(value: float | str, keyword: str, maximum: int) -> float:
    number = rational(value, option(keyword))
    if not 0 < number <= maximum:
        raise InputError(f"{option(keyword)} must be above 0 and at most {maximum}; got {value}")
    return float(number)
