"""The laws of the largest degrees, and the mean number of nodes of each degree."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from math import exp, hypot, log
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from irnet.errors import InputError
from irnet.model.observables import Observable
from irnet.plot.estimates import (
    PANEL_INCHES,
    check_same_model,
    clear_of_zero,
    draw_estimates,
    is_ir,
    keep_curve,
    simulation_title,
    size_shades,
)
from irnet.plot.style import (
    COLOURS,
    FAINT,
    INK,
    MARKERS,
    count_text,
    label,
    logarithmic,
    new_axes,
    styled,
)
lazy from irnet.enumerate.laws import JointLaw
lazy from irnet.sim import Simulation, Tail

RANKS = ("max-degree", "degree-rank:2", "degree-rank:3")

_MARKERS_ACROSS = 70


@styled
def max_degree(simulation: Simulation, *, ax: Sequence[Axes] | None = None) -> Sequence[Axes]:
    """Draw the laws of the three largest degrees over N: a panel each, and a curve for each size.

    Parameters
    ----------
    simulation
        What `irnet.simulate` returns with ``histograms=irnet.plot.RANKS``.
    ax
        Three axes to draw on; by default those of a new figure.

    Returns
    -------
    Sequence[Axes]

    Examples
    --------
    >>> import irnet
    >>> len(max_degree(irnet.simulate(50, runs=50, histograms=RANKS, rng=1, workers=1)))
    3
    """
    panels = new_axes(7.0, 2.7, columns=len(RANKS)) if ax is None else ax
    if ax is None:
        panels[0].figure.suptitle(simulation_title(simulation), fontsize=10)
    for rank, (name, panel) in enumerate(zip(RANKS, panels, strict=True), start=1):
        reach = 0.0
        for size, colour in zip(simulation.sizes, size_shades(len(simulation.sizes)), strict=True):
            found = simulation.histogram(name, size)
            panel.plot(found.x, found.density, color=colour, label=f"$N = {count_text(size)}$")
            keep_curve(panel, name, "simulated", size, found.x, found.density, found.stderr)
            reach = max(reach, found.edges[1:][found.counts > 0].max() / size)
            if found.stderr is not None:
                low, high = found.density - found.stderr, found.density + found.stderr
                panel.fill_between(found.x, low, high, color=colour, alpha=0.25, linewidth=0)
        panel.set_ylim(bottom=0)
        panel.set_xlim(0, 1.02 * reach)
        label(panel, "", f"$x = k_{rank}/N$", "probability density" * (rank == 1))
    panels[-1].legend(loc="upper right")
    return panels


@styled
def max_degree_tail(
    simulation: Simulation, tails: Iterable[Tail] = (), *, ax: Axes | None = None
) -> Axes:
    """Draw the law of the largest degree on logarithmic axes, down into its rare small values.

    Under isotropic redirection the paper's fit is added: ln M(x) = −ln(1/4x)/2x.

    Parameters
    ----------
    simulation
        What `irnet.simulate` returns with ``histograms=["max-degree"]``.
    tails
        What `irnet.tail` returns, at pairs of neighbouring degrees K − 1 and K. Each pair gives
        the density M(K/N) = N [P(k_max ≤ K) − P(k_max ≤ K − 1)].
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> simulation = irnet.simulate(50, runs=200, histograms=["max-degree"], rng=1, workers=1)
    >>> max_degree_tail(simulation).get_yscale()
    'log'
    """
    tails = list(tails)
    check_same_model(simulation, *tails)
    ax = ax or new_axes(*PANEL_INCHES)
    for size, colour in zip(simulation.sizes, size_shades(len(simulation.sizes)), strict=True):
        found = simulation.histogram("max-degree", size)
        is_clear = clear_of_zero(found.density, found.stderr)
        ax.plot(found.x, np.where(is_clear, found.density, np.nan), color=colour)
    for size, marker in zip(sorted({tail.size for tail in tails}), cycle(MARKERS), strict=False):
        x, density, errors = _densities([tail for tail in tails if tail.size == size])
        name = f"rare events, $N = {count_text(size)}$"
        draw_estimates(ax, x, density, errors, COLOURS[1], marker, name)
        keep_curve(ax, "max-degree", "rare events", size, x, density, errors)
    if is_ir(simulation.model) and simulation.model.grows_trees:
        x = np.geomspace(min(ax.dataLim.minposx, 0.1), 0.25, 40)
        fit = np.exp(-np.log(1 / (4 * x)) / (2 * x))
        ax.plot(x, fit, "--", color=INK, linewidth=0.8, label=r"$\exp[-\ln(1/4x)\,/\,2x]$")
        keep_curve(ax, "max-degree", "the paper's fit", simulation.sizes[-1], x, fit)
    logarithmic(ax)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="lower right")
    label(ax, simulation_title(simulation), "$x = k_1/N$", "probability density")
    return ax


@styled
def degrees(
    simulation: Simulation, exact: JointLaw | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the mean number of nodes of each degree.

    Under isotropic redirection the slope −(1 + μ) is added, with the μ of `collapse`.

    Parameters
    ----------
    simulation
        What `irnet.simulate` returns with ``histograms=["degrees"]``.
    exact
        What `irnet.joint_law` returns for some ``degree-count:K``.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> simulation = irnet.simulate(100, runs=50, histograms=["degrees"], rng=1, workers=1)
    >>> degrees(simulation).get_xlabel()
    'degree $k$'
    """
    ax = ax or new_axes(*PANEL_INCHES)
    _draw_degree_counts(ax, simulation, "N_k")
    lowest = ax.dataLim.minposy
    if is_ir(simulation.model) and (mu := nucleus_slope(simulation)) is not None:
        _draw_slope(ax, simulation, mu)
    if exact is not None:
        check_same_model(simulation, exact)
        counts = [
            each for each in map(Observable.parse, exact.observables) if each.kind == "degree-count"
        ]
        means = sorted((each.index, float(exact.marginal(str(each)).mean)) for each in counts)
        k, mean = np.array(means).reshape(-1, 2).T
        keep_curve(ax, "N_k", "exact", exact.size, k, mean)
        # A count of zero breaks the line, so a point that stands alone needs its own dot.
        look: dict[str, Any] = {"color": INK, "linewidth": 0.9, "marker": ".", "markersize": 3}
        ax.plot(k, np.where(mean > 0, mean, np.nan), label=f"exact, $N = {exact.size}$", **look)
    logarithmic(ax)
    ax.set_ylim(bottom=max(ax.get_ylim()[0], lowest / 1000))
    ax.legend(loc="best")
    label(
        ax,
        simulation_title(simulation),
        "degree $k$",
        r"nodes of that degree, $\langle N_k \rangle$",
    )
    return ax


