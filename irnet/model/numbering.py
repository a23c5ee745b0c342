"""Number the nodes of a user's graph, with the root first."""

from collections.abc import Hashable
from typing import Any

lazy import networkx as nx

from irnet.errors import InputError, option
from irnet.model.shapes import Shape


def shape_of(graph: Any, *, rooted: bool = False, root: Any = None) -> Shape:
    """Return a graph with its nodes `numbered`."""
    return numbered(graph, rooted=rooted, root=root)[0]


def numbered(
    graph: Any, *, rooted: bool = False, root: Any = None
) -> tuple[Shape, tuple[Hashable, ...]]:
    """Number a graph's nodes in their order, with the root first if `rooted`; give their names too.

    Nodes that are named 0 to N - 1 are in that order, wherever they stand.

    The graph is from networkx or igraph, or is a list of edges. The root of a directed graph is
    the node with no parent. That of an undirected one is `root`, or else the node named 0.
    """
    if isinstance(graph, Shape) and root is None:
        return graph, tuple(range(graph.size))
    graph = _as_networkx(graph)
    nodes, by_text = list(graph), {str(node): node for node in graph}
    if all(str(number) in by_text for number in range(len(nodes))):
        nodes = [by_text[str(number)] for number in range(len(nodes))]
    if rooted and nodes:
        first = _root_of(graph, root)
        nodes = [first, *(node for node in nodes if node != first)]
    number = {node: index for index, node in enumerate(nodes)}
    edges = ((number[u], number[v]) for u, v in graph.edges() if u != v)
    return Shape.of(edges, len(nodes)), tuple(nodes)


def _as_networkx(graph: Any) -> Any:
    if isinstance(graph, nx.Graph):
        return graph
    if hasattr(graph, "to_networkx"):
        return graph.to_networkx()
    edges = graph.tolist() if hasattr(graph, "tolist") else graph
    if not isinstance(edges, list | tuple) or not all(map(_is_pair, edges)):
        raise InputError(
            f"expected a networkx graph or a list of edges, not {type(graph).__name__}"
        )
    return nx.from_edgelist(edges)


def _is_pair(edge: object) -> bool:
    return isinstance(edge, list | tuple) and len(edge) == 2


def _root_of(graph: Any, root: Any) -> Any:
    if root is None and graph.is_directed():
        parentless = [node for node in graph if set(graph.successors(node)) <= {node}]
        if len(parentless) == 1:
            return parentless[0]
        raise InputError(
            f"edges must run from child to parent, but {len(parentless)} nodes have no parent; "
            f"{option('root')} names the root and ignores direction"
        )
    for name in (0, "0") if root is None else (root,):
        if name in graph:
            return name
    if root is None:
        raise InputError(f"a directed model needs the root of this graph: give {option('root')}")
    raise InputError(f"the root {root!r} is not a node of the graph")
