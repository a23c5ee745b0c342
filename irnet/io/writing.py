"""Write a graph in any of `GRAPH_FORMATS`, gzipped or not.

Every format but graph6 has a line for each node or edge. `_render_lines` fills in a template for
those lines in Arrow, one block at a time.
"""

import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from functools import partial
from math import isfinite
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from irnet.errors import InputError, TooLargeError, notify
from irnet.io.formats import GRAPH_FORMATS, deduplicate_names, get_suffix, resolve_format
from irnet.io.network import Network, Weights
from irnet.support.atomic import check_writable, whole_stream
lazy from irnet.model.shapes import Shape

MAX_GRAPH6_NODES = 20_000

Blocks = Iterator[str | pa.Buffer]
Field = np.ndarray | tuple[pa.Array | None, np.ndarray]
"""A number for each line; or strings, and each line's index into them (None: the index itself)."""

_BLOCK_LINES = 1 << 16
_HEADERS = [("source", "target"), ("from", "to"), ("src", "dst"), ("origin", "destination")]
_XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
_NAMED_ENTITIES = {"&": "&amp;", '"': "&quot;", "<": "&lt;", ">": "&gt;"}
# What a parser of edge lists could take for a delimiter, a comment, a bracket or an arrow.
_NEEDS_QUOTES = re.compile(r'[\s",;|#{}]|^[%(\[*<]|^[-<>=]+$|:$')
_NOT_TEXT = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")
# GML needs a decimal point in every real, and with one a weight is never taken for a time.
_ADD_DECIMAL_POINT = r"^(-?\d+)(e|$)", r"\1.0\2"


def write_graph(graph: Any, path: str | PathLike[str], format: str | None = None) -> None:
    """Write a graph file atomically.

    Parameters
    ----------
    graph
        Anything that `Network.of` takes. It is written as a simple graph, with its names,
        direction and weights. GraphML, GML and GEXF also store the attributes of its nodes.
    path
        The file, or ``"-"`` for standard output. A name that ends in ``.gz`` is gzipped.
    format
        One of `GRAPH_FORMATS`. By default the suffix decides; with none, it is an edge list.

    Raises
    ------
    InputError
        If the format cannot represent the graph. An existing file is then unchanged.

    Examples
    --------
    >>> import networkx as nx
    >>> path = getfixture("tmp_path") / "path.csv"
    >>> write_graph(nx.path_graph(3), path)
    >>> path.read_text().split()
    ['source,target', '0,1', '1,2']
    """
    is_edge_array = isinstance(graph, np.ndarray) and graph.shape[1:] == (2,)
    network = Network.of(graph, directed=not is_edge_array)
    blocks = _RENDERERS[check_destination(path, format, network.size)](network)
    sys.stdout.flush()
    with nullcontext(sys.stdout.buffer) if str(path) == "-" else whole_stream(path) as stream:
        for block in blocks:
            stream.write(block.encode() if isinstance(block, str) else block)


def check_destination(
    path: str | PathLike[str], format: str | None = None, node_count: int = 0
) -> str:
    """Check that a graph can be written, before it is computed.

    Parameters
    ----------
    path, format
        As for `write_graph`.
    node_count
        The number of nodes of the graph.

    Returns
    -------
    str
        The one of `GRAPH_FORMATS` that will be written.

    Raises
    ------
    InputError
        If `path` is not writable, or the format is not written for `node_count` nodes.
    """
    name = format or get_suffix(path) or "edgelist"
    if name == "s6":
        raise InputError("sparse6 is read but not written; name the file .g6 for graph6")
    if (format := resolve_format(name)) not in GRAPH_FORMATS:
        raise InputError(
            f"{format} is read but not written; choose from {', '.join(GRAPH_FORMATS)}"
        )
    if format == "graph6" and node_count > MAX_GRAPH6_NODES:
        raise TooLargeError(
            f"graph6 takes a bit for every pair of nodes, and is written for at most "
            f"{MAX_GRAPH6_NODES:,} nodes, not {node_count:,}; choose another format"
        )
    if str(path) != "-":
        check_writable(path)
    return format