@styled
def collapse(simulation: Simulation, *, ax: Axes | None = None) -> Axes:
    """Draw N_k/N^μ for the degrees of the nucleus, which falls on one curve at all large sizes.

    μ is measured: it is the slope of the mean nucleus between the last two sizes.

    Parameters
    ----------
    simulation
        What `irnet.simulate` returns with ``histograms=["degrees"]``.
    ax
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    Axes

    Examples
    --------
    >>> import irnet
    >>> sizes = [100, 1000]
    >>> simulation = irnet.simulate(sizes, runs=50, histograms=["degrees"], rng=1, workers=1)
    >>> len(collapse(simulation).containers)
    2
    """
    if (mu := nucleus_slope(simulation)) is None:
        raise InputError("a collapse needs two sizes at which the nucleus is not empty")
    ax = ax or new_axes(*PANEL_INCHES)
    _draw_degree_counts(ax, simulation, "N_k/N^mu", simulation.model.links + 1, mu)
    logarithmic(ax)
    ax.legend(loc="best")
    y = rf"$\langle N_k \rangle / N^\mu$, with $\mu = {mu:.2f}$"
    label(ax, simulation_title(simulation), "degree $k$", y)
    return ax


def nucleus_slope(simulation: Simulation) -> float | None:
    """Return d ln E[nucleus] / d ln N between the last two sizes, if there is a nucleus at both."""
    sizes = simulation.sizes[-2:]
    laws = [simulation.histogram("degrees", size) for size in sizes]
    nuclei = [law.counts[law.x > simulation.model.links].sum() for law in laws]
    if len(sizes) < 2 or not all(nuclei):
        return None
    return log(nuclei[1] / nuclei[0]) / log(sizes[1] / sizes[0])


def _draw_degree_counts(
    ax: Axes, simulation: Simulation, quantity: str, least_degree: int = 0, power: float = 0
) -> None:
    """Draw N_k/N^power at each size."""
    widest = simulation.histogram("degrees", simulation.sizes[-1])
    spacing = widest.x[widest.counts > 0][-1] ** (1 / _MARKERS_ACROSS)
    shades = size_shades(len(simulation.sizes))
    for size, colour, marker in zip(simulation.sizes, shades, cycle(MARKERS), strict=False):
        found = simulation.histogram("degrees", size)
        kept = (found.counts > 0) & (found.x >= least_degree)
        k, counts = found.x[kept], found.density[kept] / size**power
        errors = None if found.stderr is None else found.stderr[kept] / size**power
        keep_curve(ax, quantity, "simulated", size, k, counts, errors)
        clear = np.flatnonzero(clear_of_zero(counts, errors))
        shown = counts * np.isin(np.arange(len(k)), clear[_spaced(k[clear], spacing)])
        draw_estimates(ax, k, shown, errors, colour, marker, f"$N = {count_text(size)}$")


def _draw_slope(ax: Axes, simulation: Simulation, mu: float) -> None:
    """Draw k^−(1 + μ) a little above the largest size, over the middle of its degrees."""
    size = simulation.sizes[-1]
    found = simulation.histogram("degrees", size)
    k = float(size) ** np.array([0.25, 0.75])
    line = 6 * np.interp(k[0], found.x, found.density) * (k / k[0]) ** -(1 + mu)
    name = rf"slope $-(1 + \mu) = {-1 - mu:.2f}$"
    ax.plot(k, line, "--", color=FAINT, linewidth=0.9, label=name)
    keep_curve(ax, "N_k", "slope", size, k, line)


def _densities(tails: Sequence[Tail]) -> Any:
    """Return x, the density and its error, from independent estimates at neighbouring degrees."""
    chance = {tail.max_degree: exp(tail.log_probability) for tail in tails}
    error = {tail.max_degree: chance[tail.max_degree] * tail.stderr for tail in tails}
    size = tails[0].size
    points = [
        (k / size, size * (chance[k] - chance[k - 1]), size * hypot(error[k], error[k - 1]))
        for k in sorted(chance)
        if k - 1 in chance
    ]
    return np.reshape(points, (-1, 3)).T


def _spaced(x: Any, ratio: float) -> list[int]:
    """Choose points at least this ratio apart, since bins crowd along a logarithmic axis.

    The choice runs down from the last point, which is the hub's.
    """
    chosen: list[int] = []
    for index in reversed(range(len(x))):
        if not chosen or ratio * x[index] <= x[chosen[-1]]:
            chosen.append(index)
    return chosen
