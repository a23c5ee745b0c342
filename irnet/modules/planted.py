"""Draw networks from the block model of Zhang (2012), with or without a hierarchy.

networkx's generator walks over every pair of nodes, which rules out large networks. Here each
pair of modules draws its number of links, and then which node pairs get them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
lazy import networkx as nx

from irnet.errors import InputError
from irnet.io.network import Network
from irnet.modules.graph import Array
from irnet.modules.hierarchy.nesting import Hierarchy, leaves_of
from irnet.support.numbers import whole_number
from irnet.support.resources import require_memory

BYTES_PER_ITEM = 64


@dataclass(frozen=True, eq=False)
class Planted:
    """A drawn network on the nodes ``0 .. N-1``, and the module that each node was given."""

    network: Network
    labels: Array

    @property
    def modules(self) -> list[set[int]]:
        """The nodes of each module that has any."""
        return [set(np.flatnonzero(self.labels == k).tolist()) for k in np.unique(self.labels)]

    def graph(self) -> nx.Graph:
        """Return a networkx graph, with each node's ``module`` as an attribute."""
        graph = self.network.to_networkx()
        graph.add_nodes_from((node, {"module": k}) for node, k in enumerate(self.labels.tolist()))
        return graph


def block_model(
    sizes: int | Sequence[int],
    probabilities: Any,
    *,
    shares: Sequence[float] | None = None,
    rng: Any = None,
) -> Planted:
    """Draw a network in which nodes of modules i and j are linked with probability P_ij.

    Parameters
    ----------
    sizes
        The size of each module; or the number of nodes, each of which then draws its module, as
        in the paper.
    probabilities
        The symmetric K×K matrix P. `nested_probabilities` builds one with a hierarchy.
    shares
        The probability that a node draws each module. They are equal by default.
    rng
        A seed, or anything else that `numpy.random.default_rng` takes.

    Returns
    -------
    Planted
        The network, and the module of each node.

    Examples
    --------
    >>> planted = block_model([3, 2], [[1, 0], [0, 1]])
    >>> planted.modules, sorted(planted.graph().edges)
    ([{0, 1, 2}, {3, 4}], [(0, 1), (0, 2), (1, 2), (3, 4)])
    """
    rng = np.random.default_rng(rng)
    matrix = _checked(probabilities)
    if np.ndim(sizes) == 0:
        order = whole_number(sizes, "the number of nodes", least=1)
        require_memory(order * BYTES_PER_ITEM, "this block model")
        counts = rng.multinomial(order, _checked_shares(shares, len(matrix)))
    elif shares is not None or np.shape(sizes) != (len(matrix),):
        raise InputError(f"give {len(matrix)} module sizes, or a number of nodes and its shares")
    else:
        counts = np.array([whole_number(size, "a module's size") for size in np.asarray(sizes)])
    expected = counts @ matrix @ counts / 2 + counts.sum()
    require_memory(int(expected) * BYTES_PER_ITEM, "this block model")

    pairs = np.triu(np.outer(counts, counts), 1) + np.diag(counts * (counts - 1) // 2)
    links, firsts = rng.binomial(pairs, matrix), np.cumsum(counts) - counts
    found = [np.empty((0, 2), np.int64)]
    for i, j in zip(*links.nonzero(), strict=True):
        chosen = rng.choice(pairs[i, j], links[i, j], replace=False, shuffle=False)
        steps, tails = np.divmod(chosen, counts[i])
        # Within a module, pair number s·n + u joins u to the node s + 1 places on round a ring.
        heads = (tails + steps + 1) % counts[i] if i == j else steps
        found.append(np.column_stack([firsts[i] + tails, firsts[j] + heads]))
    edges, labels = np.concatenate(found), np.repeat(np.arange(len(counts)), counts)
    if np.ndim(sizes) == 0:
        places = rng.permutation(len(labels))
        edges, labels = places[edges], labels[np.argsort(places)]
    return Planted(Network(range(len(labels)), edges), labels)


def nested_probabilities(hierarchy: Hierarchy, levels: Sequence[float]) -> Array:
    """Return the matrix P of a hierarchy.

    Parameters
    ----------
    hierarchy
        Nested lists of the module indices ``0 .. K-1``.
    levels
        P inside a module, then between the parts of the deepest lists, and so on up to the top.

    Returns
    -------
    numpy.ndarray
        The symmetric K×K matrix, for `block_model`.

    Examples
    --------
    >>> nested_probabilities([[0, 1], 2], [0.5, 0.1, 0.01]).tolist()
    [[0.5, 0.1, 0.01], [0.1, 0.5, 0.01], [0.01, 0.01, 0.5]]
    """
    modules = leaves_of(hierarchy)
    if sorted(modules) != list(range(len(modules))):
        raise InputError("a hierarchy must hold each of the modules 0 to K-1 once")
    tiers = [[hierarchy]]
    while deeper := [part for group in tiers[-1] for part in group if isinstance(part, list)]:
        tiers.append(deeper)
    if len(levels) != len(tiers) + 1:
        raise InputError(f"this hierarchy needs {len(tiers) + 1} probabilities, not {len(levels)}")
    matrix = np.empty((len(modules), len(modules)))
    for groups, probability in zip(tiers, reversed(levels), strict=False):
        for members in map(leaves_of, groups):
            matrix[np.ix_(members, members)] = probability
    np.fill_diagonal(matrix, levels[0])
    return _checked(matrix)


def _checked(probabilities: Any) -> Array:
    try:
        matrix = np.array(probabilities, float, ndmin=2)
    except TypeError, ValueError:
        raise InputError("P must be a square matrix of numbers") from None
    if not ((matrix >= 0) & (matrix <= 1)).all():
        raise InputError("every P_ij must be from 0 to 1")
    if matrix.ndim != 2 or not np.array_equal(matrix, matrix.T):
        raise InputError("P must be a symmetric square matrix")
    return matrix


def _checked_shares(shares: Sequence[float] | None, count: int) -> Array:
    weights = np.full(count, 1 / count) if shares is None else np.array(shares, float)
    if weights.shape != (count,) or weights.min() < 0 or not np.isclose(weights.sum(), 1):
        raise InputError(f"the shares must be {count} probabilities that add up to 1")
    return weights / weights.sum()
