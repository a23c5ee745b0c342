"""One module to each macrohub, as Fig. 2 of Krapivsky and Redner colours a tree."""

from fractions import Fraction

import numpy as np

from irnet.modules.graph import Array, Graph, compact, count_of
from irnet.modules.peeling import without_pendant_trees
from irnet.modules.search.local_search import Search
from irnet.modules.weights import scaled
from irnet.support.jit import kernel

LEAST_DEGREE = 4
SHARE_OF_NODES, SHARE_OF_LARGEST = 100, 10
"""By default a macrohub's degree is above N/100, or above a tenth of the largest degree."""


def least_hub_degrees(graph: Graph, share: Fraction | None) -> Array:
    """Return the smallest degree that makes a macrohub, in each component."""
    sizes, largest = _sizes_and_largest_degrees(graph.components, graph.degrees)
    if share is None:
        bars = np.minimum(sizes // SHARE_OF_NODES, largest // SHARE_OF_LARGEST)
    else:
        bars = (sizes.astype(object) * share.numerator // share.denominator).astype(np.int64)
    return np.maximum(LEAST_DEGREE, bars + 1).astype(np.int32)


def hub_partition(graph: Graph, is_hub: Array, *, tested: bool = False) -> Array:
    """Give each macrohub a module, and cut the paths between them where Φ is greatest.

    A component with no macrohub is one module. If `tested`, modules that fail Zhang's test join.
    """
    if graph.is_weighted:
        owners, heaviest = graph.components[graph.tails], np.zeros(graph.order)
        np.maximum.at(heaviest, owners, graph.weights)
        graph = scaled(graph, heaviest[owners])
    # A pendant tree goes with the node that it hangs from. Cycles and paths between hubs remain.
    remains, anchors = without_pendant_trees(graph, spared=np.flatnonzero(is_hub))
    is_hub, skeleton = is_hub[remains], graph.merged(anchors)
    links = skeleton.adjacency
    nearest = np.where(is_hub, np.arange(skeleton.order), -1)
    _spread(links.indptr, links.indices, links.data, nearest)
    labels = compact(np.where(nearest < 0, skeleton.order + skeleton.components, nearest))
    # On a cycle, a follower could leave its hub at no cost in links, and Φ would even out sizes.
    in_core = without_pendant_trees(skeleton)[0]
    in_core &= np.bincount(skeleton.components, in_core)[skeleton.components] > 1
    is_follower = in_core & (links @ is_hub > 0)
    regions = -(is_hub | is_follower | (nearest < 0)).astype(int)
    search = Search(keeps_count=True, joins_unlinked=False, shuffles=False)
    labels = search.by_nodes(skeleton, labels, regions)
    return (_joined_where_shared(skeleton, labels) if tested else labels).astype(np.int32)[anchors]


def _joined_where_shared(graph: Graph, labels: Array) -> Array:
    """Join module k to l wherever it fails Zhang's test L_kk > L_kl.

    Hubs that share their followers, like the spine of a book, then share a module.
    """
    modules, joined = graph.merged(labels), np.arange(count_of(labels), dtype=np.int32)
    while True:
        ends = np.concatenate([modules.tails, modules.heads])
        others, links = np.concatenate([modules.heads, modules.tails]), np.tile(modules.weights, 2)
        failing = np.flatnonzero(links >= modules.inside[ends])
        if not len(failing):
            return joined[labels]
        # Each module joins only the one to which it has most links.
        failing = failing[np.argsort(-links[failing], kind="stable")]
        failing = failing[np.unique(ends[failing], return_index=True)[1]]
        step = Graph.simple(ends[failing], others[failing], modules.order).components
        modules, joined = modules.merged(step), step[joined]


@kernel
def _sizes_and_largest_degrees(components: Array, degrees: Array) -> tuple[Array, Array]:
    count = 0
    for component in components:
        count = max(count, component + 1)
    sizes, largest = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for node in range(len(components)):
        sizes[components[node]] += 1
        largest[components[node]] = max(largest[components[node]], degrees[node])
    return sizes, largest


@kernel
def _spread(offsets: Array, neighbours: Array, weights: Array, labels: Array) -> None:
    """Search breadth first from the labelled nodes. The others, marked −1, take labels in turn.

    Each takes that of its heaviest link to a labelled node, and of the earliest on a tie.
    """
    queue, heaviest = np.empty(len(labels), np.int64), np.zeros(len(labels))
    queued = 0
    for node in range(len(labels)):
        if labels[node] >= 0:
            queue[queued], heaviest[node] = node, np.inf
            queued += 1
    place = 0
    while place < queued:
        node = queue[place]
        heaviest[node] = np.inf
        place += 1
        for edge in range(offsets[node], offsets[node + 1]):
            other = neighbours[edge]
            if labels[other] < 0:
                queue[queued] = other
                queued += 1
            if weights[edge] > heaviest[other]:
                labels[other], heaviest[other] = labels[node], weights[edge]
