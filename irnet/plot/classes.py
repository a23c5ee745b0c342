"""Every class of small networks, drawn with its exact weight."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
lazy import sympy

from irnet.errors import InputError, TooLargeError, option
from irnet.model import Model
from irnet.plot.small_layout import Points, free_layout, rooted_layout
from irnet.plot.style import COLOURS, FAINT, INK, keep_data, label, model_title, new_axes, styled
from irnet.support.numbers import decimal_text
lazy from irnet.enumerate.classes import Ensemble, Realization

MOST_CLASSES, MOST_NODES, MOST_EDGES = 300, 30, 100
LONGEST_FRACTION_DIGITS = 24

# Lengths on the page are in inches.
_PAGE_WIDTH, _MARGIN, _GAP = 7.0, 0.55, 0.18
_EDGE, _WIDEST_GRAPH, _NARROWEST_CELL = 0.2, 1.3, 0.4
_WEIGHT_HEIGHT, _TITLE_HEIGHT = 0.42, 0.3
_NARROWEST_PAGE, _POINTS_PER_INCH = 3.4, 72


class _Cell(NamedTuple):
    realization: Realization
    points: Points
    weight: str
    width: float
    height: float
    left: float = 0
    heading: str = ""


@styled
def realizations(result: Ensemble | Iterable[Ensemble], *, ax: Axes | None = None) -> Axes:
    """Draw each class with its exact probability, size by size and likeliest first.

    The nucleus is coloured. In a directed model the root is a square at the top.

    Parameters
    ----------
    result
        What `irnet.ensemble` or `irnet.ensembles` returns, or a list of ensembles.
    ax
        The axes to draw on. By default a new figure is cut to fit.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> [text.get_text() for text in realizations(irnet.ensemble(4)).texts]
    ['$N = 4$', '$\\\\dfrac{2}{3}$', '$\\\\dfrac{1}{3}$']
    """
    ensembles: list[Any] = [result] if hasattr(result, "model") else list(result)
    check_classes(sum(map(len, ensembles)))
    check_size(max(each.size for each in ensembles), ensembles[0].model)
    rows = _rows(ensembles)
    width = max(_NARROWEST_PAGE, *(row[-1].left + row[-1].width for row in rows))
    top = height = sum(map(_row_height, rows))
    ax = ax or new_axes(width + 0.1, height + _TITLE_HEIGHT)
    for row in rows:
        _draw_row(ax, row, top)
        top -= _row_height(row)
    ax.set(xlim=(0, width), ylim=(0, height), aspect="equal")
    ax.set_axis_off()
    label(ax, model_title(ensembles[0].model))
    for ensemble in ensembles:
        keep_data(ax, ensemble.data_table())
    return ax


def check_classes(count: int) -> None:
    """Refuse to draw no class, or more than a page can show."""
    if count == 0:
        raise InputError("there is no ensemble to draw")
    if count > MOST_CLASSES:
        raise TooLargeError(
            f"a figure holds at most {MOST_CLASSES} classes; {option('top')} keeps the likeliest"
        )


def check_size(size: int, model: Model) -> None:
    """Refuse classes too large to read in a drawing an inch wide."""
    most_edges = size * (size - 1) // 2 if model.links_vary else model.edge_count(size)
    if size > MOST_NODES or most_edges > MOST_EDGES:
        raise TooLargeError(
            f"a class is drawn with at most {MOST_NODES} nodes and {MOST_EDGES} edges"
        )


def _cell(realization: Realization) -> _Cell:
    place = rooted_layout if realization.model.directed else free_layout
    points = place(realization.shape)
    x, y = points.real, points.imag
    # Several links, or many leaves on one hub, need longer edges to stay apart.
    edge = _EDGE * (1 if realization.shape.is_tree else 1.45)
    if not realization.model.directed:
        edge *= max(1, realization.degrees[0] / 12)
    scale = min(edge, _WIDEST_GRAPH / max(np.ptp(x), np.ptp(y)))
    points = scale * (points - complex(x.max() + x.min(), y.max() + y.min()) / 2)
    weight = _weight_text(realization.probability)
    text_width = text_to_path.get_text_width_height_descent(weight, FontProperties(), True)[0]
    width = max(scale * np.ptp(x), text_width / _POINTS_PER_INCH, _NARROWEST_CELL) + _GAP
    return _Cell(realization, points, weight, width, scale * np.ptp(y))


def _weight_text(weight: Any) -> str:
    if not isinstance(weight, Fraction):
        return _polynomial_text(weight)
    if weight.denominator >= 10**LONGEST_FRACTION_DIGITS:
        digits, _, power = decimal_text(weight, 4).partition("e")
        return rf"$\approx {digits}" + (rf"\times 10^{{{int(power)}}}$" if power else "$")
    return "$1$" if weight == 1 else rf"$\dfrac{{{weight.numerator}}}{{{weight.denominator}}}$"


def _polynomial_text(weight: Any) -> str:
    """Write factors that are positive for r between 0 and 1: ``2 - r``, and not ``-(r - 2)``."""
    scale, factors = sympy.factor_list(weight)
    top, bottom = abs(scale).as_numer_denom()
    words = [] if top == 1 and factors else [str(top)]
    for factor, power in factors:
        (r,) = factor.free_symbols
        text = sympy.latex(factor * sympy.sign(factor.subs(r, 0.5)), order="rev-lex")
        is_alone = top == 1 and len(factors) == 1 and power == 1
        text = text if is_alone or factor == r else f"({text})"
        words.append(text if power == 1 else f"{text}^{{{power}}}")
    return f"${''.join(words)}$" if bottom == 1 else rf"$\dfrac{{{''.join(words)}}}{{{bottom}}}$"


def _rows(ensembles: list[Ensemble]) -> list[list[_Cell]]:
    """Break the classes into lines, as words are. Small sizes share a line."""
    rows: list[list[_Cell]] = []
    left = _PAGE_WIDTH
    for ensemble in ensembles:
        cells = list(map(_cell, ensemble))
        note = "" if ensemble.is_whole else f"\ntop {len(ensemble)}"
        cells[0] = cells[0]._replace(heading=f"$N = {ensemble.size}${note}")
        left += _GAP + _MARGIN
        if left + sum(cell.width for cell in cells) > _PAGE_WIDTH or not rows[-1][0].heading:
            left = _PAGE_WIDTH
        for cell in cells:
            if left + cell.width > _PAGE_WIDTH:
                rows.append([])
                left = _MARGIN
            rows[-1].append(cell._replace(left=left))
            left += cell.width
    return rows


def _row_height(row: list[_Cell]) -> float:
    return max(cell.height for cell in row) + _GAP + _WEIGHT_HEIGHT


def _draw_row(ax: Axes, row: list[_Cell], top: float) -> None:
    bottom = top - _row_height(row)
    middle = (top + bottom + _WEIGHT_HEIGHT) / 2 - 0.02
    segments, places, roles = [], [], []
    if row[0].heading:
        ax.axhline(top, color=FAINT, linewidth=0.4, clip_on=False)
    for cell in row:
        left = cell.left
        if cell.heading:
            ax.text(left - _MARGIN, middle, cell.heading, va="center")
        shape, model = cell.realization.shape, cell.realization.model
        points = cell.points + complex(left + cell.width / 2, middle)
        xy = np.column_stack([points.real, points.imag])
        segments += list(xy[np.array(shape.edges)])
        places += list(xy)
        role = ["nucleus" if len(around) > model.links else "leaf" for around in shape.neighbours]
        roles += ["root", *role[1:]] if model.directed else role
        centre = left + cell.width / 2, bottom + _WEIGHT_HEIGHT / 2 + 0.02
        ax.text(*centre, cell.weight, ha="center", va="center")
    ax.add_collection(LineCollection(segments, colors=INK, linewidths=0.8, zorder=1))
    for name, marker, colour in (
        ("leaf", "o", "white"),
        ("nucleus", "o", COLOURS[1]),
        ("root", "s", COLOURS[0]),
    ):
        x, y = np.array(places)[np.array(roles) == name].T
        ax.scatter(x, y, 20, marker=marker, facecolors=colour, edgecolors=INK, linewidths=0.7)
