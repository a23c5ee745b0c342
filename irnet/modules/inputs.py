"""Check what the user gives, and put the nodes in an order that depends only on their names."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from irnet.errors import InputError, option, setting, unknown_name
from irnet.io.network import Network
from irnet.modules.graph import Array, Graph
from irnet.support.numbers import whole_number
lazy from irnet.io.reading import read_network

NEGATIVE_WEIGHTS = ("drop", "absolute")


def checked_network(
    graph: Any, weights: bool | str, negative: str | None = None, **options: Any
) -> Network:
    """Return the simple graph, which has nodes, and positive weights if any.

    If `graph` is a path, `options` are passed to `read_network`.
    """
    if negative not in (None, *NEGATIVE_WEIGHTS):
        raise unknown_name("treatment of negative weights", str(negative), NEGATIVE_WEIGHTS)
    if isinstance(graph, str | PathLike):
        network = read_network(graph, False, weights=weights, **options)
    elif options:
        raise InputError(f"{option(min(options))} does not apply to a {type(graph).__name__}")
    else:
        network = Network.of(graph, weights=weights)
    if network.size == 0:
        raise InputError("the graph is empty: it has no nodes")
    if network.weights is None:
        return network
    if not np.isfinite(network.weights).all():
        raise InputError("every weight must be a finite number")
    values = np.abs(network.weights) if negative == "absolute" else network.weights
    if negative is None and values.min(initial=0) < 0:
        raise InputError(
            f"{np.count_nonzero(values < 0):,} of the weights are negative. For "
            f"{option('negative')} choose drop, to leave those edges out, or absolute, to ignore "
            f"the signs; or ignore all the weights with {setting('weights', False)}"
        )
    if values is network.weights and (values > 0).all():
        return network
    return replace(network, edges=network.edges[values > 0], weights=values[values > 0])


def checked_count(k: int | str, size: int) -> int:
    """Return a number of modules that `size` nodes can fill."""
    count = whole_number(k, "K", least=1)
    if count > size:
        raise InputError(f"K must be at most the number of nodes, {size:,}, not {k}")
    return count


def graph_of(network: Network, ranks: Array | None = None) -> Graph:
    """Return a network's graph, with its nodes in the network's order or at these ranks."""
    tails, heads = network.edges.T if ranks is None else ranks[network.edges.T]
    return Graph.simple(tails, heads, network.size, network.weights)


def ranks_of(names: Sequence[Hashable]) -> Array | None:
    """Return each name's place in an order that ignores the one given, or None if they agree.

    Names sort by length and then as text, so that numbers sort alike as text and as integers.
    """
    if isinstance(names, range) and names == range(len(names)):
        return None
    texts = list(map(str, names))
    if len(set(texts)) < len(texts):
        texts = list(map(repr, names))
    by_text = np.array(sorted(range(len(texts)), key=texts.__getitem__))
    lengths = np.fromiter(map(len, texts), np.int32, len(texts))
    ranks = np.empty(len(texts), np.intp)
    ranks[by_text[np.argsort(lengths[by_text], kind="stable")]] = np.arange(len(texts))
    return ranks
