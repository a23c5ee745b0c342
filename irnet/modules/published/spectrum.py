"""The leading eigenvectors of 2A − D, and the partition that their rows give.

Symmetries of a graph repeat its eigenvalues, and put rows at equal distances. Rounding, which
differs between processors, must not settle such ties, so fixed random vectors settle them.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy.sparse import diags_array
lazy from scipy.sparse.linalg import splu

from irnet.modules.graph import Array, Graph, count_of
from irnet.modules.peeling import peel
from irnet.modules.published.twins import twin_classes
from irnet.modules.spectral.eigensolver import Subspace, dense_eigenpairs
from irnet.modules.spectral.k_means import clusterings

LARGEST_FULL_SPECTRUM = 1500
MOST_RAISED = 200
TOLERANCE = 1e-3
MOST_PRODUCTS = 5000
SAME_EIGENVALUE = 1e-7
JITTER = 1e-5


class Spectrum:
    """The leading eigenpairs of 2A − D, component by component, computed as they are needed.

    The weights must be at most one. It serves any count up to `most` or `MOST_RAISED`, and
    calls `tick` during long work.
    """

    def __init__(self, graph: Graph, most: int, tick: Callable[[], None] = lambda: None) -> None:
        most = max(most, MOST_RAISED)
        self.classes = twin_classes(graph, most)
        merged = graph.merged(self.classes)
        self.sizes = merged.sizes
        pieces = merged.subgraphs(merged.components, np.arange(count_of(merged.components)))
        self.parts = [
            _Component(piece, nodes, self.sizes[nodes], most, tick) for nodes, piece in pieces
        ]

    @property
    def converged(self) -> bool:
        """Whether every eigenvector so far has met the tolerance."""
        return all(part.converged for part in self.parts)

    def leading(self, count: int) -> tuple[Array, Array]:
        """Return the `count` largest eigenvalues, and their eigenvectors, with a row to a class."""
        spectra = [part.largest(count) for part in self.parts]
        lengths = list(map(len, spectra))
        values, owners = np.concatenate(spectra), np.repeat(np.arange(len(spectra)), lengths)
        columns = np.arange(len(values)) - (np.cumsum(lengths) - lengths)[owners]
        chosen = np.argsort(-values.round(8), kind="stable")[:count]
        vectors = np.zeros((len(self.sizes), count), order="F")
        for column, pair in enumerate(chosen):
            part = self.parts[owners[pair]]
            vectors[part.nodes, column] = part.vectors[:, columns[pair]]
        return values[chosen], vectors / np.sqrt(self.sizes)[:, None]

    def partition(self, count: int) -> Array:
        """Cluster the rows of the `count` leading eigenvectors."""
        if count == 1:
            return np.zeros_like(self.classes)
        _, vectors = self.leading(count)
        vectors = vectors + JITTER * (np.random.default_rng(0).random(vectors.shape) - 0.5)
        found = clusterings(vectors, vectors, self.sizes)
        return min(found, key=lambda each: round(each[1], 9))[0][self.classes]


class _Component:
    """The eigenpairs of one component: all at once if it is small, and otherwise on demand."""

    def __init__(
        self, graph: Graph, nodes: Array, sizes: Array, most: int, tick: Callable[[], None]
    ) -> None:
        self.nodes, self.most, self.tick, self.converged = nodes, most, tick, True
        self.shift: float | None = None
        links, volumes = graph.matrix, graph.volumes
        degrees = volumes / sizes
        diagonal = np.diag if isinstance(links, np.ndarray) else diags_array
        # A class of twins stands for the unit vector that is equal on its members.
        adjacency = links * sizes**-0.5 * sizes[:, None] ** -0.5
        self.matrix = 2 * adjacency - diagonal(degrees)
        if len(nodes) <= LARGEST_FULL_SPECTRUM:
            self.values, vectors = dense_eigenpairs(self.matrix)
            self.vectors = _in_fixed_basis(self.values, vectors)
            return
        self.values = np.empty(0)
        self.matrix = self.matrix.tocsr()
        if sizes[graph.tails] @ sizes[graph.heads] < sizes.sum():
            self.subspace = self._inverted(graph, min(3, degrees.max()))
        else:
            # 2A − D is at most D, and Gershgorin's discs, scaled by √d, bound it on both sides.
            reach = 2 * (adjacency @ np.sqrt(volumes)) / np.sqrt(volumes)
            floor, ceiling = -(reach + degrees).max(), min(degrees.max(), (reach - degrees).max())
            self.subspace = Subspace(self.matrix.dot, len(nodes), floor, ceiling, np.float64)

    def largest(self, count: int) -> Array:
        """Return up to `count` eigenvalues, and have their eigenvectors ready."""
        if len(self.values) < min(count, len(self.nodes)):
            # Asking for more than is needed saves starting again at every K.
            ahead = min(max(count, 2 * len(self.values)), self.most, len(self.nodes))
            self.converged &= self.subspace.converge(ahead, TOLERANCE, MOST_PRODUCTS, self.tick)
            values = self.subspace.values
            values = values if self.shift is None else self.shift - 1 / values.clip(1e-300)
            self.values = values[:ahead]
            self.vectors = _in_fixed_basis(values, self.subspace.vectors)
        return self.values[:count]

    def _inverted(self, tree: Graph, shift: float) -> Subspace:
        """A tree's eigenvalues crowd below min(3, largest degree), so invert about that point.

        Eliminating children before parents makes the factors as sparse as the tree.
        """
        self.shift = shift
        peeling = peel(tree)
        order = np.concatenate([peeling.removed, peeling.remaining])
        back = np.argsort(order)
        shifted = diags_array(np.full(tree.order, float(shift))) - self.matrix[order][:, order]
        factors = splu(shifted.tocsc(), permc_spec="NATURAL", diag_pivot_thresh=0, panel_size=1)
        # The inverse has no negative entry, so its largest row sum bounds its spectrum.
        ceiling = factors.solve(np.ones(tree.order)).max()
        return Subspace(
            lambda block: factors.solve(block[order])[back], tree.order, 0, ceiling, np.float64
        )


def _in_fixed_basis(values: Array, vectors: Array) -> Array:
    """Give each repeated eigenvalue the basis that fixed random vectors project to."""
    vectors = vectors.copy()
    steps = np.flatnonzero(-np.diff(values) > SAME_EIGENVALUE) + 1
    probes = np.random.default_rng(0).standard_normal((len(values), len(vectors)))
    for start, stop in pairwise([0, *steps.tolist(), len(values)]):
        rotation, triangle = np.linalg.qr((probes[start:stop] @ vectors[:, start:stop]).T)
        vectors[:, start:stop] = vectors[:, start:stop] @ (rotation * np.sign(triangle.diagonal()))
    return vectors
