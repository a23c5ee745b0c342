"""A simple graph as arrays: what files are read into, and written from."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import networkx as nx
lazy from scipy.sparse import csr_array

from irnet.errors import InputError, notify, setting
lazy from irnet.io.converting import listing_of
lazy from irnet.io.table import Column

Edges = NDArray[np.integer[Any]]
Weights = NDArray[np.float64]
Attributes = Mapping[str, Any]
"""For each title, a list or an array with a value for every node; None where it is unset."""


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """A graph with no loops and no repeated edges. The constructor takes that on trust.

    Parameters
    ----------
    names
        The name of each node: text if it was read from a file, ``range(n)`` if it was grown.
    edges
        An integer array of shape (E, 2), of positions in `names`.
    directed
        Whether each edge runs from its first node to its second.
    weights
        A number other than 0 for each edge, or None if all are 1.
    weight_source
        Where the weights were found, such as ``"column 3"``.
    attributes
        For each title, a value for every node: text, a number, a truth value or None.
    used_columns
        If it was read from a table, the column of each role, by name or else by number from 1:
        ``{"source": "from", "target": "to", "weight": "3"}``.

    Examples
    --------
    >>> network = Network(["a", "b", "c"], np.array([[1, 0], [2, 0]]))
    >>> network
    Network(3 nodes, 2 edges, undirected)
    >>> list(network.to_networkx().edges)
    [('a', 'b'), ('a', 'c')]
    """

    names: Sequence[Hashable]
    edges: Edges
    directed: bool = False
    weights: Weights | None = None
    weight_source: str = ""
    attributes: Attributes = field(default_factory=dict)
    used_columns: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, graph: Any, *, directed: bool = False, weights: bool | str = True) -> Network:
        """Return the simple graph under any other. One `Notice` reports all that is dropped.

        Parameters
        ----------
        graph
            A networkx or igraph graph, a square matrix of SciPy, NumPy or pandas, an integer
            array of edges with shape (E, 2), or a `Network`.
        directed
            Keep the direction of the edges, if they have one.
        weights
            True for the attribute ``weight`` or a matrix's entries, False for no weights, or the
            name of another attribute.

        Returns
        -------
        Network
            Edges of weight 0 are left out, and the weights of repeated edges are added up.

        Examples
        --------
        >>> Network.of(np.array([[0, 2, 0], [2, 0, 5], [0, 5, 0]])).weights
        array([2., 5.])
        """
        if isinstance(graph, Network) and weights is True and (directed or not graph.directed):
            return graph
        return listing_of(graph, weights).simplified("the graph", directed=directed)

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.names)

    @property
    def degrees(self) -> NDArray[np.intp]:
        """The number of edges at each node, whatever their direction and weight."""
        return np.bincount(self.edges.ravel(), minlength=self.size)

    def to_networkx(self) -> nx.Graph:
        """Return a networkx ``Graph``, or a ``DiGraph``, with the weights and attributes."""
        graph = nx.DiGraph() if self.directed else nx.Graph()
        graph.add_nodes_from(self.names)
        for title, values in self.attributes.items():
            named = zip(self.names, values, strict=True)
            nx.set_node_attributes(graph, {n: v for n, v in named if v is not None}, title)
        name = list(self.names).__getitem__
        ends = [map(name, column) for column in self.edges.T.tolist()]
        if self.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def to_sparse(self, dtype: Any = np.float64) -> csr_array:
        """Return the matrix of weights: symmetric, or with a row for each source if directed."""
        ends = self.edges if self.directed else np.concatenate([self.edges, self.edges[:, ::-1]])
        if self.weights is None:
            entries = np.ones(len(ends), dtype)
        else:
            entries = np.resize(self.weights, len(ends)).astype(dtype, copy=False)
        return csr_array((entries, (ends[:, 0], ends[:, 1])), shape=(self.size, self.size))

    def __repr__(self) -> str:
        kind = "directed" if self.directed else "undirected"
        kind += ", weighted" * (self.weights is not None)
        return f"Network({self.size:,} nodes, {len(self.edges):,} edges, {kind})"


@dataclass(frozen=True, eq=False)
class Listing:
    """Edges as their source lists them, loops and repeats included. The fields are a `Network`'s.

    `directed` is None where the source does not say, as in an edge list. `unread` names what else
    the source attaches to its edges. An edge list also gives the line of each edge, and any
    further `columns` that were asked for.
    """

    names: Sequence[Hashable]
    edges: Edges
    directed: bool | None = None
    weights: Weights | None = None
    weight_source: str = ""
    attributes: Attributes = field(default_factory=dict)
    unread: str = ""
    line_numbers: NDArray[np.intp] | None = None
    columns: Mapping[str | int, Column] = field(default_factory=dict)
    used_columns: Mapping[str, str] = field(default_factory=dict)

    def simplified(self, source: str, *, directed: bool) -> Network:
        """Return the simple graph, with one `Notice` of what was dropped from `source`."""
        directed = directed and self.directed is not False
        edges, weights = self.edges, self.weights
        is_loop = edges[:, 0] == edges[:, 1]
        is_kept = ~is_loop
        if weights is not None:
            if not np.isfinite(weights).all():
                advice = setting("weights", False)
                raise InputError(
                    f"{source}: a weight is no finite number; mend it or give {advice}"
                )
            is_kept &= weights != 0
            weights = None if (weights == 1).all() else weights[is_kept]
        links = edges if is_kept.all() else edges.compress(is_kept, axis=0)
        edges, weights = _merge_repeats(links, weights, len(self.names), directed)
        if weights is not None and not weights.all():
            first, second = (self.names[node] for node in edges[(weights == 0).argmax()])
            raise InputError(
                f"{source}: the positive and negative weights between {first!r} and {second!r} "
                f"add up to 0; correct them, or give {setting('weights', False)}"
            )
        repeats = _counted(len(links) - len(edges), "repeated edge")
        dropped = [
            self.unread,
            "direction" if self.directed and not directed else "",
            _counted(int(is_loop.sum()), "loop"),
            repeats + " (adding up their weights)" * bool(repeats and weights is not None),
        ]
        if any(dropped):
            message = f"{source}: dropped {', '.join(filter(None, dropped))} to make a simple graph"
            if self.unread and self.used_columns:
                message += f"; the columns used are {format_used_columns(self.used_columns)}"
            notify(message)
        found_in = "" if weights is None else self.weight_source
        return Network(
            self.names, edges, directed, weights, found_in, self.attributes, self.used_columns
        )


def _merge_repeats(
    edges: Edges, weights: Weights | None, size: int, directed: bool
) -> tuple[Edges, Weights | None]:
    """Keep the first of each set of equal edges, in the order given, with their total weight."""
    first, second = edges.T
    if not directed:
        first, second = np.minimum(first, second), np.maximum(first, second)
    keys = first.astype(np.int64) * size + second
    # Sorting values is several times faster than sorting positions, so that is done only for the
    # edges at nodes that have a repeat.
    ranked = np.sort(keys)
    has_repeat = np.zeros(size, bool)
    has_repeat[ranked[1:][ranked[1:] == ranked[:-1]] // size] = True
    if not has_repeat.any():
        return edges, weights
    order = np.flatnonzero(has_repeat[first])
    order = order[np.argsort(keys[order])]
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    firsts, is_kept = np.minimum.reduceat(order, starts), ~has_repeat[first]
    is_kept[firsts] = True
    if weights is not None:
        weights = weights.copy()
        weights[firsts] = np.add.reduceat(weights[order], starts)
    return edges.compress(is_kept, axis=0), None if weights is None else weights[is_kept]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count > 1)}" if count else ""


def format_used_columns(used_columns: Mapping[str, str]) -> str:
    """Format `Network.used_columns` for a report.

    >>> format_used_columns({"source": "id", "target": "parent_id"})
    'id (source), parent_id (target)'
    """
    return ", ".join(f"{label} ({role})" for role, label in used_columns.items())
