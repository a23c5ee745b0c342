"""Parse the graph formats that have a grammar of their own, as opposed to delimited text.

The parsers of networkx merge nodes whose labels repeat, and reject repeated edges and mixed
direction. Those of igraph skip lines, and lose ids, labels and the direction of single edges.
"""

from irnet.io.formats import decode_text
from irnet.io.network import Listing
from irnet.support.resources import require_memory
lazy from irnet.io.graph_parsers.gml import parse_gml
lazy from irnet.io.graph_parsers.newick import parse_newick
lazy from irnet.io.graph_parsers.pajek import parse_pajek
lazy from irnet.io.graph_parsers.simple_formats import (
    parse_graph6,
    parse_lgl,
    parse_matrix_market,
    parse_sif,
)
lazy from irnet.io.graph_parsers.xml_formats import parse_gexf, parse_graphml

# Peak memory per byte of input. Pajek measured 13 and GML 11.3; the other values are estimates.
_MEMORY_PER_BYTE = {
    "gml": 12,
    "graphml": 12,
    "gexf": 12,
    "pajek": 20,
    "newick": 60,
    "sif": 20,
    "lgl": 20,
    "mtx": 12,
    "graph6": 12,
}
PARSED_FORMATS = tuple(_MEMORY_PER_BYTE)
"""The formats of `parse_graph`."""


def parse_graph(
    data: bytes, format: str, weights: bool | str | int = True, encoding: str = "utf-8"
) -> Listing:
    """Parse the contents of a graph file.

    Parameters
    ----------
    data
        The uncompressed contents.
    format
        One of `PARSED_FORMATS`.
    weights
        The name of the edge attribute with the weights; True to find it, or False to read none.
    encoding
        The encoding of `data`. With the default, XML is decoded as it declares.

    Returns
    -------
    Listing
        The edges in file order, loops and repeats included.

    Raises
    ------
    InputError
        If `data` is not valid in `format`, or is too large for the free memory.

    Examples
    --------
    >>> tree = parse_graph(b"(ant,bee)insect;", "newick")
    >>> tree.names, tree.edges.tolist()
    (['insect', 'ant', 'bee'], [[1, 0], [2, 0]])
    """
    job = f"parsing {len(data) // 10**6:,} MB of {format}"
    require_memory(len(data) * _MEMORY_PER_BYTE[format], job)
    if format in ("graphml", "gexf"):
        parse_xml = parse_graphml if format == "graphml" else parse_gexf
        return parse_xml(data, weights, encoding)
    parse_text = {
        "gml": parse_gml,
        "pajek": parse_pajek,
        "newick": parse_newick,
        "sif": parse_sif,
        "lgl": parse_lgl,
        "mtx": parse_matrix_market,
        "graph6": parse_graph6,
    }[format]
    return parse_text(decode_text(data, encoding), weights)
