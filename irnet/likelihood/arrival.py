"""Put a network's nodes in a possible order of arrival, or say why there is none."""

import heapq
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

import numpy as np
lazy from scipy.cluster.hierarchy import DisjointSet

from irnet.errors import InputError, notify, option
from irnet.likelihood.history import History, Integers
from irnet.likelihood.orders import root_shares
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.support.jit import kernel


@dataclass(frozen=True, eq=False)
class Observed:
    """A simple graph, and what is known of its growth.

    Parameters
    ----------
    names, edges
        The nodes' names, and pairs of positions among them.
    root
        The node that came first, if it is known.
    edge_times, node_times
        At most one is given: when each edge or each node arrived, as ranks from 0.
    label, locate_edge
        What a message calls the graph, and where it says that an edge is written.
    """

    names: Sequence[Hashable]
    edges: Integers
    root: int | None = None
    edge_times: Integers | None = None
    node_times: Integers | None = None
    label: str = "the graph"
    locate_edge: Callable[[int], str] = lambda edge: f"edge {edge + 1}"

    @property
    def timed(self) -> bool:
        """Whether any times are given."""
        return self.edge_times is not None or self.node_times is not None

    def describe_edge(self, edge: int) -> str:
        """Return an edge's names and location, for a message."""
        u, v = (self.names[end] for end in self.edges[edge])
        return f"the link {u!r}–{v!r} ({self.locate_edge(edge)})"

    def make_order_error(self, edge: int, cause: str) -> InputError:
        """Return the error for an order that fails at this edge."""
        u, v = (self.names[end] for end in self.edges[edge])
        return InputError(
            f"{self.locate_edge(edge)}: impossible order: the link {u!r}–{v!r} {cause}"
        )


def history_of(observed: Observed, model: Model) -> History:
    """Return an order in which the model could have grown the graph, with its ties."""
    size, edges, label = len(observed.names), observed.edges, observed.label
    if size < model.start.size:
        raise InputError(f"{label} has fewer nodes than the start, which has {model.start.size}")
    reached = _breadth_first(edges, size, int(edges[0, 0]) if len(edges) else 0)[0]
    if len(reached) < size:
        is_apart = ~np.isin(edges[:, 0], reached)
        cause = "has a node with no link"
        if is_apart.any():
            cause = f"is not connected: {observed.describe_edge(int(is_apart.argmax()))} is apart"
        raise InputError(f"{label} {cause}")
    is_tree, from_edge = len(edges) == size - 1, model.grows_trees and model.has_default_start
    if model.grows_trees and not is_tree:
        raise InputError(
            f"{label} has cycles, and this model grows trees: "
            f"{observed.describe_edge(_find_closing_edge(edges, size))} closes one "
            f"({option('by')} separates trees that share names; cycles need {option('order')} "
            f"with {option('links')} or the rule copy)"
        )
    if not (from_edge or observed.timed):
        raise InputError(
            "the order of arrival is summed over only for one link, from one edge; this model "
            f"needs a fit with {option('order')}"
        )
    history = _build_tree_history(observed) if is_tree else _build_graph_history(observed, model)
    if not from_edge:
        _check_growth(history, observed, model)
    return history


def _find_closing_edge(edges: Integers, size: int) -> int:
    """Return the first edge whose endpoints the earlier edges connect already."""
    components = DisjointSet(range(size))
    return next(index for index, (u, v) in enumerate(edges.tolist()) if not components.merge(u, v))


def _build_tree_history(observed: Observed) -> History:
    size, edges, root = len(observed.names), observed.edges, observed.root
    if root is not None:
        source = root
    elif observed.node_times is not None:
        source = int(observed.node_times.argmin())
    elif observed.edge_times is not None:
        source = int(edges[observed.edge_times.argmin(), 1])
    else:
        source = _find_centroid(edges, size)
    nodes, hosts, links = _breadth_first(edges, size, source)
    times = np.zeros(size, np.int64)
    if observed.node_times is not None:
        times = observed.node_times[nodes]
    elif observed.edge_times is not None:
        times[1:], times[0] = observed.edge_times[links[1:]], observed.edge_times.min()
    if (early := times < times[hosts]).any():
        node = np.flatnonzero(early)[links[early].argmin()]
        host, name = observed.names[nodes[hosts[node]]], observed.names[nodes[node]]
        raise observed.make_order_error(
            links[node], f"brings {name!r} before {host!r}, its way to the root"
        )
    times[0] -= root is not None
    order = np.argsort(times, kind="stable")
    indices = _invert_permutation(order)
    numbered = np.column_stack([np.arange(1, size), indices[hosts[order[1:]]]])
    return History(observed.names, nodes[order], numbered, _find_ties(times[order]), observed.timed)


