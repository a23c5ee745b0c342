"""The degree-regularised spectrum, which both counts the blocks and embeds the nodes.

The Bethe Hessian is (r² − 1)I − rA + D, with r² the branching ratio of non-backtracking walks.
It has one negative eigenvalue for each block. By Sylvester's law of inertia these are as many as
the eigenvalues above 1/r of SAS, with S = (D + r² − 1)^(-1/2), so one decomposition serves twice.

A link of weight w ≤ 1 adds w(r² − 1)/(r² − w²) to A, and w times that to D. Each step of a walk
then counts w².
"""

from math import log

import numpy as np

from irnet.modules.graph import Array, Graph
from irnet.modules.spectral.eigensolver import Subspace, dense_eigenpairs

FIRST_WIDTH = 12
WALK_STEPS = 4
LEAST_WEIGHTED_BRANCHING = 2.0
"""As r falls to 1, every link but the heaviest would vanish. A larger r only counts less."""
FLUCTUATION = 3
TOLERANCE = 0.15
MOST_PRODUCTS = 120
CHEAP_WORK = 3_000_000
"""The count does not stop early while products times matrix entries are below this."""


class BetheSpectrum:
    """The leading eigenvectors of SAS for a graph whose weights are at most one."""

    def __init__(self, graph: Graph) -> None:
        branching, degrees = _branching_ratio(graph), graph.volumes
        if graph.is_weighted:
            branching = max(branching, LEAST_WEIGHTED_BRANCHING)
            couplings = graph.weights * (branching - 1) / (branching - graph.weights**2)
            degrees = graph.reweighted(couplings * graph.weights).matrix.sum(axis=1)
            graph = graph.reweighted(couplings)
        adjacency = graph.matrix
        self.threshold = branching**-0.5
        scale = (degrees + branching - 1).clip(1) ** -0.5
        self.cycles = max(1, len(graph.tails) - graph.order + 1)
        self.subspace = None
        self.is_crowded = False
        """Whether no gap sets the embedding apart from the next eigenvectors, as on a lattice."""
        if isinstance(adjacency, np.ndarray):
            self.values, self.vectors = dense_eigenpairs(adjacency * scale * scale[:, None])
            return
        matrix = adjacency.astype(np.float32)
        self.cheap_products = CHEAP_WORK / max(matrix.nnz, 1)
        matrix.data *= np.repeat(scale, np.diff(matrix.indptr)) * scale[matrix.indices]
        # For a positive x, no eigenvalue passes the largest entry of SASx/x (Collatz–Wielandt).
        probe = (1 / scale).astype(np.float32)
        for _ in range(2):
            probe = matrix @ probe + np.float32(self.threshold / 4) * probe
        bound = float((matrix @ probe / probe).max())
        self.subspace = Subspace(matrix.dot, len(degrees), -bound, bound, np.float32)

    def count(self, most: int) -> int:
        """Count the Bethe Hessian's negative eigenvalues, up to `most`. A later call may go on."""
        if self.subspace is None:
            return min(int(np.count_nonzero(self.values > self.threshold + 1e-9)), most)
        space = self.subspace
        width = found = space.vectors.shape[1]
        while found == width < most:
            width = min(most, 2 * width or FIRST_WIDTH)
            space.widen(width)
            found, needed = 0, MOST_PRODUCTS
            while found < width and space.products < needed:
                space.sharpen(self.threshold)
                found = int(np.count_nonzero(space.values > self.threshold))
                if found > 1:
                    # Go on until a block that stands out a tenth as far would have shown.
                    faint = self.threshold + (space.values[found - 1] - self.threshold) / 10
                    growth = space.growth(faint, self.threshold) + 1e-9
                    enough = max(log(len(space.vectors)) / 2 / growth, self.cheap_products)
                    needed = min(MOST_PRODUCTS, int(enough))
        self.values, self.vectors = space.values, space.vectors[:, :found]
        return found

    def rules_out_chance(self) -> bool:
        """Tell whether the second eigenvalue counted lies beyond a random graph's fluctuations.

        Those shrink as the number of cycles to the power −2/3, as at the edge of any random matrix.
        """
        first, second = self.values[:2] - self.threshold
        return bool(second > FLUCTUATION * self.cycles ** (-2 / 3) * first)

    def embedding(self, count: int) -> Array:
        """Return the `count` leading eigenvectors as columns."""
        if self.subspace is not None and not self.subspace.products:
            converged = self.subspace.converge(count, TOLERANCE, MOST_PRODUCTS)
            self.is_crowded = not converged or self.subspace.values[-1] > self.threshold
            self.vectors = self.subspace.vectors
        return np.asfortranarray(self.vectors[:, :count])


def _branching_ratio(graph: Graph) -> float:
    """Return how fast non-backtracking walks multiply, or 1 if they do not.

    The usual estimate, ⟨d²⟩/⟨d⟩ − 1, is their first step. It is far too high where hubs lead
    only to nodes of low degree, so it is capped by the growth over later steps.
    """
    adjacency = (graph.reweighted(None) if graph.is_weighted else graph).matrix
    degrees = graph.degrees.astype(float)
    walks = [degrees, adjacency @ degrees - degrees]
    for _ in range(WALK_STEPS):
        walks.append(adjacency @ walks[-1] - (degrees - 1) * walks[-2])
    totals = [float(each.sum()) + 1e-9 for each in walks]
    first = totals[1] / totals[0]
    correction = min(1, (totals[-1] / totals[1]) ** (1 / WALK_STEPS) / first)
    if graph.is_weighted:
        squares = graph.matrix**2
        strengths = squares.sum(axis=1)
        first = float(strengths @ strengths - (squares**2).sum()) / strengths.sum()
    return max(1.0, first * correction)
