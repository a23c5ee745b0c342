"""What all figures share: their look, their axes, and the numbers that they show."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from math import log10
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.font_manager import fontManager
from matplotlib.ticker import LogLocator, NullFormatter
lazy from matplotlib import pyplot

from irnet.model import Model
from irnet.results.report import Table

# Okabe and Ito's palette, which stays distinct under colour blindness, and then further hues.
COLOURS = (
    *("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9"),
    *("#7b3294", "#8c613c", "#9aab22", "#b2182b", "#1b4f52", "#8a8fd0"),
)
INK, FAINT = "#222222", "#8c8c8c"
MARKERS = "os^Dv<>p"

# The first two come with matplotlib. A letter that one lacks is taken from the next.
_FONTS = ("STIXGeneral", "DejaVu Sans", "Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei")
STYLE: Any = {
    "font.family": [font for font in _FONTS if font in fontManager.get_font_names()],
    "text.usetex": False,
    "text.parse_math": True,
    "mathtext.fontset": "stix",
    "font.size": 10,
    "axes.titlesize": 10,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "lines.markeredgewidth": 0.8,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 1.6,
    "legend.labelspacing": 0.3,
}

DATA: WeakKeyDictionary[Axes, list[Table]] = WeakKeyDictionary()


def styled[**Arguments, Drawn](draw: Callable[Arguments, Drawn]) -> Callable[Arguments, Drawn]:
    """Draw in irnet's style, and leave the user's own settings as they were."""

    @wraps(draw)
    def in_style(*arguments: Arguments.args, **options: Arguments.kwargs) -> Drawn:
        # Not rc_context: it would also undo the interactive mode that a notebook's first figure
        # turns on, and no later figure would show.
        own = {key: matplotlib.rcParams[key] for key in STYLE}
        matplotlib.rcParams.update(STYLE)
        try:
            return draw(*arguments, **options)
        finally:
            matplotlib.rcParams.update(own)

    return in_style


def new_axes(width: float, height: float, columns: int = 1, rows: int = 1) -> Any:
    """Return the axes of a new figure of this many inches."""
    return pyplot.subplots(rows, columns, figsize=(width, height), layout="constrained")[1]


@contextmanager
def new_panels(width: float, height: float, title: str, **grid: int) -> Iterator[Any]:
    """Yield the axes of a new figure, and then give them one title in place of their own."""
    panels = styled(new_axes)(width, height, **grid).ravel()
    yield panels
    for panel in panels:
        panel.set_title("")
    styled(panels[0].figure.suptitle)(title, fontsize=STYLE["font.size"])


def keep_data(ax: Axes, table: Table) -> None:
    """Attach numbers that these axes show, for `irnet.plot.save` to write as CSV."""
    DATA.setdefault(ax, []).append(table)


def label(ax: Axes, title: str, x: str = "", y: str = "") -> None:
    """Title the axes. Ticks are made only when drawn, so they are given their font here."""
    ax.set(title=title, xlabel=x, ylabel=y)
    ax.tick_params(which="both", labelfontfamily=_FONTS[0], labelsize=9)


def model_title(model: Model) -> str:
    """Name a model, with its r set as mathematics."""
    title = re.sub(r"\br\b( = [\d/]+)?", r"$\g<0>$", str(model))
    return title[0].upper() + title[1:]


def plain_text(text: object) -> str:
    """Return a user's text on one line, without the control characters that would break an SVG."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def count_text(count: int) -> str:
    """Write a size as mathematics, a power of ten as such."""
    power = round(log10(count or 1))
    return (
        f"10^{{{power}}}" if power > 2 and count == 10**power else f"{count:,}".replace(",", "{,}")
    )


def counted(count: int, noun: str) -> str:
    """Write a count with its noun."""
    return f"${count_text(count)}$ {noun}{'s' * (count > 1)}"


def partition_title(nodes: int, modules: int) -> str:
    """Say how many nodes fall into how many modules."""
    return f"{counted(nodes, 'node')} in {counted(modules, 'module')}"


def logarithmic(ax: Axes) -> None:
    """Make both axes logarithmic."""
    ax.set_xscale("log")
    ax.set_yscale("log", nonpositive="mask")
    mark_plainly(ax.xaxis, *ax.get_xlim())
    mark_plainly(ax.yaxis, *ax.get_ylim())


def mark_plainly(axis: Axis, low: float, high: float) -> None:
    """Mark a logarithmic axis that spans little in plain figures: 1, 2, 5, 10."""
    if high < 200 * low and low > 1e-4 and high < 1e5:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high > 8 * low else range(1, 10)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
