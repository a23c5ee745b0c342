"""The best Φ that local search reaches from several starts."""

from collections.abc import Iterable, Iterator

import numpy as np

from irnet.modules.best_phi.even_cuts import even_partition
from irnet.modules.best_phi.small_trees import MOST_NODES, best_connected_count
from irnet.modules.best_phi.trees import best_connected
from irnet.modules.blocks.fitting import MOST_EMBEDDED
from irnet.modules.blocks.partition import block_partition
from irnet.modules.graph import Array, Graph, compact, count_of
from irnet.modules.peeling import peel
from irnet.modules.published.spectrum import Spectrum
from irnet.modules.search.local_search import Search

LARGEST_SPECTRAL_START = 1000
LARGEST_ANNEALED = 3000
LARGEST_TINY = 16
MOST_CYCLES = 10
MOST_MERGED_PER_MODULE = 1000
WORTHWHILE = 1e-3


def phi_partition(graph: Graph, count: int | None) -> Array:
    """Maximise Φ over `count` modules, or over any number."""
    search = Search(keeps_count=count is not None)
    if graph.is_weighted or not graph.is_forest:
        # The programmes for trees count links, and cannot weigh them.
        return _refined(search, graph, count, _starts(graph, count))
    forest = peel(graph)
    if count is not None and count >= len(forest.remaining) and graph.order <= MOST_NODES:
        return search.annealed(graph, best_connected_count(graph, forest, count))
    labels = best_connected(graph, forest)
    if count is None:
        return labels if graph.order > LARGEST_ANNEALED else _refined(search, graph, None, [labels])
    if count > count_of(labels):
        return _refined(search, graph, count, [labels])
    starts = [even_partition(forest, count)]
    if count_of(labels) <= MOST_MERGED_PER_MODULE * count:
        starts.append(labels)
    if graph.order <= LARGEST_ANNEALED:
        return _refined(search, graph, count, starts)
    # No leaf needs to part from its neighbour, so the search can run on the nucleus.
    nodes = np.arange(graph.order)
    centres = np.where(graph.degrees == 1, forest.parents, nodes)
    stars, is_centre = compact(centres), centres == nodes
    starts = [compact(start[is_centre]) for start in starts]
    return _refined(search, graph.merged(stars), count, starts)[stars]


def _starts(graph: Graph, count: int | None) -> Iterator[Array]:
    """Yield a partition built from single nodes, the blocks, and the published partition."""
    built = Search().by_levels(graph, np.arange(graph.order))
    yield built
    if (count or count_of(built)) <= MOST_EMBEDDED:
        if (blocks := block_partition(graph, count)) is not None:
            yield blocks
        if graph.order <= LARGEST_SPECTRAL_START:
            yield Spectrum(graph, MOST_EMBEDDED).partition(count or count_of(built))
    else:
        # Small modules on the rim can hide a few large ones that score more.
        yield graph.components


def _refined(search: Search, graph: Graph, count: int | None, starts: Iterable[Array]) -> Array:
    candidates = list(starts)
    if count is not None:
        if count > count_of(candidates[0]) and graph.order > LARGEST_TINY:
            candidates.append(np.arange(graph.order))
        candidates = [search.resized(graph, labels, count) for labels in candidates]
    if graph.order <= LARGEST_ANNEALED:
        candidates = [search.annealed(graph, search.by_nodes(graph, each)) for each in candidates]
    else:
        candidates = [search.by_levels(graph, labels) for labels in candidates]
    best = max(candidates, key=lambda labels: search.score(graph, labels))
    # On a tiny graph annealing has already tried every group that could move.
    for _ in range(MOST_CYCLES if graph.order > LARGEST_TINY else 0):
        before = search.score(graph, best)
        best = search.by_clusters(graph, best)
        if search.score(graph, best) - before <= WORTHWHILE * abs(before):
            break
    return best