def _render_edge_list(network: Network, delimiter: str) -> Blocks:
    """CSV and TSV have a header. A plain list has none, since igraph would read it as an edge."""
    has_edge = np.zeros(network.size, bool)
    has_edge[network.edges.ravel()] = True
    if not has_edge.all() or network.size == 0:
        raise InputError("an edge list cannot hold a node with no edges; write GraphML or GML")
    names, weights = _format_names(network, _quote_name), _get_weight_fields(network)
    texts = [] if isinstance(network.names, range) else list(map(str, network.names))
    edges = network.edges
    if delimiter != " ":
        used_names = set(texts)
        header = next((pair for pair in _HEADERS if used_names.isdisjoint(pair)), _HEADERS[0])
        yield delimiter.join([*header, *["weight"] * len(weights)]) + "\n"
    elif texts:
        if name := next(filter(_NEEDS_QUOTES.search, texts), None):
            notify(f"{name!r} needs quotes, which networkx and igraph misread; GraphML has none")
        first = _choose_first_edge(network, texts)
        order = np.r_[first, :first, first + 1 : len(edges)]
        edges, weights = edges[order], [field[order] for field in weights]
    template = delimiter.join(["{}"] * (2 + len(weights))) + "\n"
    yield from _render_lines(template, *((names, column) for column in edges.T), *weights)


def _choose_first_edge(network: Network, names: list[str]) -> int:
    """Return the edge that looks least like a header, whose fields are words that never recur."""
    is_word = ~np.fromiter(map(str.isdecimal, names), bool, len(names))
    is_unique_word = is_word & (network.degrees == 1)
    has_recurring_word = (is_word & ~is_unique_word)[network.edges].any(axis=1)
    return int((2 * is_unique_word[network.edges].sum(axis=1) - has_recurring_word).argmin())


def _render_gml(network: Network) -> Blocks:
    def render_pair(attribute: _Attribute, text: str) -> str:
        if attribute.type == "string":
            return f' {attribute.key} "{_escape_gml(text)}"'
        return f" {attribute.key} { {'true': 1, 'false': 0}.get(text, text) }"

    nodes, weights = np.arange(network.size), _get_weight_fields(network)
    labels = _format_names(network, _escape_gml)
    attributes = _prepare_attributes(network.attributes, ("id", "label"), _to_gml_key)
    fields = [_format_attribute(attribute, render_pair) for attribute in attributes]
    yield f"graph [\n  directed {network.directed:d}\n"
    node = '  node [ id {} label "{}"' + "{}" * len(fields) + " ]\n"
    yield from _render_lines(node, nodes, (labels, nodes), *fields)
    edge = "  edge [ source {} target {}" + " weight {}" * len(weights) + " ]\n"
    yield from _render_lines(edge, *network.edges.T, *weights)
    yield "]\n"


def _to_gml_key(name: str) -> str:
    key = re.sub("[^A-Za-z0-9]", "_", name)
    return key if key[:1].isalpha() else f"node_{key}"


def _render_graphml(network: Network) -> Blocks:
    def render_data(attribute: _Attribute, text: str) -> str:
        return f'<data key="d{attribute.id}">{_escape_xml(text)}</data>'

    nodes, weights = np.arange(network.size), _get_weight_fields(network)
    names = _format_names(network, _escape_xml)
    attributes = _prepare_attributes(network.attributes, ("name",))
    # The id is the name. But igraph misreads "&" in an id, Cytoscape shows the attribute "name",
    # and without that attribute a label would be read as the name.
    if names is not None or any(attribute.key in ("label", "Label") for attribute in attributes):
        name_values = list(map(str, network.names))
        attributes.insert(0, _Attribute(len(attributes), "name", "string", name_values))
    fields = [_format_attribute(attribute, render_data) for attribute in attributes]
    yield _XML_DECLARATION + '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for id, key, type, _ in attributes:
        yield f'  <key id="d{id}" for="node" attr.name="{_escape_xml(key)}" attr.type="{type}"/>\n'
    if weights:
        yield '  <key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
    yield f'  <graph edgedefault="{"directed" if network.directed else "undirected"}">\n'
    ending = ">" + "{}" * len(fields) + "</node>" if fields else "/>"
    yield from _render_lines('    <node id="{}"' + ending + "\n", (names, nodes), *fields)
    ending = '><data key="weight">{}</data></edge>' if weights else "/>"
    edge = '    <edge source="{}" target="{}"' + ending + "\n"
    yield from _render_lines(edge, *((names, column) for column in network.edges.T), *weights)
    yield "  </graph>\n</graphml>\n"


