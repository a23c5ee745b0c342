"""Find the modules of a network by any of the methods."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from irnet.errors import InputError, notify, option, unknown_name
from irnet.modules.best_phi.partition import phi_partition
from irnet.modules.blocks.partition import block_partition
from irnet.modules.default import default_partition
from irnet.modules.exact.partition import exact_partition
from irnet.modules.graph import Array, Graph, count_of, intersection, largest_first
from irnet.modules.hierarchy.groups import hierarchy_of
from irnet.modules.inputs import checked_count, checked_network, graph_of, ranks_of
from irnet.modules.macrohubs.partition import hub_partition, least_hub_degrees
from irnet.modules.published.partition import published_partition
from irnet.modules.result import Modules
from irnet.modules.search.objectives import exact_phi
from irnet.modules.weights import scaled, whole_multiples
from irnet.support.blas import limit_blas_threads
from irnet.support.numbers import rational

METHODS = ("blocks", "macrohubs", "phi", "published", "exact")


class Partition(NamedTuple):
    """Each node's module, the method that was used, and the least degree of its macrohubs."""

    labels: Array
    method: str
    hub_degree: int | None = None


def find_modules(
    graph: Any,
    k: int | str | None = None,
    *,
    method: str | None = None,
    min_share: Fraction | float | str | None = None,
    weights: bool | str = True,
    negative: str | None = None,
    **options: Any,
) -> Modules:
    """Partition a network into modules, and join the modules into a hierarchy.

    The partition depends on the graph and its node names alone: not on their order, on the unit
    of the weights, or on chance.

    Parameters
    ----------
    graph
        The path of a graph file, a networkx or igraph graph, a SciPy or NumPy adjacency matrix, an
        array of edges, or a `Network`. Direction, loops and repeated edges are dropped, with a
        notice.
    k
        The number of modules. By default the method chooses it.
    method
        ``"blocks"`` for the groups of a block model, ``"macrohubs"`` for one module to each
        macrohub, ``"phi"`` for the best Φ that can be found, ``"published"`` for the method of
        Zhang (2012), or ``"exact"`` for the greatest Φ of a graph of up to 20 nodes. By default
        each component gets blocks or macrohubs, whichever describes it more briefly.
    min_share
        Give one module to each node whose degree is at least 4, and above this share of its
        component's nodes.
    weights
        Whether to use the edges' weights, or the name of the attribute or column that holds them.
    negative
        ``"drop"`` leaves out edges of negative weight, and ``"absolute"`` ignores their sign. By
        default they are rejected.
    options
        For a file: the parameters of `irnet.io.reading.read_network`, such as `columns`.

    Returns
    -------
    Modules
        The modules, their Φ, link probabilities and hierarchy.

    Raises
    ------
    InputError
        If the graph has no node, `k` is out of range, or the graph is too large for the method.

    Examples
    --------
    >>> import networkx as nx
    >>> found = find_modules(nx.barbell_graph(5, 0))
    >>> found.modules
    [{0, 1, 2, 3, 4}, {5, 6, 7, 8, 9}]
    >>> found.phi, found.probability(0, 1), found.hierarchy
    (Fraction(38, 5), Fraction(1, 25), [0, 1])
    """
    network = checked_network(graph, weights, negative, **options)
    ranks = ranks_of(network.names)
    ordered = graph_of(network, ranks)
    labels, method, hub_degree = partition_of(ordered, k, method, min_share)
    labels = largest_first(labels)
    whole, unit = whole_multiples(ordered)
    merged = whole.merged(labels)
    hierarchy = hierarchy_of(whole, labels, merged)
    labels = labels if ranks is None else labels[ranks]
    return Modules(network, labels, method, hierarchy, hub_degree, merged, unit)


def partition_of(
    graph: Graph, k: int | str | None, method: str | None, min_share: Fraction | float | str | None
) -> Partition:
    """Check the settings of `find_modules`, and apply the method that they ask for."""
    method = checked_method(method)
    count = None if k is None else checked_count(k, graph.order)
    with limit_blas_threads():
        if method == "macrohubs" or min_share is not None:
            return _by_macrohubs(graph, _checked_share(min_share, method, count))
        if count is not None:
            return _with_count(graph, count, method)
        return _by_default(graph) if method is None else _with_any_count(graph, method)


def checked_method(method: str | None) -> str | None:
    """Return a method's name as `METHODS` spells it."""
    if method is not None and str(method).lower() not in METHODS:
        raise unknown_name("method", str(method), METHODS)
    return method and method.lower()


def _by_default(graph: Graph) -> Partition:
    """The method reported is that of the largest component."""
    least, largest = least_hub_degrees(graph, None), _largest_component(graph)
    is_hub = graph.degrees >= least[graph.components]
    labels, has_hubs = default_partition(graph, is_hub)
    # Both methods leave a tree with a single hub whole, and a tree has no blocks to speak of.
    if has_hubs[largest] or (graph.is_forest and (graph.components[is_hub] == largest).sum() < 2):
        return Partition(labels, "macrohubs", int(least[largest]))
    return Partition(labels, "blocks")


def _by_macrohubs(graph: Graph, share: Fraction | None) -> Partition:
    least = least_hub_degrees(graph, share)
    labels = hub_partition(graph, graph.degrees >= least[graph.components])
    return Partition(labels, "macrohubs", int(least[_largest_component(graph)]))


def _with_any_count(graph: Graph, method: str) -> Partition:
    labels = _labels(graph, None, method)
    assert labels is not None
    parted = intersection(labels, graph.components) if graph.components.any() else labels
    if method == "exact":
        # The greatest Φ can need a module that spans components, to dilute a negative term.
        whole, _ = whole_multiples(graph)
        parted = max(parted, labels, key=lambda each: exact_phi(whole.merged(each)))
    return Partition(parted, method)


def _with_count(graph: Graph, count: int, asked: str | None) -> Partition:
    method = asked or ("phi" if graph.is_forest else "blocks")
    if count in (1, graph.order):
        return Partition(np.arange(graph.order) % count, method)
    if (labels := _labels(graph, count, method)) is not None:
        return Partition(labels, method)
    if asked:
        notify(f"the graph has too few cycles to show {count:,} blocks, so phi was used")
    return _with_count(graph, count, "phi")


def _labels(graph: Graph, count: int | None, method: str) -> Array | None:
    if method == "blocks":
        return block_partition(graph, count)
    if method == "exact":
        return exact_partition(whole_multiples(graph)[0], count)
    return {"phi": phi_partition, "published": published_partition}[method](scaled(graph), count)


def _largest_component(graph: Graph) -> int:
    return int(np.bincount(graph.components).argmax()) if count_of(graph.components) > 1 else 0


def _checked_share(
    min_share: Fraction | float | str | None, method: str | None, count: int | None
) -> Fraction | None:
    if count is not None:
        raise InputError("macrohubs decide the number of modules themselves, and take no K")
    if min_share is None:
        return None
    if method not in (None, "macrohubs", "phi"):
        raise InputError(f"{option('min_share')} goes with the method macrohubs, not {method}")
    share = rational(min_share, "the least share of a macrohub")
    if not 0 <= share < 1:
        raise InputError(
            f"the least share of a macrohub must be from 0 to below 1, not {min_share}"
        )
    return share
