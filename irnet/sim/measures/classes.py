"""Which class each run fell in, and whether it is a member of a family.

Canonical forms are slow beside sampling. So runs are first grouped by a 64-bit key, which is
equal only for isomorphic graphs (but for a collision), and one run of each group is examined.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from irnet.families import Family
from irnet.model import Model
from irnet.model.observables import Observable
from irnet.model.shapes import Shape
from irnet.sim.measures.refinement import canonical_codes, scrambled
from irnet.sim.measures.values import measure
from irnet.sim.samplers.snapshots import Snapshots, by_arrival, stored_graph, stored_twins
from irnet.support.jit import kernel

MOST_ENUMERATED_NEWCOMERS = 20
"""Up to here a class with cycles has the graph6 that `enumerate` gives it, by a slower method."""


def count_classes(snapshots: Snapshots, model: Model, known: dict[int, str]) -> Counter[str]:
    """Count the runs by canonical graph6. `known` remembers the trees of this size met so far."""
    if _is_refined(snapshots.size, model):
        runs = range(len(snapshots.spans))
        whole = snapshots if snapshots.by_arrival else _gathered([*map(snapshots.edges_of, runs)])
        return Counter(_refined_codes(whole, model))
    keys, examples, sizes = np.unique(_keys(snapshots, model), True, return_counts=True)
    # Other graphs have too many keys for remembering them to pay.
    known = known if model.grows_trees else {}
    counts: Counter[str] = Counter()
    for key, run, size in zip(keys.tolist(), examples.tolist(), sizes.tolist(), strict=True):
        if key not in known:
            known[key] = _canonical(snapshots.edges_of(run), model).graph6
        counts[known[key]] += size
    return counts


def class_code(graph6: str, model: Model) -> str:
    """Return the graph6 that `count_classes` gives to a class, from that of `Shape.canonical`."""
    shape = Shape.from_graph6(graph6)
    if not _is_refined(shape.size, model):
        return graph6
    return _refined_codes(_gathered([np.array(shape.edges)]), model)[0]


def _is_refined(size: int, model: Model) -> bool:
    return not model.grows_trees and size > model.start.size + MOST_ENUMERATED_NEWCOMERS


def _refined_codes(snapshots: Snapshots, model: Model) -> list[str]:
    codes = enumerate(canonical_codes(snapshots))
    return [code or _canonical(snapshots.edges_of(run), model).graph6 for run, code in codes]


def _gathered(graphs: Sequence[NDArray[np.int64]]) -> Snapshots:
    counts, edges = np.array([*map(len, graphs)]), np.concatenate(graphs).astype(np.int32)
    return by_arrival(int(edges.max()) + 1, edges, counts.cumsum() - counts, counts)


def in_family(
    family: Family, snapshots: Snapshots, nucleus: NDArray[np.int64], model: Model
) -> NDArray[np.bool_]:
    """Return whether each run is the family's member of its size.

    A large member is a small one with more twins on its spine, so it is compared without those.
    Every hub's degree is checked first, so that the twins which go are those of the spine.
    """
    size = snapshots.size
    if family.spine:
        kept = min(size, 2 * family.smallest + 2)
        member = family.shape(kept)
        hubs = [degree + size - kept for degree in member.degrees[: model.links]]
        inner = Observable("nucleus").of(member, model.links)
    else:
        kept, hubs, inner = size, [min(size - 1, 2)], size - 2
    matches = np.zeros(len(nucleus), bool)
    runs = np.flatnonzero(nucleus == inner)
    for rank, degree in enumerate(hubs, 1):
        runs = runs[measure(Observable("degree-rank", rank), snapshots.only(runs), model) == degree]
    if len(runs):
        wanted = family.shape(kept).canonical(rooted=model.directed)
        _, examples, groups = np.unique(_keys(snapshots.only(runs), model), True, True)
        graphs = (_trimmed(snapshots.edges_of(runs[run], kept), kept, model) for run in examples)
        matches[runs] = np.array([_canonical(edges, model) == wanted for edges in graphs])[groups]
    return matches


def _canonical(edges: NDArray[np.int64], model: Model) -> Shape:
    return Shape.of(edges.tolist()).canonical(rooted=model.directed)


def _trimmed(edges: NDArray[np.int64], size: int, model: Model) -> NDArray[np.int64]:
    """Remove nodes that are joined only to the largest hubs, to get down to `size` if possible."""
    degrees = np.bincount(edges.ravel())
    if len(degrees) == size:
        return edges
    hubs = np.argsort(degrees)[-model.links :]
    hub_links = np.bincount(edges[np.isin(edges[:, ::-1], hubs)], minlength=len(degrees))
    is_twin = (degrees == model.links) & (hub_links == model.links)
    is_twin[0] = False  # It may be the root.
    stays = np.ones(len(degrees), bool)
    stays[np.flatnonzero(is_twin)[: len(degrees) - size]] = False
    return (np.cumsum(stays) - 1)[edges[stays[edges].all(axis=1)]]


def _keys(snapshots: Snapshots, model: Model) -> NDArray[np.uint64]:
    keys = np.empty(len(snapshots.spans), np.uint64)
    sums = np.empty(snapshots.spans["nodes"].max(), np.uint64)
    _fill_keys(snapshots, model.grows_trees, model.directed, sums, keys)
    return keys


@kernel
def _fill_keys(
    snapshots: Snapshots,
    trees: bool,
    rooted: bool,
    sums: NDArray[np.uint64],
    keys: NDArray[np.uint64],
) -> None:
    """Key a tree by its class, and any other graph by its set of labelled edges.

    A node's sum is its scrambled degree plus the scrambled sums of its children. An unrooted tree
    adds up what each node's sum would be if it were the root.
    """
    for run in range(len(keys)):
        degrees, edges = stored_graph(snapshots, run)
        key = np.uint64(0)
        if not trees:
            for node in range(len(snapshots.twins) and len(degrees)):
                key += scrambled(scrambled(stored_twins(snapshots, run)[node]) + np.uint64(node))
            for edge in range(len(edges)):
                key += scrambled((np.int64(edges[edge, 0]) << 32) + edges[edge, 1])
            keys[run] = key
            continue
        for node in range(len(degrees)):
            sums[node] = scrambled(degrees[node])
        for edge in range(len(edges) - 1, -1, -1):
            sums[edges[edge, 1]] += scrambled(sums[edges[edge, 0]])
        key += scrambled(sums[0])
        for edge in range(0 if rooted else len(edges)):
            child, parent = edges[edge, 0], edges[edge, 1]
            sums[child] += scrambled(sums[parent] - scrambled(sums[child]))
            key += scrambled(sums[child])
        keys[run] = key
