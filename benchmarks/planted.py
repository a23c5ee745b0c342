"""Networks and expression tables whose modules are known, for the benchmarks and the tests."""

import networkx as nx
import numpy as np

from irnet.io.network import Network
from irnet.modules import Planted

NOISE_SAMPLERS = {
    "Gaussian": lambda rng, shape: rng.normal(size=shape),
    "Student's t(3)": lambda rng, shape: rng.standard_t(3, shape),
    "Cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "lognormal": lambda rng, shape: rng.lognormal(0, 1.5, shape),
    "binary": lambda rng, shape: rng.integers(2, size=shape),
    "log1p of Poisson(0.2)": lambda rng, shape: np.log1p(rng.poisson(0.2, shape)),
    "negative binomial, with a mean for each gene": lambda rng, shape: rng.poisson(
        rng.lognormal(-1, 2, (shape[0], 1)) * rng.gamma(0.5, 2, shape)
    ),
    "sparse counts, 30% missing": lambda rng, shape: np.where(
        rng.random(shape) < 0.3, np.nan, rng.poisson(0.3, shape)
    ),
    "Gaussian, with a variance for each sample": lambda rng, shape: rng.normal(
        0, rng.lognormal(0, 0.4, shape[1]), shape
    ),
}
"""Functions that draw a table of genes by samples, in which the genes are independent."""


def star_chain(stars: int, leaves: int, closed: bool = False) -> nx.Graph:
    """Join the hubs of equal stars in a path or a ring. Node v is in star v mod `stars`."""
    graph = (nx.cycle_graph if closed else nx.path_graph)(stars)
    graph.add_edges_from((leaf % stars, leaf) for leaf in range(stars, stars * (leaves + 1)))
    return graph


def weighted_groups(sizes: list[int], contrast: float, seed: int) -> Planted:
    """Draw a complete graph with gamma weights, `contrast` times as heavy inside the groups."""
    labels = np.repeat(np.arange(len(sizes)), sizes)
    edges = np.column_stack(np.triu_indices(len(labels), 1))
    scales = np.where(np.equal(*labels[edges].T), contrast, 1)
    weights = np.random.default_rng(seed).gamma(3, scales)
    return Planted(Network(range(len(labels)), edges, weights=weights), labels)


def planted_expression(
    sizes: list[int], noise: int, seed: int, samples: int = 50
) -> tuple[np.ndarray, np.ndarray]:
    """Return genes by samples, with the genes of pure noise last, and the others' modules.

    A gene correlates with its module's factor at 0.6 to 0.9. The factors of modules 0 and 1
    correlate at 0.6, as do those of 2 and 3, and so on.
    """
    rng, modules = np.random.default_rng(seed), np.arange(len(sizes))
    shared, own = rng.normal(size=(2, len(sizes), samples))
    factors = 0.6**0.5 * shared[modules // 2] + 0.4**0.5 * own
    labels = np.repeat(modules, sizes)
    loadings = rng.uniform(0.6, 0.9, (len(labels), 1))
    levels = rng.normal(size=(len(labels) + noise, samples))
    levels[: len(labels)] *= np.sqrt(1 - loadings**2)
    levels[: len(labels)] += loadings * factors[labels]
    return levels, labels
