"""The blocks of a whole graph.

Pendant trees say nothing about blocks, so they are set aside and follow the node that they hang
from. `fitting` partitions the rest.
"""

from hashlib import sha256

import numpy as np

from irnet.modules.blocks.fitting import FEWEST_TO_SPLIT, BlockFit, Blocks
from irnet.modules.graph import LARGEST_DENSE, Array, Graph, compact, count_of
from irnet.modules.peeling import without_pendant_trees


def block_partition(graph: Graph, count: int | None) -> Array | None:
    """Return `count` blocks, or as many as the graph gives evidence of.

    A graph with fewer cycles than blocks cannot show them, and gets None.
    """
    if count is None:
        return component_blocks(graph)[0]
    in_core, anchors = without_pendant_trees(graph)
    core = graph.induced(in_core)
    if len(core.tails) - np.count_nonzero(core.degrees) < count - 1:
        return None
    if core.order < 2 * count:
        return BlockFit(graph).given(count, graph.degrees > 0).labels
    return BlockFit(core).given(count, graph.degrees[in_core] > 0).labels[anchors]


def component_blocks(graph: Graph, rivals: Array | None = None) -> tuple[Array, Array]:
    """Split each component by itself. Return the partition, and each component's evidence.

    `rivals` is the evidence that each component has for some other description.
    """
    components = graph.components
    evidence = np.zeros(count_of(components))
    if len(graph.tails) <= graph.order - len(evidence) + 1:
        return components, evidence
    in_core, anchors = without_pendant_trees(graph)
    core, labels = graph.induced(in_core), components[in_core].astype(np.intp)
    sizes, edges = np.bincount(labels), np.bincount(labels, core.degrees) / 2
    may_split = np.flatnonzero((sizes >= FEWEST_TO_SPLIT) & (edges > sizes))
    used, known = len(sizes), dict[bytes | int, Blocks]()
    for nodes, piece in core.subgraphs(labels.copy(), may_split):
        component = labels[nodes[0]]
        # Identical small components are fitted once.
        key = sha256(piece.matrix).digest() if piece.order <= LARGEST_DENSE else used
        if key not in known:
            known[key] = BlockFit(piece).free(0 if rivals is None else rivals[component])
        evidence[component] = known[key].evidence
        labels[nodes] = used + known[key].labels
        used += count_of(known[key].labels)
    return compact(labels)[anchors], evidence
