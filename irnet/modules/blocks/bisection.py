"""Part blocks that the Louvain method joined by mistake, which its own moves cannot undo.

A random walk inside such a block seldom crosses between its halves. So after a few steps a random
function on the nodes is nearly constant on each half, and its sign about the mean parts them.
"""

import numpy as np

from irnet.modules.graph import LARGEST_DENSE, Array, Graph, compact
from irnet.modules.search.objectives import Objective, term

STEPS = 12


def bisected(graph: Graph, labels: Array, likelihood: Objective, rng: np.random.Generator) -> Array:
    """Halve every large block whose halves are likelier apart, and then those halves in turn."""
    labels, nodes = labels.copy(), np.flatnonzero(np.bincount(labels)[labels] > LARGEST_DENSE)
    while len(nodes):
        is_tried = np.zeros(graph.order, bool)
        is_tried[nodes] = True
        part, blocks = graph.induced(is_tried), compact(labels[nodes])
        halves = 2 * blocks + _sides(part, blocks, rng)
        before, after = (
            _terms(part, graph.volumes[nodes], each, likelihood) for each in (blocks, halves)
        )
        gains = np.bincount(np.arange(len(after)) // 2, after) - before
        is_parted = (gains > 0) & (np.bincount(blocks, halves % 2) % np.bincount(blocks) > 0)
        nodes, halves = nodes[is_parted[blocks]], halves[is_parted[blocks]]
        labels[nodes] = labels.max() + 1 + halves
    return compact(labels)


def _sides(graph: Graph, blocks: Array, rng: np.random.Generator) -> Array:
    """Average random values over each node's neighbours in its block, and compare with the mean."""
    links = graph.adjacency.astype(np.float32)
    links.data *= np.repeat(blocks, np.diff(links.indptr)) == blocks[links.indices]
    strengths = links.sum(axis=1) + 1e-9
    values = rng.standard_normal(graph.order, np.float32)
    for _ in range(STEPS):
        values = links @ values / strengths
    means = np.bincount(blocks, strengths * values) / np.bincount(blocks, strengths)
    return values > means[blocks]


def _terms(graph: Graph, volumes: Array, labels: Array, likelihood: Objective) -> Array:
    """Return each label's term, for nodes that have these volumes in the whole graph."""
    modules = graph.merged(labels)
    return term(likelihood, modules.sizes, modules.inside, np.bincount(labels, volumes))
