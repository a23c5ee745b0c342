"""The exact probability of one given graph."""

from dataclasses import dataclass
from typing import Any

lazy import networkx as nx

from irnet.enumerate.exact import as_weight, public, weight_cells, weight_columns, weight_facts
from irnet.enumerate.host_sets import check_links
from irnet.enumerate.products import product_weight
from irnet.enumerate.subshapes import class_weight
from irnet.errors import InputError, TooLargeError, on_command_line, option
from irnet.model import Model, shape_of
from irnet.model.shapes import Shape
from irnet.results.report import Kind, Report, Table
from irnet.results.result import Result


def probability(
    graph: nx.Graph | Shape, *, model: Model | None = None, root: Any = None
) -> GraphProbability:
    """Return the exact probability that the model grows a graph isomorphic to this one.

    Only the graph's own sub-shapes are visited, so this reaches far past the enumerator. A path, a
    star, and any tree at r = 0 or under preferential attachment may have any size.

    Parameters
    ----------
    graph
        From networkx or igraph, or a list of edges. For a directed model, the edges of a directed
        graph run from child to parent.
    model
        The growth rule; isotropic redirection by default.
    root
        For a directed model, the root of an undirected graph; by default the node named 0.

    Returns
    -------
    GraphProbability
        The `probability`, and if that is 0, the `reason`.

    Raises
    ------
    TooLargeError
        If an estimate shows that there are too many sub-shapes. For a tree,
        `irnet.estimate_probability` then gives ln P with an error.

    Examples
    --------
    >>> import networkx as nx
    >>> probability(nx.star_graph(100)).probability
    Fraction(1, 50)
    >>> probability(nx.cycle_graph(5)).reason
    'it has a cycle, and the model grows only trees'
    """
    model = model or Model()
    check_links(model)
    if root is not None and not model.directed:
        raise InputError(f"{option('root')} applies only to a directed model")
    shape = shape_of(graph, rooted=model.directed, root=root)
    if not shape.size:
        raise InputError("the graph is empty")
    weight = as_weight(0, model)
    reason = _obstacle(shape, model) or _direction_obstacle(graph, model, root)
    if not reason:
        weight += _weight(shape, model)
        reason = "" if weight else "no order of arrival builds it from the start by this rule"
    return GraphProbability(shape.size, len(shape.edges), model, reason, weight)


@dataclass(frozen=True, repr=False)
class GraphProbability(Result):
    """The probability of a graph's class and, if that is 0, the reason."""

    nodes: int
    edges: int
    model: Model
    reason: str
    _weight: Any

    @property
    def probability(self) -> Any:
        """A `Fraction`, or a SymPy expression if r is a symbol."""
        return public(self._weight)

    def report(self) -> Report:
        title = f"A graph of {self.nodes} nodes and {self.edges} edges, under {self.model}"
        notes = [f"The model cannot grow this graph: {self.reason}."] if self.reason else []
        return Report(title, weight_facts("probability", self._weight), notes=notes)

    def data_table(self) -> Table:
        columns = {"nodes": Kind.NUMBER, "edges": Kind.NUMBER, **weight_columns(self.model)}
        row = [self.nodes, self.edges, *weight_cells(self._weight), self.reason]
        return Table.of({**columns, "reason": Kind.TEXT}, [row])

    def record(self) -> dict[str, Any]:
        facts = {"model": self.model, "nodes": self.nodes, "edges": self.edges}
        return facts | {"probability": weight_cells(self._weight)[0], "reason": self.reason or None}


def _weight(shape: Shape, model: Model) -> Any:
    try:
        product = product_weight(shape, model)
        return class_weight(shape, model) if product is None else product
    except TooLargeError as error:
        if not (model.grows_trees and model.has_default_start) or model.symbolic:
            raise
        other = "--estimate" if on_command_line.get() else "irnet.estimate_probability"
        raise TooLargeError(f"{error}; {other} gives ln P with an error") from None


def _obstacle(shape: Shape, model: Model) -> str:
    """Return what rules the graph out at a glance, or ""."""
    start = model.start
    if shape.size < start.size:
        return f"it has fewer nodes than the starting graph, which has {start.size}"
    if (components := _components(shape)) > _components(start):
        return f"it has {components} components, and growth never adds one"
    if model.grows_trees and not shape.is_tree:
        return "it has a cycle, and the model grows only trees"
    if not model.links_vary and len(shape.edges) != (edges := model.edge_count(shape.size)):
        return f"it has {len(shape.edges)} edges, and the model grows {edges} at this size"
    if shape.degrees[-1] < model.links:
        return f"it has a node of degree {shape.degrees[-1]}, and none can be below {model.links}"
    return ""


def _direction_obstacle(graph: Any, model: Model, root: Any) -> str:
    if not model.directed or root is not None or not hasattr(graph, "succ"):
        return ""
    forked = any(len(set(graph.successors(node)) - {node}) > 1 for node in graph)
    return "a node has two parents" if forked else ""


def _components(shape: Shape) -> int:
    unseen, count = set(range(shape.size)), 0
    while unseen:
        unseen.difference_update(shape.distances(unseen.pop()))
        count += 1
    return count
