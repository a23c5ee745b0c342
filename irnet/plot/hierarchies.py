"""The block matrix of a partition, under the tree of its hierarchy."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm

from irnet.plot.style import INK, keep_data, label, mark_plainly, new_axes, partition_title, styled
from irnet.results.report import Kind, Table
lazy from irnet.modules import Modules

_MOST_DOTS, _MOST_VECTOR_MARKS = 500_000, 10_000
# Shares of the nodes, below which a module has no number, and no twig in the tree.
_NARROWEST_NUMBERED, _NARROWEST_TWIG = 0.035, 0.003
_TREE_HEIGHT = 0.14
_PALEST = 1e-4
_MATRIX_POINTS, _MOST_INK = 250, 0.4


@styled
def hierarchy(result: Modules, *, ax: Axes | None = None) -> Axes:
    """Draw the adjacency matrix in the order of the hierarchy, with its tree above.

    Each block is shaded by its estimated link probability. Above the diagonal, a dot is a link,
    and is fainter if it is light or its block is crowded. Isolated nodes are left out.

    Parameters
    ----------
    result
        What `irnet.find_modules` returns.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes
        The axes of the matrix.

    Examples
    --------
    >>> import irnet, networkx as nx
    >>> hierarchy(irnet.find_modules(nx.ring_of_cliques(4, 6))).get_xticks().tolist()
    [3.0, 9.0, 15.0, 21.0]
    """
    ax = ax or new_axes(5.2, 5.1)
    is_shown = ~result.is_isolated if not result.is_isolated.all() else result.is_isolated
    parts = [part for part in result.hierarchy if isinstance(part, list) or is_shown[part]]
    order, sizes = np.array(result.module_order), result.sizes * is_shown
    size, stops = int(sizes.sum()), np.empty(len(order))
    stops[order] = np.cumsum(sizes[order])
    starts = stops - sizes
    centres = (starts + stops) / 2
    blocks = (result.probabilities * is_shown * is_shown[:, None]).tocoo()
    blocks.eliminate_zeros()
    quantity = "link probability" if result.network.weights is None else "mean weight"
    _draw_blocks(ax, blocks, starts, stops, quantity)
    if len(result.network.edges) <= _MOST_DOTS:
        _draw_links(ax, result, np.where(is_shown, starts, size), size)
    columns = dict.fromkeys(("i", "j", quantity.replace(" ", "_")), Kind.NUMBER)
    keep_data(ax, Table.of_columns(columns, [*blocks.coords, blocks.data]))
    branches: list[Any] = []
    _, levels = _add_branches(parts, centres, branches)
    crowded = set(centres[is_shown & (sizes < _NARROWEST_TWIG * size)])
    branches = [line for line in branches if line[0][1] > 0 or line[0][0] not in crowded]
    # The matrix runs downwards, so the tree stands at negative heights.
    lines = [np.array(line) * [1, -_TREE_HEIGHT * size / levels] for line in branches]
    ax.add_collection(LineCollection(lines, colors=INK, linewidths=0.7, capstyle="projecting"))

    numbered = np.flatnonzero(sizes >= _NARROWEST_NUMBERED * size)
    ax.set(xlim=(0, size), ylim=(size, -1.1 * _TREE_HEIGHT * size), aspect="equal")
    ax.set_xticks(centres[numbered], list(map(str, numbered)))
    ax.set_yticks(centres[numbered], list(map(str, numbered)))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    ax.plot([0, size, size, 0, 0], [0, 0, size, size, 0], color=INK, linewidth=0.6, clip_on=False)
    label(ax, partition_title(size, int(is_shown.sum())), "module", "module")
    return ax


def _draw_blocks(
    ax: Axes, blocks: Any, starts: np.ndarray, stops: np.ndarray, quantity: str
) -> None:
    if blocks.nnz == 0:
        return
    row, column = blocks.coords
    x = np.column_stack([starts[column], stops[column], stops[column], starts[column]])
    y = np.column_stack([starts[row], starts[row], stops[row], stops[row]])
    # The scale runs on past the densest block, so that dots show against every shade.
    scale = LogNorm(max(blocks.data.min() / 2, blocks.data.max() * _PALEST), blocks.data.max() * 6)
    shaded = PolyCollection(list(np.dstack([x, y])), cmap="Blues", norm=scale, linewidths=0)
    shaded.set(array=blocks.data, rasterized=blocks.nnz > _MOST_VECTOR_MARKS, antialiased=False)
    ax.add_collection(shaded)
    bar = ax.inset_axes((1.04, 0, 0.035, 1 / (1 + 1.1 * _TREE_HEIGHT)))
    ax.figure.colorbar(shaded, cax=bar)
    bar.set_ylim(top=1.2 * blocks.data.max())
    mark_plainly(bar.yaxis, *bar.get_ylim())
    label(bar, "", y=f"{quantity} $P_{{ij}}$")


def _draw_links(ax: Axes, result: Modules, starts: np.ndarray, size: int) -> None:
    network = result.network
    places = np.empty(network.size)
    places[np.lexsort((-network.degrees, starts[result.labels]))] = np.arange(network.size) + 0.5
    is_drawn = (places[network.edges] < size).all(axis=1)
    if not is_drawn.any():
        return
    edges = network.edges[is_drawn]
    rows, columns = np.sort(places[edges], axis=1).T
    side = np.clip(0.9 * _MATRIX_POINTS / size, 0.4 if len(rows) > _MOST_VECTOR_MARKS else 0.7, 9)
    weights = np.ones(len(rows)) if network.weights is None else network.weights[is_drawn]
    heavy = np.quantile(weights, 0.95)
    # Opaque dots would cover this share of their block. Fade them so that its shade shows through.
    cover = (
        result.probabilities[*result.labels[edges].T] / heavy * (side * size / _MATRIX_POINTS) ** 2
    )
    opacity = (weights / heavy).clip(0, 1) * _MOST_INK / (_MOST_INK + cover)
    # A dot smaller than a pixel would vanish if it were snapped to the grid.
    dots = ax.scatter(columns, rows, side**2, INK, marker="s", linewidths=0, snap=False)
    dots.set_alpha(opacity)
    dots.set_rasterized(len(rows) > _MOST_VECTOR_MARKS)


def _add_branches(group: Any, centres: np.ndarray, branches: list[Any]) -> tuple[float, int]:
    """Add the lines of a group's tree, and return where its root is: across, and in levels."""
    if not isinstance(group, list):
        return centres[group], 0
    parts = [_add_branches(part, centres, branches) for part in group]
    level = 1 + max(height for _, height in parts)
    (left, _), (right, _) = parts[0], parts[-1]
    branches += [[(across, height), (across, level)] for across, height in parts]
    branches.append([(left, level), (right, level)])
    return (left + right) / 2, level
