"""One network, coloured by module."""

from collections.abc import Collection, Hashable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from numpy.typing import NDArray

import irnet
from irnet.errors import InputError, TooLargeError
from irnet.io.network import Network
from irnet.plot.large_layout import Integers, Reals, disc_layout
from irnet.plot.small_layout import Points
from irnet.plot.style import (
    COLOURS,
    FAINT,
    INK,
    counted,
    keep_data,
    label,
    new_axes,
    partition_title,
    plain_text,
    styled,
)
from irnet.results.report import Kind, Table

MOST_NODES, MOST_EDGES = 200_000, 500_000
USUAL_NAMED_NODES, MOST_NAMED_NODES = 40, 1000

_WIDTH_INCHES = 6.5
_MOST_VECTOR_MARKS = 30_000
_LONGEST_NAME = 20
_EDGES_PER_PATH = 2000
_MOST_NUMBERED_MODULES, _SMALLEST_NUMBERED_SHARE = 40, 0.002


@styled
def network(
    graph: Any, modules: Any = None, *, names: bool | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a network with a colour and a number for each module, and each hub amid its leaves.

    The isolated nodes or unassigned genes of a result are counted in the title, and not drawn.

    Parameters
    ----------
    graph
        What `irnet.find_modules` returns; or any graph that it takes. Direction and weights
        are not drawn.
    modules
        For a graph, a list of sets that covers its nodes. By default the modules are found here.
    names
        Whether to write the name on each node. By default only a small network has them.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import networkx as nx
    >>> network(nx.barbell_graph(4, 0), [{0, 1, 2, 3}, {4, 5, 6, 7}]).get_title()
    '$8$ nodes in $2$ modules'
    """
    drawn = Network.of(getattr(graph, "network", graph))
    check_drawable(drawn.size, len(drawn.edges))
    if modules is None:
        modules = graph if hasattr(graph, "labels") else irnet.find_modules(drawn)
    module_of = _module_numbers(drawn, getattr(modules, "modules", modules))
    size = drawn.size
    if hasattr(modules, "is_isolated") and not modules.is_isolated.all():
        is_kept = ~modules.is_isolated[module_of]
        drawn, module_of = _part(drawn, is_kept), module_of[is_kept]
    is_named = drawn.size <= USUAL_NAMED_NODES if names is None else names
    if is_named and drawn.size > MOST_NAMED_NODES:
        raise TooLargeError(f"names are written on at most {MOST_NAMED_NODES:,} nodes")
    points = disc_layout(drawn, module_of)
    ax = framed(ax, points)
    width, height = ax.viewLim.size

    # The room of one node, in printer's points.
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    room = min(box.width / width, box.height / height) * 72 / ax.figure.dpi
    colour_of = colour_numbers(module_of, drawn.edges)[module_of]
    _draw_edges(ax, drawn, points, module_of, colour_of)
    diameters = _draw_nodes(ax, drawn, points, colour_of, room)
    if is_named:
        _write_names(ax, drawn.names, points, diameters / 2)
        _list_modules(ax, module_of, colour_of)
    else:
        number_modules(ax, points, module_of, np.ones(drawn.size), colour_of)
    hidden = f"; {counted(size - drawn.size, 'other')} not drawn" * (size > drawn.size)
    label(ax, partition_title(drawn.size, len(np.unique(module_of))) + hidden)
    columns = {"node": Kind.TEXT, **dict.fromkeys(["module", "degree", "x", "y"], Kind.NUMBER)}
    numbers = module_of, drawn.degrees, points.real.round(3), points.imag.round(3)
    keep_data(ax, Table.of_columns(columns, [drawn.names, *numbers]))
    return ax


def framed(ax: Axes | None, points: Points) -> Axes:
    """Return blank axes that just hold the points, on one scale across and up."""
    margin = 1 + 0.02 * np.ptp(points.real)
    width, height = np.ptp(points.real) + 2 * margin, np.ptp(points.imag) + 2 * margin
    ax = ax or new_axes(_WIDTH_INCHES, _WIDTH_INCHES * np.clip(height / width, 0.3, 1.1) + 0.3)
    ax.set_xlim(points.real.min() - margin, points.real.max() + margin)
    ax.set_ylim(points.imag.min() - margin, points.imag.max() + margin)
    ax.set_aspect("equal")
    ax.set_axis_off()
    return ax


def number_modules(
    ax: Axes, points: Points, module_of: Integers, nodes: Reals, colour_of: Integers
) -> None:
    """Write each module's number amid its points, each of which stands for so many nodes."""
    sizes = np.bincount(module_of, nodes)
    if len(sizes) == 1:
        return
    for module in np.argsort(-sizes, kind="stable")[:_MOST_NUMBERED_MODULES]:
        members = np.flatnonzero(module_of == module)
        if sizes[module] < _SMALLEST_NUMBERED_SHARE * sizes.sum():
            return
        # The mean of a scattered module may lie outside it, so take a point of its own.
        middle = np.average(points[members], weights=nodes[members])
        place = points[members[(abs(points[members] - middle) / nodes[members]).argmin()]]
        badge = {"boxstyle": "round,pad=0.25", "fc": "white", "ec": COLOURS[colour_of[members[0]]]}
        ax.text(
            place.real, place.imag, str(module), ha="center", va="center", fontsize=8,
            fontweight="bold", bbox=badge, zorder=5,
        )  # fmt: skip


def check_drawable(nodes: int, edges: int = 0) -> None:
    """Refuse a network that is empty, or too large for any page."""
    if nodes == 0:
        raise InputError("the network has no nodes")
    if nodes > MOST_NODES or edges > MOST_EDGES:
        raise TooLargeError(
            f"a drawing holds at most {MOST_NODES:,} nodes and {MOST_EDGES:,} edges"
        )


def _module_numbers(drawn: Network, modules: Sequence[Collection[Hashable]]) -> Integers:
    """Number the modules in their order, as the table of `irnet.find_modules` does."""
    number = {name: index for index, members in enumerate(modules) for name in members}
    if sum(map(len, modules)) != drawn.size or not all(map(number.__contains__, drawn.names)):
        raise InputError("the modules must hold each node of the network exactly once")
    return np.array([number[name] for name in drawn.names])


def _part(whole: Network, is_kept: NDArray[np.bool_]) -> Network:
    edges = whole.edges[is_kept[whole.edges].all(axis=1)]
    return Network(list(compress(whole.names, is_kept)), (np.cumsum(is_kept) - 1)[edges])


def colour_numbers(module_of: Integers, edges: Integers) -> Integers:
    """Deal out the colours in turn, but pass over any that an earlier neighbour already has."""
    earlier: list[set[int]] = [set() for _ in range(module_of.max() + 1)]
    for first, second in np.unique(np.sort(module_of[edges], axis=1), axis=0).tolist():
        earlier[second] |= {first} - {second}
    colours: list[int] = []
    for module, neighbours in enumerate(earlier):
        turns = [(module + step) % len(COLOURS) for step in range(len(COLOURS))]
        taken = {colours[neighbour] for neighbour in neighbours}
        colours.append(min(turns, key=taken.__contains__))
    return np.array(colours)


def _draw_edges(
    ax: Axes, drawn: Network, points: Points, module_of: Integers, colour_of: Integers
) -> None:
    edges = drawn.edges
    crosses = np.not_equal(*module_of[edges].T)
    is_stalk = drawn.degrees[edges].min(axis=1) == 1
    # The more edges there are of a kind, the finer each is drawn.
    finest = max(0.08, 0.4 * min(1, drawn.size / (len(edges) + 1)) ** 2)
    kinds = [(is_stalk & ~crosses, 0.45, 1), (~is_stalk & ~crosses, 0.7, 2)]
    layers = [
        (kind & (colour_of[edges[:, 0]] == number), kind.sum(), colour, alpha, order)
        for kind, alpha, order in kinds
        for number, colour in enumerate(COLOURS)
    ]
    for chosen, count, colour, alpha, order in [*layers, (crosses, crosses.sum(), FAINT, 0.8, 1.5)]:
        ends = points[edges[chosen]]
        width = np.clip(7 / np.sqrt(count + 1), 0.08 if order == 1 else finest, 0.9)
        for start in range(0, len(ends), _EDGES_PER_PATH):
            some = ends[start : start + _EDGES_PER_PATH].ravel()
            codes = np.tile([Path.MOVETO, Path.LINETO], len(some) // 2)
            lines = PathPatch(Path(np.column_stack([some.real, some.imag]), codes), fill=False)
            lines.set(
                edgecolor=colour,
                linewidth=width,
                alpha=alpha * np.clip(2 * width, 0.3, 1),
                zorder=order,
            )
            lines.set_rasterized(len(edges) > _MOST_VECTOR_MARKS)
            ax.add_artist(lines)


def _draw_nodes(
    ax: Axes, drawn: Network, points: Points, colour_of: Integers, room: float
) -> Reals:
    """Draw the nodes, and return their diameters in printer's points."""
    degrees = drawn.degrees
    leaf = np.clip(0.72 * room, 0.5, 8)
    diameters = np.maximum(leaf, min(2.0, 150 / np.sqrt(drawn.size))) * (
        1 + 0.16 * np.log(degrees.clip(1))
    )
    # With several links a leaf has several edges. Such leaves are then most of the nodes.
    is_nucleus = degrees > (degrees.min() if np.median(degrees) == degrees.min() else 1)
    diameters[~is_nucleus] = leaf
    colours = to_rgba_array(COLOURS)[colour_of]
    for chosen, sizes, rim in (~is_nucleus, leaf, 0), (is_nucleus, diameters[is_nucleus], 0.07):
        x, y = points.real[chosen], points.imag[chosen]
        dots = ax.scatter(x, y, sizes**2, colours[chosen], edgecolors=INK, linewidths=rim * sizes)
        dots.set(zorder=3, snap=False, rasterized=drawn.size > _MOST_VECTOR_MARKS)
    return diameters


def _list_modules(ax: Axes, module_of: Integers, colour_of: Integers) -> None:
    """Number the modules in a legend, since numbers on the drawing would cover names."""
    colours = dict(sorted(zip(module_of.tolist(), colour_of.tolist(), strict=True)))
    keys = [
        Line2D([], [], color=COLOURS[colour], marker="o", ls="", label=str(module))
        for module, colour in list(colours.items())[:_MOST_NUMBERED_MODULES]
    ]
    if len(keys) > 1:
        place: dict[str, Any] = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": 10}
        ax.legend(handles=keys, title="module", handletextpad=0, columnspacing=0.8, **place)


def _write_names(ax: Axes, names: Sequence[Hashable], points: Points, radii: Reals) -> None:
    halo = [withStroke(linewidth=1.8, foreground="white")]
    for name, point, radius in zip(map(plain_text, names), points, radii, strict=True):
        text = name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
        ax.annotate(
            text, (point.real, point.imag), (0, radius + 2), textcoords="offset points",
            ha="center", fontsize=8, path_effects=halo, parse_math=False, zorder=4,
        )  # fmt: skip
