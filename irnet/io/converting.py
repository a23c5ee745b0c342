"""List the edges of a graph of networkx or igraph, of a matrix, or of an array of edges."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from irnet.errors import InputError, notify, setting, unknown_name
from irnet.io.formats import deduplicate_names
from irnet.io.network import Attributes, Listing, Network
from irnet.support.resources import require_memory

_BYTES_PER_NODE = 200


def listing_of(graph: Any, weights: bool | str = True) -> Listing:
    """List the edges of anything that `Network.of` takes."""
    if hasattr(graph, "is_multigraph"):
        return _from_networkx(graph, weights)
    if hasattr(graph, "get_edgelist"):
        return _from_igraph(graph, weights)
    if isinstance(graph, Network):
        listing = Listing(**vars(graph))
    elif isinstance(graph, np.ndarray) and graph.dtype.kind in "iu" and graph.shape[1:] == (2,):
        if graph.min(initial=0) < 0:
            raise InputError("an array of edges numbers its nodes from 0, and has no negative one")
        size = int(graph.max()) + 1 if len(graph) else 0
        require_nodes(size)
        listing = Listing(range(size), graph)
    elif hasattr(graph, "tocoo") or isinstance(graph, np.ndarray):
        listing = from_matrix(graph)
    elif hasattr(graph, "to_numpy") and list(graph.index) == list(getattr(graph, "columns", ())):
        listing = from_matrix(graph.to_numpy(float), list(graph.index))
    else:
        raise InputError(
            "expected a networkx or igraph graph, a square matrix or an array of edges, "
            f"not {type(graph).__name__}"
        )
    return with_weights_chosen(listing, weights)


def from_matrix(
    matrix: Any, names: Sequence[Hashable] | None = None, directed: bool = False
) -> Listing:
    """List the nonzero entries of a dense or sparse matrix, `directed` if it is not symmetric."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        shape = " × ".join(map(str, matrix.shape))
        raise InputError(f"an adjacency matrix must be square, not {shape}")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")
    rows = csr_array(matrix, dtype=float, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    # A matrix of correlations is symmetric only up to rounding.
    directed = directed or bool((abs(rows - rows.T) > 1e-9 * abs(rows)).nnz)
    entries = rows.tocoo()
    kept = slice(None) if directed else entries.row >= entries.col
    edges = np.column_stack([entries.row[kept], entries.col[kept]])
    names = range(matrix.shape[0]) if names is None else names
    return Listing(names, edges, directed, entries.data[kept], "the matrix's entries")


def with_weights_chosen(listing: Listing, weights: bool | str | int) -> Listing:
    """Apply the user's choice to a source that has one set of weights at most, with no name."""
    if not isinstance(weights, bool):
        raise InputError(f"there is no {weights!r} to take weights from; leave the choice out")
    if weights or listing.weights is None:
        return listing
    is_weighted = (listing.weights != 1).any()
    return replace(listing, weights=None, unread=listing.unread or "weights" * bool(is_weighted))


def weight_title(titles: Collection[str], weights: bool | str | int, *others: str) -> str | None:
    """Return the attribute that the user named, or else ``weight`` or the first of `others`."""
    if not isinstance(weights, bool):
        if weights not in titles:
            raise unknown_name("attribute of the edges", str(weights), sorted(titles) or ["none"])
        return str(weights)
    spellings = {title.lower(): title for title in sorted(titles)}
    return next((spellings[word] for word in ("weight", *others) if word in spellings), None)


def with_weight_attribute(
    listing: Listing, title: str, values: Iterable[Any], weights: bool | str | int
) -> Listing:
    """Give a listing the values of an attribute as its weights. An edge that has none counts 1."""
    try:
        found = np.array([1 if value is None else value for value in values], float)
    except (TypeError, ValueError) as error:
        if weights is False:
            return listing
        advice = setting("weights", False)
        raise InputError(f"the attribute {title!r} is no weight ({error}); give {advice}") from None
    weighted = replace(listing, weights=found, weight_source=f"attribute {title!r}")
    return with_weights_chosen(weighted, weights is not False)


def attribute_columns(records: Sequence[Mapping[Any, Any]]) -> Attributes:
    """Turn a dictionary for each node into a list for each key, under a distinct string."""
    keys = list({key: None for record in records for key in record})
    names = deduplicate_names(list(map(str, keys)), keys)
    columns = {}
    for key, name in zip(keys, names, strict=True):
        if name != str(key):
            notify(f"the node attribute {key!r} is renamed {name!r}, since {str(key)!r} is in use")
        columns[name] = [record.get(key) for record in records]
    return columns


def require_nodes(size: int) -> None:
    """Refuse a count of nodes, which a few bytes can state, that memory cannot hold."""
    require_memory(size * _BYTES_PER_NODE, f"a graph of {size:,} nodes")


def _from_networkx(graph: Any, weights: bool | str) -> Listing:
    position = {name: index for index, name in enumerate(graph)}
    ends: list[int] = []
    records = []
    for source, target, record in graph.edges(data=True):
        ends += position[source], position[target]
        records.append(record)
    edges = np.array(ends, np.int32).reshape(-1, 2)
    attributes = attribute_columns(list(graph.nodes.values()))
    listing = Listing(list(position), edges, graph.is_directed(), attributes=attributes)
    titles = {title for title in set().union(*records) if isinstance(title, str)}
    if (title := weight_title(titles, weights)) is None:
        return listing
    return with_weight_attribute(listing, title, (each.get(title) for each in records), weights)


def _from_igraph(graph: Any, weights: bool | str) -> Listing:
    attributes = {title: graph.vs[title] for title in graph.vertex_attributes()}
    is_named = len(set(attributes.get("name", ()))) == graph.vcount() > 0
    names = attributes.pop("name") if is_named else range(graph.vcount())
    edges = np.array(graph.get_edgelist(), np.int32).reshape(-1, 2)
    listing = Listing(names, edges, graph.is_directed(), attributes=attributes)
    if (title := weight_title(graph.edge_attributes(), weights)) is None:
        return listing
    return with_weight_attribute(listing, title, graph.es[title], weights)