def _render_gexf(network: Network) -> Blocks:
    def render_attvalue(attribute: _Attribute, text: str) -> str:
        return f'<attvalue for="{attribute.id}" value="{_escape_xml(text)}"/>'

    nodes, weights = np.arange(network.size), _get_weight_fields(network)
    names = _format_names(network, _escape_xml)
    attributes = _prepare_attributes(network.attributes, ("label",))
    fields = [_format_attribute(attribute, render_attvalue) for attribute in attributes]
    yield _XML_DECLARATION + '<gexf xmlns="http://www.gexf.net/1.2draft" version="1.2">\n'
    yield f'  <graph defaultedgetype="{"directed" if network.directed else "undirected"}">\n'
    yield '    <attributes class="node">\n'
    for id, key, type, _ in attributes:
        yield f'      <attribute id="{id}" title="{_escape_xml(key)}" type="{type}"/>\n'
    yield "    </attributes>\n    <nodes>\n"
    ending = "><attvalues>" + "{}" * len(fields) + "</attvalues></node>" if fields else "/>"
    node = '      <node id="{}" label="{}"' + ending + "\n"
    yield from _render_lines(node, (names, nodes), (names, nodes), *fields)
    yield "    </nodes>\n    <edges>\n"
    edge = '      <edge id="{}" source="{}" target="{}"' + ' weight="{}"' * len(weights) + "/>\n"
    endpoints = [(names, column) for column in network.edges.T]
    yield from _render_lines(edge, np.arange(len(network.edges)), *endpoints, *weights)
    yield "    </edges>\n  </graph>\n</gexf>\n"


def _render_pajek(network: Network) -> Blocks:
    nodes, weights = np.arange(network.size), _get_weight_fields(network)
    labels = _format_names(network, _escape_pajek)
    yield f"*Vertices {network.size}\n"
    yield from _render_lines('{} "{}"\n', nodes + 1, (labels, nodes))
    yield "*Arcs\n" if network.directed else "*Edges\n"
    edge = "{} {}" + " {}" * len(weights) + "\n"
    yield from _render_lines(edge, *(network.edges.T + 1), *weights)


def _render_matrix_market(network: Network) -> Blocks:
    endpoints, weights = network.edges.T + 1, _get_weight_fields(network)
    if not network.directed:
        # A symmetric matrix is stored by its lower triangle.
        endpoints = np.array([np.maximum(*endpoints), np.minimum(*endpoints)])
    symmetry = "general" if network.directed else "symmetric"
    yield f"%%MatrixMarket matrix coordinate {'real' if weights else 'pattern'} {symmetry}\n"
    yield f"{network.size} {network.size} {len(network.edges)}\n"
    yield from _render_lines("{} {}" + " {}" * len(weights) + "\n", *endpoints, *weights)


def _render_graph6(network: Network) -> Blocks:
    graph = Shape.of(network.edges.tolist(), network.size)
    if network.directed:
        depths = graph.distances(0) if graph.size and graph.is_tree else None
        if depths is None or any(depths[u] < depths[v] for u, v in network.edges.tolist()):
            raise InputError(
                "graph6 holds direction only for a tree whose edges point towards its first node; "
                "choose another format"
            )
    if network.weights is not None:
        notify("graph6 holds no weights, so they are dropped")
    yield f"{graph.graph6}\n"


_RENDERERS: dict[str, Callable[[Network], Blocks]] = {
    "edgelist": partial(_render_edge_list, delimiter=" "),
    "csv": partial(_render_edge_list, delimiter=","),
    "tsv": partial(_render_edge_list, delimiter="\t"),
    "gml": _render_gml,
    "graphml": _render_graphml,
    "gexf": _render_gexf,
    "pajek": _render_pajek,
    "mtx": _render_matrix_market,
    "graph6": _render_graph6,
}


