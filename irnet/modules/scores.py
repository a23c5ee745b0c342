"""Score a partition of your own, and bound the score of any."""

from collections.abc import Hashable, Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from irnet.errors import InputError
from irnet.modules.graph import compact
from irnet.modules.inputs import checked_count, checked_network, graph_of
from irnet.modules.published.spectrum import Spectrum
from irnet.modules.search.objectives import exact_phi
from irnet.modules.weights import scaled, whole_multiples
from irnet.support.blas import limit_blas_threads


def phi(
    graph: Any, partition: Iterable[Iterable[Hashable]], *, weights: bool | str = True
) -> Fraction:
    """Return Φ = Σ_k (L_kk − Σ_{l≠k} L_kl)/N_k of a partition.

    Parameters
    ----------
    graph, weights
        As for `find_modules`.
    partition
        The node names of each module. Every node is in exactly one.

    Returns
    -------
    Fraction
        Φ, exactly. Weights count as the decimals that they print as.

    Examples
    --------
    >>> import networkx as nx
    >>> phi(nx.path_graph(6), [{0, 1, 2}, {3, 4, 5}])
    Fraction(2, 1)
    """
    network = checked_network(graph, weights)
    unplaced = {name: node for node, name in enumerate(network.names)}
    labels = np.empty(network.size, np.intp)
    for label, module in enumerate(partition):
        for name in module:
            if name not in unplaced:
                raise InputError(f"node {name!r} is not in the graph, or is in two modules")
            labels[unplaced.pop(name)] = label
    if unplaced:
        raise InputError(f"node {next(iter(unplaced))!r} is in no module")
    whole, unit = whole_multiples(graph_of(network))
    return exact_phi(whole.merged(compact(labels))) * unit


def eigenvalue_bound(graph: Any, k: int, *, weights: bool | str = True) -> float:
    """Return the sum of the `k` largest eigenvalues of 2A − D.

    Parameters
    ----------
    graph, weights
        As for `find_modules`.
    k
        The number of modules.

    Returns
    -------
    float
        A bound that no Φ of `k` modules passes.

    Examples
    --------
    >>> import networkx as nx
    >>> round(eigenvalue_bound(nx.barbell_graph(5, 0), 2), 4)
    7.7378
    """
    links = graph_of(checked_network(graph, weights))
    count = checked_count(k, links.order)
    with limit_blas_threads():
        values, _ = Spectrum(scaled(links), count).leading(count)
    return float(values.sum() * links.weights.max(initial=0))
