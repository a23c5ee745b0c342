"""Parse SIF and LGL, which list each node's neighbours, and wrap Matrix Market and graph6."""

import io
import re
from dataclasses import replace

import numpy as np
lazy import networkx as nx
lazy from scipy.io import mminfo, mmread

from irnet.errors import InputError, setting
from irnet.io.converting import from_matrix, listing_of, require_nodes, with_weights_chosen
from irnet.io.graph_parsers.assembly import SparseColumn, add_edge_weights, check_graph_count
from irnet.io.network import Listing
from irnet.support.resources import require_memory
lazy from irnet.model import graph6

_BYTES_PER_ENTRY = 100


def parse_sif(text: str, weights: bool | str | int) -> Listing:
    """Parse Cytoscape's SIF: lines of a source, a relation and targets.

    Parameters
    ----------
    text
        The decoded file. The delimiter is a tab if there is any, and else whitespace.
    weights
        As for `parse_graph`. SIF has none.

    Returns
    -------
    Listing
    """
    index_of_name: dict[str, int] = {}
    endpoints: list[int] = []
    delimiter = "\t" if "\t" in text else None
    for number, line in enumerate(text.split("\n"), start=1):
        fields = [field.strip() for field in line.split(delimiter) if field.strip()]
        if len(fields) == 2:
            raise InputError(f"invalid SIF: line {number} ({line[:60]!r}) has no target")
        names = fields[:1] + fields[2:]
        nodes = [index_of_name.setdefault(name, len(index_of_name)) for name in names]
        for target in nodes[1:]:
            endpoints += nodes[0], target
    listing = Listing(list(index_of_name), np.array(endpoints, np.int32).reshape(-1, 2))
    return with_weights_chosen(listing, weights)


def parse_lgl(text: str, weights: bool | str | int) -> Listing:
    """Parse LGL: a line ``# source``, and then a line ``target [weight]`` for each of its edges.

    Parameters
    ----------
    text
        The decoded file.
    weights
        As for `parse_graph`. The second field of a line is the attribute ``weight``.

    Returns
    -------
    Listing
    """
    index_of_name: dict[str, int] = {}
    endpoints: list[int] = []
    weight_column, source = SparseColumn(), None
    for number, line in enumerate(text.split("\n"), start=1):
        is_source = line.lstrip().startswith("#")
        fields = line.lstrip().removeprefix("#").split()
        if is_source and len(fields) == 1:
            source = index_of_name.setdefault(fields[0], len(index_of_name))
        elif not is_source and source is not None and len(fields) in (1, 2):
            if len(fields) == 2:
                weight_column.append(len(endpoints) // 2, fields[1])
            endpoints += source, index_of_name.setdefault(fields[0], len(index_of_name))
        elif line.strip():
            raise InputError(
                f"invalid LGL: line {number} ({line[:60]!r}) must be '# source', or "
                f"'target [weight]' below it; for an edge list give {setting('format', 'edgelist')}"
            )
    listing = Listing(list(index_of_name), np.array(endpoints, np.int32).reshape(-1, 2))
    columns = {"weight": weight_column} if weight_column.values else {}
    return add_edge_weights(listing, columns, weights)


def parse_matrix_market(text: str, weights: bool | str | int) -> Listing:
    """Parse a square Matrix Market matrix. The nodes are named 1 to N, as in the file.

    Parameters
    ----------
    text
        The decoded file.
    weights
        As for `parse_graph`. The weights are the entries.

    Returns
    -------
    Listing
    """
    data = text.strip().encode() + b"\n"
    try:
        node_count, _, entry_count, _, _, symmetry = mminfo(io.BytesIO(data))
        require_nodes(node_count)
        require_memory(entry_count * _BYTES_PER_ENTRY, f"a matrix of {entry_count:,} entries")
        matrix = mmread(io.BytesIO(data), spmatrix=False)
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"invalid Matrix Market: {error}") from None
    if symmetry == "skew-symmetric":
        if weights is not False:
            raise InputError(
                "a skew-symmetric matrix has a negative weight opposite each positive one, and "
                f"they would cancel; give {setting('weights', False)}"
            )
        matrix = abs(matrix)
    names = list(map(str, range(1, node_count + 1)))
    return with_weights_chosen(from_matrix(matrix, names, symmetry == "general"), weights)


def parse_graph6(text: str, weights: bool | str | int) -> Listing:
    """Parse graph6, or sparse6, which nauty writes for trees. The nodes are named 0 to N−1.

    Parameters
    ----------
    text
        The decoded file.
    weights
        As for `parse_graph`. graph6 has none.

    Returns
    -------
    Listing
    """
    codes = re.sub(r">>(graph|sparse)6<<", "", text).split()
    check_graph_count(len(codes))
    (code,) = codes
    if re.fullmatch(":[?-~]+", code):
        require_nodes(node_count := graph6.size_of(code[1:]))
        if not code.startswith(graph6.opening(node_count), 1):
            raise InputError("the sparse6 code is truncated")
        listing = listing_of(nx.from_sparse6_bytes(code.encode()))
    else:
        try:
            node_count, edges = graph6.decode(code)
        except InputError as error:
            raise InputError(f"this is not an edge list, and {error}") from None
        listing = Listing((), np.array(edges, np.int32).reshape(-1, 2), directed=False)
    return with_weights_chosen(replace(listing, names=list(map(str, range(node_count)))), weights)
