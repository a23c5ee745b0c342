"""Refine blocks by mean-field EM under the degree-corrected block model.

Nodes u and v of blocks i and j share ω_ij d_u d_v / 2m links on average, where ω is the affinity.
Each node holds a belief, its probability of each block, given the beliefs of its neighbours:

    ln ψ_u(i) = ln N_i + Σ_v Σ_j ψ_v(j) (A_uv ln ω_ij − ω_ij d_u d_v / 2m) + constant.
"""

import numpy as np

from irnet.modules.graph import Array, Graph, count_of

MOST_ROUNDS = 30
SETTLED = 1e-3


def mean_field(graph: Graph, start: Array, dispersion: float) -> Array:
    """Alternate between each node's odds of each block, and the rates of links between blocks."""
    # In units of the dispersion, weights scatter as counts of links do.
    adjacency = graph.matrix.astype(np.float32)
    adjacency *= np.float32(1 / dispersion)
    labels, count = start, count_of(start)
    degrees = adjacency.sum(axis=1)
    beliefs = np.eye(count, dtype=np.float32)[labels]
    for _ in range(MOST_ROUNDS):
        toward = adjacency @ beliefs
        links = beliefs.T @ toward
        volumes = links.sum(axis=1)
        affinity = _affinities(links, np.outer(volumes, volumes) / volumes.sum())
        # Blocks run down the rows here, since NumPy reduces short rows slowly.
        odds = np.log(affinity) @ toward.T
        odds -= np.outer(affinity @ volumes / volumes.sum(), degrees)
        odds += np.log(np.einsum("ij->j", beliefs) + 1)[:, None]
        odds -= odds.max(axis=0)
        likeliest = odds.argmax(axis=0)
        if not np.bincount(likeliest, minlength=count).all():
            break
        labels = likeliest
        np.exp(odds.clip(-40, None, out=odds), out=odds)
        odds /= odds.sum(axis=0)
        step = odds.T - beliefs
        if np.abs(step).sum() < SETTLED * len(labels):
            break
        # A whole step would let two neighbours swap blocks for ever.
        beliefs += 0.8 * step
    # With more blocks than the graph has, some dwindle to a few hubs, which are no module.
    smallest = labels == np.bincount(labels).argmin()
    inside, volume = adjacency[smallest][:, smallest].sum(), degrees[smallest].sum()
    return labels if inside >= volume**2 / degrees.sum() else start


def _affinities(links: Array, expected: Array) -> Array:
    """Estimate how many times likelier than by chance a link is, for each pair of blocks.

    Small blocks share few links, so the rates between blocks are drawn towards their mean, as far
    as Poisson noise explains their scatter (empirical Bayes). As in Zhang's model, no block
    links to another more readily than to itself.
    """
    between = ~np.eye(len(links), dtype=bool)
    mean = (links[between].sum() + 1) / (expected[between].sum() + 1)
    seen, usual = links[between], mean * expected[between]
    scatter = ((seen - usual) ** 2 - seen).sum() / (usual @ usual + 1)
    prior = 1 / np.clip(scatter, 1e-4, 1)
    affinity = (links + prior) / (expected + prior / mean)
    np.fill_diagonal(affinity, (links.diagonal() + 1) / (expected.diagonal() + 1))
    np.fill_diagonal(affinity, affinity.max(axis=1))
    return affinity
