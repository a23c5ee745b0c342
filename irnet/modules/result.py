"""The modules of a network, with their links and their hierarchy."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from irnet.io.network import Network
from irnet.modules import tables
from irnet.modules.graph import Array, Graph
from irnet.modules.hierarchy.nesting import Hierarchy, leaves_of, paths_in
from irnet.modules.search.objectives import exact_phi
from irnet.results.report import Report, Table
from irnet.results.result import Result


@dataclass(frozen=True, eq=False, repr=False)
class Modules(Result):
    """A partition of a network. Modules are numbered from 0, largest first.

    Attributes
    ----------
    network
        The simple graph that was partitioned, with its nodes in the order given.
    labels
        The module of each node of `network`.
    method
        The method that was used; by default, the one used in the largest component.
    hierarchy
        Nested lists of module indices. With no groups it is ``[0, 1, ..., K-1]``.
    hub_degree
        The least degree of a macrohub in the largest component, if the method is ``"macrohubs"``.
    merged, unit
        The graph of the modules, whose weights are whole multiples of `unit`.
    """

    network: Network
    labels: Array
    method: str
    hierarchy: Hierarchy
    hub_degree: int | None
    merged: Graph
    unit: Fraction

    @property
    def sizes(self) -> Array:
        """The number of nodes in each module."""
        return self.merged.sizes

    @cached_property
    def modules(self) -> list[set[Hashable]]:
        """Each module's node names, as networkx takes a partition."""
        return list(map(set, self.members()))

    @cached_property
    def module_of(self) -> dict[Hashable, int]:
        """The module of each node, by name."""
        return dict(zip(self.network.names, self.labels.tolist(), strict=True))

    @property
    def is_isolated(self) -> Array:
        """Whether each module is a single node with no link."""
        return (self.sizes == 1) & (self.merged.volumes == 0)

    @cached_property
    def phi(self) -> Fraction:
        """Φ = Σ_k (L_kk − Σ_{l≠k} L_kl)/N_k, exactly."""
        return exact_phi(self.merged) * self.unit

    @property
    def modularity(self) -> float:
        """Newman's Q = Σ_k (L_kk/V − V_k²/V²), for volumes V_k of total V; 0 with no link."""
        volumes = self.merged.volumes
        total = max(volumes.sum(), 1)
        return float(self.merged.inside.sum() / total - ((volumes / total) ** 2).sum())

    @cached_property
    def links(self) -> csr_array:
        """The sparse K×K matrix L: the weight between modules, and twice that inside each."""
        links = self.whole_links
        return links if self.network.weights is None else links * float(self.unit)

    @cached_property
    def whole_links(self) -> csr_array:
        """L, exactly, in multiples of `unit`."""
        return (self.merged.adjacency + diags_array(self.merged.inside)).astype(np.int64)

    @cached_property
    def probabilities(self) -> csr_array:
        """The estimated P_ij, as a sparse K×K matrix of floats."""
        entries = self.links.tocoo()
        densities = entries.data / self.pairs(*entries.coords)
        return csr_array((densities, entries.coords), shape=entries.shape)

    def probability(self, first: int, second: int) -> Fraction:
        """Return one P_ij exactly: the share of node pairs linked, or their mean weight."""
        return int(self.whole_links[first, second]) * self.unit / int(self.pairs(first, second))

    def pairs(self, first: Any, second: Any) -> Any:
        """Count ordered pairs within a module, to match L_kk, and plain pairs between two."""
        return np.maximum(self.sizes[first] * (self.sizes[second] - (first == second)), 1)

    @property
    def module_order(self) -> list[int]:
        """The modules in the order of the hierarchy, so that each group is contiguous."""
        return leaves_of(self.hierarchy)

    def members(self, most: int | None = None) -> list[list[Hashable]]:
        """List each module's names in the network's order; or up to `most`, hubs first."""
        ties = [] if most is None else [-self.network.degrees]
        nodes, names = np.lexsort([*ties, self.labels]).tolist(), self.network.names
        return [
            [names[node] for node in nodes[start : min(stop, start + (most or stop))]]
            for start, stop in pairwise([0, *np.cumsum(self.sizes).tolist()])
        ]

    def to_network(self) -> Network:
        """Return the network, with each node's ``module``, ``group`` and ``hierarchy``.

        ``hierarchy`` is the module's position in each nested list from the top, such as ``0/2``,
        and ``group`` is the first of those.
        """
        paths = [path for _, path in sorted(paths_in(self.hierarchy))]
        places = {
            "module": self.labels,
            "group": np.array([path[0] for path in paths])[self.labels],
            "hierarchy": np.array(["/".join(map(str, path)) for path in paths])[self.labels],
        }
        added = {title: values.tolist() for title, values in places.items()}
        return replace(self.network, attributes={**self.network.attributes, **added})

    def report(self) -> Report:
        return tables.report(self, "isolated node")

    def record(self) -> dict[str, Any]:
        return {
            "method": self.method,
            "hub_degree": self.hub_degree,
            "weights": tables.weights_used(self.network),
            "columns": dict(self.network.used_columns) or None,
            "nodes": self.network.size,
            "edges": len(self.network.edges),
            "phi": self.phi,
            "modularity": self.modularity,
            "hierarchy": self.hierarchy,
            "modules": self.members(),
            "probabilities": tables.pair_table(self),
        }

    def data_table(self) -> Table:
        return tables.node_table(self)
