"""A fit: the likelihood against r, and the tree shaded by each node's chance of being first."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm

from irnet.errors import InputError
from irnet.io.network import Network
from irnet.plot.large_layout import disc_layout
from irnet.plot.networks import MOST_NODES, check_drawable, framed
from irnet.plot.style import (
    COLOURS,
    FAINT,
    INK,
    counted,
    keep_data,
    label,
    new_axes,
    plain_text,
    styled,
)
from irnet.results.report import Kind, Table
lazy from irnet.fitting import Fit

_SHOWN_DROP = 10
_MOST_NAMED, _LEAST_NAMED_CHANCE, _LONGEST_NAME = 3, 0.05, 16
_MOST_VECTOR_MARKS = 5000


@styled
def fit(result: Fit, *, ax: Axes | Sequence[Axes] | None = None) -> Axes:
    """Draw the likelihood against r, and the tree shaded by the chance of having come first.

    The curve is left out if no r was fitted, and the tree if it is too large to draw. Of many
    trees, the largest is drawn.

    Parameters
    ----------
    result
        What `irnet.fit` returns.
    ax
        Axes for the two panels, or for the first alone; by default those of a new figure.

    Returns
    -------
    Axes
        Those of the first panel.

    Examples
    --------
    >>> import irnet
    >>> fit(irnet.fit(irnet.grow(30, rng=1), rng=1)).get_xlabel()
    '$r$'
    """
    if not hasattr(result, "interval") or not hasattr(result, "first"):
        raise InputError(f"expected what irnet.fit returns, not {type(result).__name__}")
    panels = [_draw_likelihood] if result.interval else []
    if not panels or max(each.size for each in result.data.histories) <= MOST_NODES:
        panels.append(_draw_tree)
    axes = np.ravel(new_axes(4.2 * len(panels), 3.4, len(panels)) if ax is None else ax)  # type: ignore[arg-type]
    for draw, panel in zip(panels, axes, strict=False):
        draw(result, panel)
    return axes[0]


def _draw_likelihood(result: Fit, ax: Axes) -> None:
    best = result.models[0]
    assert best.maximum.curve is not None and result.interval
    redirects, logs, _ = best.maximum.curve
    ax.plot(redirects, logs - result.log_likelihood, color=COLOURS[0])
    ax.plot(result.redirect, 0, "o", color=COLOURS[0], label=f"$r = {best.redirect_text()}$")  # type: ignore[arg-type]
    low, high = map(best.rounded, result.interval)
    band: Any = {"color": COLOURS[0], "alpha": 0.12, "lw": 0, "label": f"95%: {low} to {high}"}
    ax.fill_betweenx([-_SHOWN_DROP, 0.5], *result.interval, **band)
    ax.set(xlim=redirects[[0, -1]], ylim=(-_SHOWN_DROP, 2))
    ax.ticklabel_format(axis="x", useOffset=False)
    ax.locator_params(axis="x", nbins=5)
    ax.legend(loc="upper center", ncols=2, columnspacing=1)
    label(ax, best.name[0].upper() + best.name[1:], "$r$", r"$\ln\,(L / L_\mathrm{max})$")
    columns = dict.fromkeys(("redirect", "log_likelihood", "stderr"), Kind.NUMBER)
    keep_data(ax, Table.of(columns, best.maximum.curve.T[np.isfinite(logs)].tolist()))


def _draw_tree(result: Fit, ax: Axes) -> None:
    histories = result.data.histories
    largest = max(range(len(histories)), key=lambda index: histories[index].size)
    history, found = histories[largest], result.models[0].maximum.first[largest]
    check_drawable(history.size, len(history.edges))
    chances = np.pad(found, (0, history.size - len(found)))
    points = disc_layout(Network(range(history.size), history.edges), np.zeros(history.size, int))
    framed(ax, points)
    xy, dense = np.column_stack([points.real, points.imag]), history.size > _MOST_VECTOR_MARKS
    smallest = np.clip(60 / np.sqrt(history.size), 0.5, 7)  # a diameter, in printer's points
    lines = LineCollection(list(xy[history.edges]), colors=FAINT, linewidths=smallest / 10)
    lines.set(alpha=0.6, rasterized=dense)
    ax.add_collection(lines)

    order = np.argsort(chances, kind="stable")
    diameters = smallest + 9 * np.sqrt(chances[order])
    dots = ax.scatter(
        xy[order, 0], xy[order, 1], s=diameters**2, c=chances[order], cmap="YlOrRd", zorder=3,
        norm=PowerNorm(0.5, 0, chances.max()), edgecolors=INK, linewidths=0.05 * diameters,
    )  # fmt: skip
    dots.set_rasterized(dense)
    bar = ax.figure.colorbar(dots, ax=ax, shrink=0.7)
    label(bar.ax, "", y="chance of having come first")
    names = [history.names[node] for node in history.nodes.tolist()]
    for node in order[::-1][:_MOST_NAMED]:
        if chances[node] >= _LEAST_NAMED_CHANCE:
            ax.annotate(
                plain_text(names[node])[:_LONGEST_NAME], xy[node], (0, 7), ha="center", zorder=4,
                textcoords="offset points", fontsize=8, parse_math=False,
                bbox={"boxstyle": "round,pad=0.1", "fc": "white", "lw": 0, "alpha": 0.8},
            )  # fmt: skip
    among = f"The largest of {counted(len(histories), 'tree')}: " * (len(histories) > 1)
    label(ax, among + counted(history.size, "node"))
    columns = {"node": Kind.TEXT, "probability": Kind.NUMBER}
    keep_data(ax, Table.of(columns, zip(names, chances.tolist(), strict=True)))