def _render_lines(template: str, *fields: Field) -> Blocks:
    """Yield blocks of lines from `template`, which has one ``{}`` for each of `fields`."""
    prefix, *literals = template.split("{}")
    pairs = [field if isinstance(field, tuple) else (None, field) for field in fields]
    for start in range(0, len(pairs[0][1]), _BLOCK_LINES):
        parts: list[Any] = [prefix] if prefix else []
        for (strings, numbers), literal in zip(pairs, literals, strict=True):
            block = pa.array(np.ascontiguousarray(numbers[start : start + _BLOCK_LINES]))
            formatted = block.cast(pa.string()) if strings is None else strings.take(block)
            if pa.types.is_floating(block.type):
                formatted = pc.replace_substring_regex(formatted, *_ADD_DECIMAL_POINT)
            parts += formatted, literal
        lines = pc.binary_join_element_wise(*parts, "")
        _, offsets, characters = lines.buffers()
        yield characters[: np.frombuffer(offsets, np.int32)[len(lines)]]


def _format_names(network: Network, escape: Callable[[str], str]) -> pa.Array | None:
    """Return the escaped names, or None if they are the indices of the nodes."""
    if isinstance(network.names, range) and network.names == range(network.size):
        return None
    texts = list(map(str, network.names))
    if len(set(texts)) < len(texts):
        raise InputError("two nodes have the same name as text, such as 1 and '1'")
    for text in texts:
        if not text or "\n" in text or "\r" in text or _NOT_TEXT.search(text):
            raise InputError(f"a name in a file must be one line of text, not {text!r}")
    return pa.array(map(escape, texts), pa.string())


def _get_weight_fields(network: Network) -> list[Weights]:
    """Return the weights as one field, or no field."""
    return [] if network.weights is None else [np.asarray(network.weights, float)]


class _Attribute(NamedTuple):
    """A node attribute, with its unique key in the file and its type as XML Schema names it."""

    id: int
    key: str
    type: str
    values: list[Any]


def _prepare_attributes(
    attributes: Mapping[str, Any], reserved: tuple[str, ...], to_key: Callable[[str], str] = str
) -> list[_Attribute]:
    """Give each attribute a type, and a key from `to_key` that is unique and not `reserved`."""
    names = list(attributes)
    candidates = [f"node_{name}" if name in reserved else to_key(str(name)) for name in names]
    keys = deduplicate_names(candidates, names, reserved)
    prepared = []
    for id, (name, key) in enumerate(zip(names, keys, strict=True)):
        if _NOT_TEXT.search(key):
            raise InputError(f"the name of an attribute must be text, not {name!r}")
        if key not in (name, f"node_{name}"):
            notify(f"the attribute {name!r} is written as {key!r}")
        values = list(map(_normalize_value, attributes[name]))
        prepared.append(_Attribute(id, key, _infer_type(values), values))
    return prepared


def _normalize_value(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value


def _infer_type(values: list[Any]) -> str:
    types = set(map(type, values)) - {type(None)}
    if types == {bool}:
        return "boolean"
    if types == {int}:
        return "long"
    return "double" if types in ({float}, {int, float}) else "string"


def _format_attribute(attribute: _Attribute, render: Callable[[_Attribute, str], str]) -> Field:
    """Return a field with `render` of each value's text, which is empty for a missing value."""
    strings = [
        "" if value is None else render(attribute, _format_value(value, attribute.type))
        for value in attribute.values
    ]
    return pa.array(strings, pa.string()), np.arange(len(strings))


def _format_value(value: Any, type: str) -> str:
    if type == "double":
        return re.sub(*_ADD_DECIMAL_POINT, repr(float(value)))
    if _NOT_TEXT.search(text := str(value)):
        raise InputError(f"an attribute in a file must be text, not {text!r}")
    return text.lower() if type == "boolean" else text


def _escape(text: str, pattern: str, *, by_name: bool = True) -> str:
    """Replace the matches of `pattern` by entities. igraph decodes only the named ones."""
    named = _NAMED_ENTITIES if by_name else {}
    return re.sub(pattern, lambda match: named.get(match[0], f"&#{ord(match[0])};"), text)


_escape_xml = partial(_escape, pattern='[\t\n\r"&<>]')
_escape_gml = partial(_escape, pattern=r'[^ -~]|["&]')
_escape_pajek = partial(_escape, pattern=r'["\\]|&(?=#\w+;)', by_name=False)


def _quote_name(name: str) -> str:
    if name != name.strip() or "\t" in name:
        raise InputError(f"an edge list cannot hold the blanks in {name!r}; write GraphML or GML")
    return '"{}"'.format(name.replace('"', '""')) if _NEEDS_QUOTES.search(name) else name
