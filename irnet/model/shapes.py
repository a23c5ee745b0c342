"""Small graphs as plain values, with their canonical forms and symmetries.

Only a tree can be rooted, and its root is node 0.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import factorial, prod

lazy import networkx as nx

from irnet.model import canonical, graph6
from irnet.model.canonical import Edge


@dataclass(frozen=True)
class Shape:
    """A simple undirected graph on the nodes ``0 .. size-1``. Build one with `Shape.of`.

    >>> Shape.of([(0, 1), (1, 2), (2, 3)]).canonical().graph6
    'Ck'
    """

    size: int
    edges: tuple[Edge, ...]

    @classmethod
    def of(cls, edges: Iterable[Sequence[int]], size: int | None = None) -> Shape:
        """Return the shape with these edges, in any order and direction."""
        pairs = sorted({(int(u), int(v)) if u < v else (int(v), int(u)) for u, v in edges})
        return cls(1 + max(v for _, v in pairs) if size is None else size, tuple(pairs))

    @classmethod
    def from_key(cls, key: str) -> Shape:
        """Return the canonical shape that has this `key`."""
        size, edges = canonical.read_key(key)
        return cls(size, tuple(sorted(edges)))

    @classmethod
    def from_graph6(cls, text: str) -> Shape:
        """Read back `graph6`."""
        size, edges = graph6.decode(text)
        return cls(size, tuple(sorted(edges)))

    @classmethod
    def complete(cls, size: int) -> Shape:
        """Return the complete graph."""
        return cls.of(((u, v) for v in range(size) for u in range(v)), size)

    @cached_property
    def neighbours(self) -> list[list[int]]:
        """Each node's neighbours."""
        rows: list[list[int]] = [[] for _ in range(self.size)]
        for u, v in self.edges:
            rows[u].append(v)
            rows[v].append(u)
        return rows

    @property
    def degrees(self) -> tuple[int, ...]:
        """The degrees, largest first."""
        return tuple(sorted(map(len, self.neighbours), reverse=True))

    @property
    def is_tree(self) -> bool:
        """Whether the graph is connected and has no cycle."""
        return len(self.edges) == self.size - 1 and len(self.distances(0)) == self.size

    @property
    def graph6(self) -> str:
        """This labelled graph in McKay's graph6. It is a key only after `canonical`."""
        return graph6.encode(self.size, self.edges)

    def distances(self, source: int) -> dict[int, int]:
        """Return the distance to each node that `source` reaches, nearest first."""
        found, queue = {source: 0}, [source]
        for node in queue:
            for other in self.neighbours[node]:
                if other not in found:
                    found[other] = found[node] + 1
                    queue.append(other)
        return found

    def joined_to(self, hosts: Iterable[int]) -> Shape:
        """Return the shape with one more node, joined to `hosts`."""
        added = tuple((host, self.size) for host in hosts)
        return Shape(self.size + 1, tuple(sorted(self.edges + added)))

    def key(self, *, rooted: bool = False) -> str:
        """Return a string that two shapes share exactly when they are isomorphic."""
        if self.is_tree:
            return canonical.tree_key(self.neighbours, rooted)
        return canonical.graph_key(self.size, self.edges)

    def canonical(self, *, rooted: bool = False) -> Shape:
        """Renumber the nodes so that isomorphic shapes become equal."""
        return Shape.from_key(self.key(rooted=rooted))

    def automorphisms(self, *, rooted: bool = False) -> int:
        """Count the renumberings that leave the shape (and its root) unchanged."""
        if self.is_tree:
            return canonical.tree_automorphisms(self.neighbours, rooted)
        groups, neighbours = self.twins()
        counts = list(map(len, groups))
        edges = [(u, v) for u, row in enumerate(neighbours) for v in row if u < v]
        swaps = canonical.graph_automorphisms(len(groups), edges, counts)
        return swaps * prod(map(factorial, counts))

    def twins(self, *, rooted: bool = False) -> tuple[list[list[int]], list[list[int]]]:
        """Group the nodes that have the same neighbours; return the groups and their neighbours."""
        by_neighbours: dict[tuple[int, ...] | None, list[int]] = {}
        for node, row in enumerate(self.neighbours):
            by_neighbours.setdefault(None if rooted and not node else tuple(row), []).append(node)
        groups = list(by_neighbours.values())
        number = {group[0]: index for index, group in enumerate(groups)}
        rows = (self.neighbours[group[0]] for group in groups)
        return groups, [[number[node] for node in row if node in number] for row in rows]

    def to_networkx(self, *, directed: bool = False) -> nx.Graph:
        """Return a networkx graph; if directed, with edges that point towards node 0."""
        graph = nx.empty_graph(self.size, nx.DiGraph if directed else nx.Graph)
        if directed:
            depth = self.distances(0)
            graph.add_edges_from((u, v) if depth[u] > depth[v] else (v, u) for u, v in self.edges)
        else:
            graph.add_edges_from(self.edges)
        return graph
