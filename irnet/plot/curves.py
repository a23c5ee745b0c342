"""The nucleus and the families against N: simulated, beside exact values on the same axes."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from irnet.errors import InputError, option
from irnet.families import Family
from irnet.plot.estimates import (
    PANEL_INCHES,
    check_same_model,
    draw_estimates,
    keep_curve,
    simulation_title,
)
from irnet.plot.style import (
    COLOURS,
    FAINT,
    label,
    logarithmic,
    model_title,
    new_axes,
    styled,
)
lazy from irnet.enumerate.classes import Ensemble
lazy from irnet.enumerate.laws import Law
lazy from irnet.formulas import Derivation
lazy from irnet.sim import Simulation

_CURVE_POINTS = 60
_SMALLEST_PROBABILITY = 1e-12


@styled
def nucleus(simulation: Simulation, exact: Iterable[Law] = (), *, ax: Axes | None = None) -> Axes:
    """Draw the mean size of the nucleus against N, with the slope between the last two sizes.

    Parameters
    ----------
    simulation
        What `irnet.simulate` returns for the observable ``nucleus`` at several sizes.
    exact
        What `irnet.law` returns for ``nucleus`` at each of some sizes.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> nucleus(irnet.simulate([10, 100], runs=50, rng=1, workers=1)).get_xlabel()
    'nodes $N$'
    """
    sizes, means = np.array(simulation.sizes, float), simulation.means("nucleus")
    if not means.any():
        raise InputError("the nucleus is empty at these sizes; give a larger one")
    ax = ax or new_axes(*PANEL_INCHES)
    errors = simulation.stderrs("nucleus")
    draw_estimates(ax, sizes, means, errors, COLOURS[0], "o", "simulated")
    keep_curve(ax, "nucleus", "simulated", None, simulation.sizes, means, errors)
    if laws := sorted(exact, key=lambda law: law.size):
        check_same_model(simulation, *laws)
        keep_curve(ax, "nucleus", "exact", None, [n.size for n in laws], [n.mean for n in laws])
        points = np.array([(law.size, float(law.mean)) for law in laws if law.mean > 0])
        ax.plot(*points.reshape(-1, 2).T, color=COLOURS[1], linewidth=1.5, label="exact")
    if len(sizes) > 1 and means[-2] > 0 and simulation.covariance is not None:
        column = simulation.names.index("nucleus")
        # The two means come from the same runs, so their covariance enters the error.
        gradient = np.array([-1, 1]) / means[-2:] / np.log(sizes[-1] / sizes[-2])
        slope = np.log(means[-1] / means[-2]) / np.log(sizes[-1] / sizes[-2])
        variance = gradient @ simulation.covariance[-2:, column, -2:, column] @ gradient
        error = np.sqrt(max(variance, 0))
        places = int(np.clip(1 - np.floor(np.log10(error or 1)), 2, 6))
        name = rf"last slope, ${slope:.{places}f} \pm {error:.{places}f}$"
        line = means[-1] * (sizes / sizes[-1]) ** slope
        ax.plot(sizes, line, "--", color=FAINT, linewidth=0.8, zorder=1, label=name)
    logarithmic(ax)
    ax.legend(loc="upper left")
    label(ax, simulation_title(simulation), "nodes $N$", "mean size of the nucleus")
    return ax


@styled
def families(
    derivations: Derivation | Iterable[Derivation],
    simulation: Simulation | None = None,
    ensembles: Iterable[Ensemble] = (),
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw derived probabilities against N, with enumerated and simulated values on them.

    Parameters
    ----------
    derivations
        What `irnet.derive` returns, for one family or for several.
    simulation
        What `irnet.simulate` returns with the same ``families``.
    ensembles
        What `irnet.ensembles` returns.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> families(irnet.derive("star")).get_ylabel()
    'probability'
    """
    derived: list[Any] = [derivations] if hasattr(derivations, "model") else list(derivations)
    ensembles = list(ensembles)
    check_same_model(*derived, *ensembles, *([simulation] if simulation else []))
    check_curves(derived)
    ax = ax or new_axes(PANEL_INCHES[0] + 1.2, PANEL_INCHES[1])
    largest = max(
        [*(simulation.sizes if simulation else [1000]), *(each.size for each in ensembles)]
    )
    for index, derivation in enumerate(derived):
        family, colour = derivation.family, COLOURS[index % len(COLOURS)]
        first = max(family.smallest, derivation.model.start.size)
        sizes = np.unique(np.geomspace(first, max(largest, first + 1), _CURVE_POINTS).round())
        curve = [float(derivation.decimal(int(size), 6)) for size in sizes]
        name = str(family) + " (never grown)" * (derivation.expression == 0)
        ax.plot(sizes, curve, color=colour, linewidth=1, label=name)
        keep_curve(ax, str(family), "derived", None, sizes, curve)
        listed = [each for each in ensembles if each.size >= first]
        weights = [float(each.weight(family.shape(each.size))) for each in listed]
        ax.plot([each.size for each in listed], weights, ".", color=colour)
        keep_curve(ax, str(family), "exact", None, [each.size for each in listed], weights)
        if simulation:
            means, errors = simulation.means(str(family)), simulation.stderrs(str(family))
            draw_estimates(ax, simulation.sizes, means, errors, colour, "s", "")
            keep_curve(ax, str(family), "simulated", None, simulation.sizes, means, errors)
    logarithmic(ax)
    ax.set_ylim(max(ax.get_ylim()[0], _SMALLEST_PROBABILITY), min(ax.get_ylim()[1], 2))
    keys = [Line2D([], [], color=FAINT, linewidth=1, label="derived")]
    if ensembles:
        keys.append(Line2D([], [], color=FAINT, marker=".", ls="", label="enumerated"))
    if simulation:
        keys.append(Line2D([], [], color=FAINT, marker="s", mfc="none", ls="", label="simulated"))
    handles = [*ax.get_legend_handles_labels()[0], Line2D([], [], ls="", label=" "), *keys]
    ax.legend(handles=handles, loc="upper left", bbox_to_anchor=(1, 1))
    title = simulation_title(simulation) if simulation else model_title(derived[0].model)
    label(ax, title, "nodes $N$", "probability")
    return ax


def check_curves(derived: Sequence[Derivation]) -> None:
    """Refuse derivations that give no curve against N."""
    if any(each.model.symbolic for each in derived):
        raise InputError(f"a curve needs a number for {option('redirect')}, not the symbol r")
    if not all(hasattr(each, "solution") for each in derived):
        raise InputError("two-hub has several members of each size: fix one hub, as two-hub:2")
    if not all(isinstance(each.family, Family) for each in derived):
        raise InputError("this figure draws the probabilities of families, and no means")
    if all(each.expression == 0 for each in derived):
        raise InputError("this model grows none of these families; name one that it does")
