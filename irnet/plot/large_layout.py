"""Place the nodes of a large network that is mostly leaves.

Nodes with the same neighbours are gathered in a disc, and a hub sits at the centre of the disc of
its leaves. That leaves few discs to place. Stress majorisation makes their distances follow those
in the graph, measured to a sample of pivots if they are many, and then overlaps are pushed apart.
The unit of length is the room that one node takes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra
from scipy.spatial import KDTree

from irnet.io.network import Network
from irnet.plot.small_layout import Points

Integers = NDArray[np.integer[Any]]
Reals = NDArray[np.floating[Any]]

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_PIVOT_TERMS, _FEWEST_PIVOTS = 1_500_000, 30
_STRESS_STEPS, _PUSHES, _PUSHED_DISCS = 100, 150, 1_500_000
_SLIGHT_OVERLAP = 0.2
_SPIRAL_STEP, _GAP_BETWEEN_MODULES = 0.6, 1.5
_FEWEST_NODES_FOR_DISCS, _MOST_DISCS_UNGATHERED = 150, 300
_MODULE_SLACK = 1.4


def disc_layout(network: Network, module_of: Integers) -> Points:
    """Return a position for each node. Edges between modules are drawn longer."""
    disc_of, turn = _discs(network, module_of)
    spiral = _SPIRAL_STEP * np.sqrt(turn + 2 * np.sign(turn)) * np.exp(1j * _GOLDEN_ANGLE * turn)
    radii = np.zeros(disc_of.max() + 1)
    np.maximum.at(radii, disc_of, abs(spiral) + 0.6)
    ends = disc_of[network.edges]
    is_link = ends[:, 0] != ends[:, 1]
    crosses = np.not_equal(*module_of[network.edges[is_link]].T)
    links, first = np.unique(np.sort(ends[is_link], axis=1), axis=0, return_index=True)
    centres = _least_stress(links, _link_lengths(links, radii, crosses[first]), radii)
    is_tangled = len(radii) > _MOST_DISCS_UNGATHERED or crosses.sum() > len(radii)
    if is_tangled and len(links) > len(radii) and module_of.any():
        module_of_disc = np.empty(len(radii), int)
        module_of_disc[disc_of[turn == 0]] = module_of[turn == 0]
        centres = _gathered(centres, radii, np.unique(module_of_disc, return_inverse=True)[1])
    return _levelled(_separated(centres, radii)[disc_of] + spiral)


def place_discs(links: Integers, radii: Reals, crosses: NDArray[np.bool_]) -> Points:
    """Return the centres of linked discs. The links that cross between modules are longer."""
    centres = _least_stress(links, _link_lengths(links, radii, crosses), radii)
    return _levelled(_separated(centres, radii))


def _link_lengths(links: Integers, radii: Reals, crosses: NDArray[np.bool_]) -> Reals:
    """A disc with many links keeps its neighbours far enough off that they fit around it."""
    near = np.minimum(radii[links[:, ::-1]], radii[links] + 1)
    reach = np.sqrt(radii**2 + np.bincount(links.ravel(), near.ravel() ** 2, len(radii)))
    spans = reach[links].sum(axis=1)
    return spans + np.where(crosses, _GAP_BETWEEN_MODULES * np.sqrt(spans), 0.5)


def _levelled(points: Points) -> Points:
    """Turn the drawing so that its long axis is level."""
    points = points - points.mean()
    return points / np.sqrt(np.sign((points**2).sum()) or 1)


def _discs(network: Network, module_of: Integers) -> tuple[Integers, Integers]:
    """Return each node's disc, and its turn on the spiral that fills the disc from the centre."""
    if network.size < _FEWEST_NODES_FOR_DISCS:
        return np.arange(network.size), np.zeros(network.size, int)
    degrees = network.degrees
    sources, targets = np.concatenate([network.edges, network.edges[:, ::-1]]).T
    # Sums of random words tell sets of neighbours apart; a rare tie would only move a dot.
    words = np.random.default_rng(0).integers(2**63, size=network.size, dtype=np.uint64)
    keys = module_of.astype(np.uint64)
    np.add.at(keys, sources, words[targets])
    is_leaf = (degrees[sources] == 1) & (degrees[targets] > 1)
    keys[targets[is_leaf]] = keys[sources[is_leaf]] = words[targets[is_leaf]]
    disc_of = np.unique(keys, return_inverse=True)[1]
    order = np.lexsort((module_of, -degrees, disc_of))
    turn = np.empty(network.size, int)
    turn[order] = np.arange(network.size) - np.searchsorted(disc_of[order], disc_of[order])
    return disc_of, turn


