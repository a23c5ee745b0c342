"""A tree of any size, drawn from its nucleus as discs whose areas count its nodes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.colors import to_rgba_array
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from irnet.plot.large_layout import Integers, place_discs
from irnet.plot.networks import colour_numbers, framed, number_modules
from irnet.plot.style import COLOURS, FAINT, counted, keep_data, label, styled
from irnet.results.report import Kind, Table
lazy from irnet.model.nucleus import Nucleus

MOST_DISCS = 1500
MACROHUB_SHARE = 0.01

_TOTAL_RADIUS, _LEAST_RADIUS = 100, 0.25


@styled
def large_tree(nucleus: Nucleus, *, ax: Axes | None = None) -> Axes:
    """Draw a tree that has too many nodes for a dot each.

    The nucleus nodes that head the largest branches get a disc. Its area counts the node, its
    leaves, and the branches below it that are too small for a disc. Each disc has the colour of
    the nearest macrohub, a node with more than 1% of all nodes as its leaves.

    Parameters
    ----------
    nucleus
        What `irnet.grow` returns with ``output="nucleus"``.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> large_tree(irnet.grow(1e6, output="nucleus", rng=1)).get_title()[:14]
    '$10^{6}$ nodes'
    """
    parents = np.concatenate([[0], nucleus.parents[1:]]).astype(np.intp)
    below = _branch_sizes(parents, nucleus.leaves + 1)
    size = int(below[0])
    # A branch is larger than any below it, so the largest ones form a tree that holds the root.
    kept = np.sort(np.argpartition(-below, min(MOST_DISCS, len(below)) - 1)[:MOST_DISCS])
    links = np.column_stack([np.searchsorted(kept, parents[kept[1:]]), np.arange(1, len(kept))])
    nodes = below[kept]
    np.subtract.at(nodes, links[:, 0], below[kept[1:]])
    leaves = nucleus.leaves[kept]
    hubs = np.flatnonzero(leaves > MACROHUB_SHARE * size)
    module_of = _nearest(hubs[np.argsort(-leaves[hubs], kind="stable")], links)

    radii = np.maximum(_TOTAL_RADIUS * np.sqrt(nodes / size), _LEAST_RADIUS)
    crosses = np.not_equal(*module_of[links].T)
    centres = place_discs(links, radii + _LEAST_RADIUS, crosses)
    ax = framed(ax, np.concatenate([centres + (1 + 1j) * radii, centres - (1 + 1j) * radii]))
    colour_of = colour_numbers(module_of, links)[module_of]
    _draw(ax, centres, radii, links, crosses, to_rgba_array(COLOURS)[colour_of])
    number_modules(ax, centres, module_of, nodes.astype(float), colour_of)
    macrohubs = counted(len(hubs), "macrohub") if len(hubs) else "no macrohub"
    label(ax, f"{counted(size, 'node')}, with {macrohubs}; a disc's area counts its nodes")
    titles = ["nucleus_node", "parent", "leaves", "nodes", "module", "x", "y", "radius"]
    places = centres.real.round(3), centres.imag.round(3), radii.round(3)
    columns = [kept, ["", *parents[kept[1:]]], leaves, nodes, module_of, *places]
    keep_data(ax, Table.of_columns(dict.fromkeys(titles, Kind.NUMBER), columns))
    return ax


def _branch_sizes(parents: Integers, own: Integers) -> Integers:
    """Add up `own` over each node's branch, in as many rounds as the depth has binary digits.

    After round j, a node has the sum over its descendants less than 2^j steps down.
    """
    sizes = own.astype(np.int64)
    nodes, ancestors = np.arange(1, len(parents)), parents.copy()
    ancestors[0] = -1
    while len(nodes):
        np.add.at(sizes, ancestors[nodes], sizes[nodes])
        ancestors[nodes] = ancestors[ancestors[nodes]]
        nodes = nodes[ancestors[nodes] >= 0]
    return sizes


def _nearest(hubs: Integers, links: Integers) -> Integers:
    """Return, for each node of the tree, the position in `hubs` of the nearest one."""
    count = len(links) + 1
    if len(hubs) == 0:
        return np.zeros(count, int)
    tree = coo_array((np.ones(len(links)), links.T.astype(np.int32)), shape=(count, count))
    return np.asarray(dijkstra(tree.tocsr(), directed=False, indices=hubs).argmin(axis=0))


def _draw(ax: Axes, centres: Any, radii: Any, links: Integers, crosses: Any, colours: Any) -> None:
    places = np.column_stack([centres.real, centres.imag])
    shades = np.where(crosses[:, None], to_rgba_array(FAINT), colours[links[:, 1]])
    widths = np.clip(0.12 * radii[links].min(axis=1), 0.12, 1) + 0.6 * crosses
    ax.add_collection(
        LineCollection(list(places[links]), colors=shades, linewidths=widths, zorder=1)
    )
    discs = EllipseCollection(
        2 * radii, 2 * radii, 0, units="xy", offsets=places, offset_transform=ax.transData
    )
    tints = 0.6 * colours + 0.4
    discs.set(
        facecolor=tints, edgecolor=colours, linewidth=np.clip(0.1 * radii, 0.15, 0.8), zorder=2
    )
    ax.add_collection(discs, autolim=False)
