"""The Louvain method, which builds blocks from single nodes upwards however many there are.

It raises the modularity Σ_k (L_kk − γV_k²/V)/V, where V is the total volume and γ the resolution.
"""

from collections.abc import Iterator

import numpy as np

from irnet.modules.graph import Array, Graph, compact, count_of
from irnet.support.jit import kernel

MOST_VISITS_PER_NODE = 12


def levels(
    graph: Graph, resolution: float, rng: np.random.Generator
) -> Iterator[tuple[Array, Graph]]:
    """Move nodes, then whole modules as nodes, and so on. Yield each partition, and its graph."""
    labels = np.arange(graph.order)
    while True:
        step = moved(graph, np.arange(graph.order), resolution, rng)
        if count_of(step) == graph.order:
            return
        labels, graph = step[labels], graph.merged(step)
        yield labels, graph


def moved(graph: Graph, labels: Array, resolution: float, rng: np.random.Generator) -> Array:
    """Move single nodes between the modules of a partition while the modularity rises."""
    links, labels = graph.adjacency, labels.astype(np.int32)
    queue = rng.permutation(graph.order).astype(np.int32)
    rate = resolution / max(graph.volumes.sum(), 1)
    _move_nodes(links.indptr, links.indices, links.data, graph.volumes, rate, labels, queue)
    return compact(labels)


@kernel
def _move_nodes(
    offsets: Array,
    neighbours: Array,
    weights: Array,
    volumes: Array,
    rate: float,
    labels: Array,
    queue: Array,
) -> None:
    """Put each queued node u in the module k of greatest w_uk − γV_u V_k/V, where `rate` is γ/V.

    When a node moves, its neighbours outside its new module rejoin the queue, which is circular.
    """
    order = len(labels)
    module_volumes, links_to = np.zeros(order), np.zeros(order)
    adjacent, is_queued = np.empty(order + 1, np.int32), np.empty(order, np.bool_)
    for node in range(order):
        module_volumes[labels[node]] += volumes[node]
        is_queued[node] = True
    head, tail, waiting = 0, 0, order
    for _ in range(MOST_VISITS_PER_NODE * order):
        if waiting == 0:
            break
        node = queue[head]
        head = head + 1 if head + 1 < order else 0
        waiting -= 1
        is_queued[node] = False
        listed = 0
        for edge in range(offsets[node], offsets[node + 1]):
            module = labels[neighbours[edge]]
            adjacent[listed] = module
            listed += links_to[module] == 0
            links_to[module] += weights[edge]
        best = home = labels[node]
        module_volumes[home] -= volumes[node]
        cost = rate * volumes[node]
        most = links_to[home] - cost * module_volumes[home]
        for place in range(listed):
            module = adjacent[place]
            gain = links_to[module] - cost * module_volumes[module]
            links_to[module] = 0
            if gain > most:
                best, most = module, gain
        labels[node] = best
        module_volumes[best] += volumes[node]
        if best != home:
            for edge in range(offsets[node], offsets[node + 1]):
                other = neighbours[edge]
                if not is_queued[other] and labels[other] != best:
                    queue[tail], is_queued[other] = other, True
                    tail = tail + 1 if tail + 1 < order else 0
                    waiting += 1