def _find_centroid(edges: Integers, size: int) -> int:
    """Return a node that the most orders start from."""
    nodes, hosts, _ = _breadth_first(edges, size, 0)
    return int(nodes[root_shares(hosts, np.zeros(size, np.int64)).argmax()])


def _build_graph_history(observed: Observed, model: Model) -> History:
    """Order the nodes by time, and those that tie by their first mention, hosts first."""
    size, ends = len(observed.names), observed.edges[:, ::-1].ravel()
    mentions, times = np.full(size, len(ends)), observed.node_times
    np.minimum.at(mentions, ends, np.arange(len(ends)))
    if times is None:
        assert observed.edge_times is not None
        times = np.full(size, observed.edge_times.max())
        np.minimum.at(times, ends, observed.edge_times.repeat(2))
    times = times - (np.arange(size) == observed.root)
    order = np.lexsort([mentions, times])
    if not model.links_vary and not np.diff(times[order[model.start.size - 1 :]]).all():
        order = _order_hosts_first(order, observed.edges, model)
    numbered = np.sort(_invert_permutation(order)[observed.edges])[:, ::-1]
    numbered = numbered[np.argsort(numbered[:, 0], kind="stable")]
    ties = _find_ties(np.maximum.accumulate(times[order]))
    return History(observed.names, order, numbered, ties, timed=True)


def _order_hosts_first(order: Integers, edges: Integers, model: Model) -> Integers:
    """Take off, again and again, the latest node that has only its own M links left."""
    neighbours = Shape.of(_invert_permutation(order)[edges].tolist()).neighbours
    degrees, removed = list(map(len, neighbours)), list[int]()
    ready = sorted(-node for node, degree in enumerate(degrees) if degree == model.links)
    while ready and len(removed) < len(order) - model.start.size:
        removed.append(-heapq.heappop(ready))
        for other in neighbours[removed[-1]]:
            degrees[other] -= 1
            if degrees[other] == model.links:
                heapq.heappush(ready, -other)
    left = np.setdiff1d(np.arange(len(order)), removed)
    return order[[*left, *reversed(removed)]]


def _check_growth(history: History, observed: Observed, model: Model) -> None:
    """Refuse an order that does not begin with the start, and then add the model's links."""
    start, newcomers = model.start, _invert_permutation(history.nodes)[observed.edges].max(axis=1)
    later = np.flatnonzero(newcomers >= start.size)
    counts = np.bincount(newcomers, minlength=history.size)
    wrong = counts < 1 if model.links_vary else counts != model.links
    if wrong[start.size :].any():
        node = start.size + wrong[start.size :].argmax()
        touching = (observed.edges == history.nodes[node]).any(axis=1)
        raise observed.make_order_error(
            int((touching & (newcomers == newcomers[touching].min())).argmax()),
            f"belongs to {observed.names[history.nodes[node]]!r}, which joins {counts[node]} "
            f"earlier nodes where the model makes {model.links} (see {option('links')})",
        )
    if observed.edge_times is not None:
        later = later[np.lexsort([observed.edge_times[later], newcomers[later]])]
        if (falls := np.diff(observed.edge_times[later]) < 0).any():
            raise observed.make_order_error(
                later[falls.argmax()], "is made after the next node arrived"
            )
    opening = Shape.of(history.edges[history.edges[:, 0] < start.size].tolist(), start.size)
    if opening.key(rooted=model.directed) != start.key(rooted=model.directed):
        raise InputError(
            f"the first {start.size} nodes of {observed.label} are not the model's starting graph; "
            f"give it with {option('start')}"
        )
    if not history.is_known_from(start.size):
        notify(f"{observed.label}: nodes that tie are taken in one order that the links allow")


def _invert_permutation(order: Integers) -> Integers:
    indices = np.empty_like(order)
    indices[order] = np.arange(len(order))
    return indices


def _find_ties(times: Integers) -> Integers:
    return np.searchsorted(times, times)


@kernel
def _breadth_first(edges: Integers, size: int, source: int) -> tuple[Integers, Integers, Integers]:
    """Return the nodes in the order reached, the index of each one's parent, and the edge to it."""
    # Linked lists of the edges' ends at each node.
    first, following = np.full(size, -1), np.empty(2 * len(edges), np.int64)
    for end in range(2 * len(edges)):
        following[end] = first[edges[end // 2, end % 2]]
        first[edges[end // 2, end % 2]] = end
    nodes, hosts, links = np.full(size, source), np.zeros(size, np.int64), np.zeros(size, np.int64)
    seen = np.zeros(size, np.int64)
    seen[source], index, reached = 1, 0, 1
    while index < reached:
        end = first[nodes[index]]
        while end >= 0:
            other = edges[end // 2, 1 - end % 2]
            if not seen[other]:
                seen[other], nodes[reached] = 1, other
                hosts[reached], links[reached] = index, end // 2
                reached += 1
            end = following[end]
        index += 1
    return nodes[:reached], hosts[:reached], links[:reached]