def _least_stress(links: Integers, lengths: Reals, radii: Reals) -> Points:
    count, rng = len(radii), np.random.default_rng(0)
    if count == 1:
        return np.zeros(1, complex)
    wanted = min(count, max(_PIVOT_TERMS // count, _FEWEST_PIVOTS))
    pivots = rng.choice(count, wanted, replace=False, p=radii**2 / (radii**2).sum())
    graph = coo_array((lengths, links.T.astype(np.int32)), shape=(count, count)).tocsr()
    distances = dijkstra(graph, directed=False, indices=pivots).T
    apart = np.isinf(distances)
    # Separate components lie a little beyond the usual distance within one.
    usual = distances[~apart].mean()
    distances[apart] = (usual + 2 * (radii[:, None] + radii[pivots]))[apart]

    if len(links) == count - 1 and not apart.any():
        points = _fanned_tree(graph, pivots[np.argmin(radii**2 @ distances)], radii**2)
    else:
        # A little noise parts the discs that classical scaling puts in one place.
        noise = 0.02 * distances.mean() * (rng.normal(size=(count, 2)) @ [1, 1j])
        points = _classical_scaling(distances, pivots) + noise

    # Each pivot stands for count / wanted discs, and each link for itself.
    weights = np.divide(
        count / wanted, distances**2, out=np.zeros_like(distances), where=distances > 0
    )
    pulls = (weights * distances).astype(np.float32)
    nodes, others = np.concatenate([links, links[:, ::-1]]).T
    lengths = np.tile(lengths, 2)
    total = weights.sum(axis=1) + np.bincount(nodes, lengths**-2, count)
    for _ in range(_STRESS_STEPS):
        single = points.astype(np.complex64)
        offsets = single[:, None] - single[pivots]
        sums = weights @ points[pivots].real + 1j * (weights @ points[pivots].imag)
        sums += (offsets * (pulls / (abs(offsets) + np.float32(1e-9)))).sum(axis=1)
        aims = points[others] + lengths * np.sign(points[nodes] - points[others])
        np.add.at(sums, nodes, aims / lengths**2)
        points += 0.9 * (sums / total - points)
    return points


def _classical_scaling(distances: Reals, pivots: Integers) -> Points:
    squares = distances**2 - (distances**2).mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    points = squares @ np.linalg.eigh(squares.T @ squares)[1][:, -2:] @ np.array([1j, 1])
    return points * distances.mean() / abs(points[:, None] - points[pivots]).mean()


def _fanned_tree(tree: Any, root: int, areas: Reals) -> Points:
    """Give each branch a wedge of its own, so that no edges cross."""
    order, parents = breadth_first_order(tree, root, directed=False)
    depths = dijkstra(tree, directed=False, indices=root)
    below = np.zeros(len(areas))
    for node in order[:0:-1]:
        below[parents[node]] += np.sqrt(below[node] ** 2 + areas[node])
    shares = np.sqrt(below**2 + areas)
    points, starts = np.zeros(len(areas), complex), np.zeros(len(areas))
    wedges = np.full(len(areas), 2 * np.pi)
    for node in order[1:]:
        parent = parents[node]
        wedges[node] = wedges[parent] * shares[node] / below[parent]
        starts[node] = starts[parent]
        starts[parent] += wedges[node]
        heading = np.exp(1j * (starts[node] + wedges[node] / 2))
        points[node] = points[parent] + (depths[node] - depths[parent]) * heading
    return points


def _gathered(centres: Points, radii: Reals, module_of: Integers) -> Points:
    """Give each module a round patch of its own, where distances alone would draw one tangle.

    A disc keeps its bearing from the middle of its module, and its rank by distance.
    """
    areas = np.bincount(module_of, radii**2)
    middles = np.zeros(len(areas), complex)
    np.add.at(middles, module_of, centres * radii**2 / areas[module_of])
    offsets = centres - middles[module_of]
    order = np.lexsort((abs(offsets), module_of))
    nearer = np.empty(len(radii))
    nearer[order] = np.cumsum(radii[order] ** 2) - (np.cumsum(areas) - areas)[module_of[order]]
    reach = _MODULE_SLACK * np.sqrt((nearer - radii**2).clip(0))
    # The middles start close together, and are pushed apart until the patches just fit.
    middles *= np.sqrt(areas.sum() / np.cov(middles, aweights=areas, ddof=0).real)
    middles = _separated(middles, 1.15 * _MODULE_SLACK * np.sqrt(areas) + 1)
    return middles[module_of] + reach * np.sign(offsets)


def _separated(centres: Points, radii: Reals) -> Points:
    """Push overlapping discs apart, the smaller one the further."""
    for _ in range(min(_PUSHES, _PUSHED_DISCS // len(radii))):
        first, second = _near_pairs(centres, radii).T
        offsets = centres[first] - centres[second]
        overlaps = (radii[first] + radii[second] - abs(offsets)).clip(0)
        if overlaps.max(initial=0) < _SLIGHT_OVERLAP:
            break
        share = radii[second] ** 2 / (radii[first] ** 2 + radii[second] ** 2)
        pushes = overlaps * np.sign(offsets)
        np.add.at(centres, first, pushes * share)
        np.add.at(centres, second, -pushes * (1 - share))
    return centres


def _near_pairs(centres: Points, radii: Reals) -> Integers:
    """List the discs that may overlap: the many small ones in one search, the rest one by one."""
    tree, small = KDTree(np.column_stack([centres.real, centres.imag])), np.quantile(radii, 0.9)
    pairs = tree.query_pairs(2 * small, output_type="ndarray")
    found = [pairs[(radii[pairs] <= small).all(axis=1)]]
    if len(large := np.flatnonzero(radii > small)):
        near = tree.query_ball_point(tree.data[large], 2 * radii[large])
        first, second = np.repeat(large, list(map(len, near))), np.concatenate(near)
        found.append(
            np.column_stack([first, second])[(radii[first] >= radii[second]) & (first != second)]
        )
    return np.concatenate(found)
