"""What the figures of simulated values share: error bars, shades, titles and their table."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from irnet.errors import InputError
from irnet.model import Model
from irnet.plot.style import counted, keep_data, model_title
from irnet.results.report import Kind, Table
lazy from irnet.sim import Simulation

PANEL_INCHES = (4.6, 3.4)

_COLUMNS = {
    **dict.fromkeys(["quantity", "method"], Kind.TEXT),
    **dict.fromkeys(["n", "x", "y", "stderr"], Kind.NUMBER),
}


def keep_curve(
    ax: Axes, quantity: str, method: str, size: int | None, x: Any, y: Any, errors: Any = None
) -> None:
    """Add points to the figure's table, also those for which the page has no room.

    Where `size` is None, x is the size.
    """
    sizes = list(map(int, x)) if size is None else [size] * len(x)
    errors = [None] * len(x) if errors is None else map(float, errors)
    points = zip(sizes, map(float, x), map(float, y), errors, strict=True)
    keep_data(ax, Table.of(_COLUMNS, [(quantity, method, *point) for point in points]))


def draw_estimates(
    ax: Axes, x: Any, means: Any, errors: Any, colour: Any, marker: str, name: str
) -> None:
    """Draw open markers with error bars."""
    seen = clear_of_zero(means, errors)
    look = {"fmt": marker, "color": colour, "markerfacecolor": "none", "elinewidth": 0.7}
    bars = None if errors is None else errors[seen]
    ax.errorbar(np.array(x, float)[seen], means[seen], bars, label=name, **look)


def clear_of_zero(means: Any, errors: Any) -> Any:
    """Mark the estimates that can be drawn: a logarithmic axis has no room for a bar down to 0."""
    return means > (0 if errors is None else 1.01 * errors)


def size_shades(count: int) -> list[Any]:
    """Return colours that darken with the size, and so keep their order in grey."""
    return list(colormaps["viridis"](np.linspace(0, 0.8, count)[::-1]))


def simulation_title(simulation: Simulation) -> str:
    """Name the model and the number of runs."""
    return f"{model_title(simulation.model)}; {counted(simulation.runs, 'run')}"


def check_same_model(*results: Any) -> None:
    """Refuse results of different models."""
    if len({result.model for result in results}) > 1:
        raise InputError("these results are of different models, and cannot share a figure")


def is_ir(model: Model) -> bool:
    """Whether this is isotropic redirection with r = 1, for which the paper's scaling laws hold."""
    return model.rule.kind in ("isotropic", "one-target") and model.redirect == 1
