"""The figures of simulated and exact values, read back from their lines and error bars."""

from math import factorial, log

import numpy as np
import pytest
from matplotlib import pyplot

import irnet
from irnet import InputError, Model, plot

SIZES = [6, 30, 100]


@pytest.fixture(scope="module")
def simulation():
    return irnet.simulate(
        SIZES,
        runs=4000,
        observables="nucleus",
        families=["star", "path"],
        histograms=[*plot.RANKS, "degrees"],
        keep_values=True,
        rng=1,
        workers=1,
    )


def line_named(ax, opening):
    (line,) = (line for line in ax.lines if line.get_label().startswith(opening))
    return line


def estimates(container):
    """Return x, y and half the length of each error bar."""
    dots, _, (bars,) = container.lines
    halves = [(top - bottom) / 2 for (_, bottom), (_, top) in bars.get_segments()]
    return *dots.get_xydata().T, np.array(halves)


def test_max_degree_draws_the_scaled_law_of_each_rank(simulation):
    panels = plot.max_degree(simulation)
    assert [panel.get_xlabel() for panel in panels] == [f"$x = k_{m}/N$" for m in (1, 2, 3)]
    for panel, rank in zip(panels, plot.RANKS, strict=True):
        assert [line.get_label() for line in panel.lines] == [f"$N = {n}$" for n in SIZES]
        exact = irnet.law(6, rank).distribution
        for x, density in panel.lines[0].get_xydata():
            p = float(exact.get(round(6 * x), 0))
            assert abs(density / 6 - p) <= 4 * np.sqrt(p * (1 - p) / simulation.runs)
        assert panel.get_xlim()[1] >= max(exact) / 6


def test_degrees_draws_exact_means_through_the_simulated_ones(simulation):
    counts = irnet.joint_law(6, [f"degree-count:{k}" for k in range(1, 6)])
    ax = plot.degrees(simulation, counts)
    k, exact = line_named(ax, "exact, $N = 6$").get_xydata().T
    assert (exact.sum(), k @ exact, exact[-1]) == pytest.approx((6, 10, 2 / 5))
    x, y, errors = estimates(ax.containers[0])
    assert list(x) == list(k)
    assert (abs(y - exact) < 4 * errors).all()
    assert errors[-1] == pytest.approx(np.sqrt(2 / 5 * 3 / 5 / simulation.runs), rel=0.05)
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")


def test_degrees_breaks_the_line_at_zeros_and_keeps_the_hub():
    """Under full directed redirection only stars grow."""
    model = Model(directed=True)
    stars = irnet.simulate([6, 100], model=model, runs=4, histograms=["degrees"], rng=1, workers=1)
    counts = irnet.joint_law(6, [f"degree-count:{k}" for k in range(1, 6)], model=model)
    ax = plot.degrees(stars, counts)
    line = line_named(ax, "exact")
    np.testing.assert_array_equal(line.get_ydata(), [5, np.nan, np.nan, np.nan, 1])
    assert line.get_marker() == "."
    small, large = (list(estimates(each)[0]) for each in ax.containers)
    assert (small, large) == ([1, 5], [1, pytest.approx(99, rel=0.05)])


def test_the_slope_and_the_collapse_use_the_measured_exponent(simulation):
    before, after = simulation.means("nucleus")[-2:]
    mu = log(after / before) / log(100 / 30)
    (k0, y0), (k1, y1) = line_named(plot.degrees(simulation), "slope").get_xydata()
    assert log(y1 / y0) / log(k1 / k0) == pytest.approx(-1 - mu)
    for size, drawn in zip(SIZES, plot.collapse(simulation).containers, strict=True):
        k, y, _ = estimates(drawn)
        law = simulation.histogram("degrees", size)
        assert (k[0], y[0]) == (2, pytest.approx(law.density[law.x == 2][0] / size**mu))


def test_no_law_of_ir_is_drawn_for_another_rule():
    options = {"runs": 20, "histograms": ["degrees", "max-degree"], "rng": 1, "workers": 1}
    other = irnet.simulate([20, 50], model=Model(rule="preferential"), **options)
    for ax in plot.degrees(other), plot.max_degree_tail(other):
        styles = {line.get_linestyle() for line in ax.lines}
        assert styles and "--" not in styles


def test_rare_events_continue_the_exact_law_of_the_largest_degree(simulation):
    tails = [irnet.tail(14, max_degree=k, rng=k, workers=1) for k in (2, 3, 4)]
    ax = plot.max_degree_tail(simulation, tails)
    x, density, errors = estimates(ax.containers[0])
    exact = irnet.law(14, "max-degree", workers=1).distribution
    assert x.tolist() == [3 / 14, 4 / 14]
    assert (abs(density - [14 * float(exact[k]) for k in (3, 4)]) < 4 * errors).all()
    x, fit = line_named(ax, r"$\exp").get_xydata().T
    assert fit == pytest.approx((4 * x) ** (1 / (2 * x)), rel=1e-6, abs=0)


def test_nucleus_draws_the_means_and_the_exact_values(simulation):
    ax = plot.nucleus(simulation, [irnet.law(n, "nucleus") for n in (5, 2, 4, 3)])
    exact = [[3, 1], [4, 4 / 3], [5, 19 / 12]]
    assert line_named(ax, "exact").get_xydata() == pytest.approx(np.array(exact))
    x, y, errors = estimates(ax.containers[0])
    assert list(x) == SIZES
    assert y == pytest.approx(simulation.means("nucleus"))
    assert errors == pytest.approx(simulation.stderrs("nucleus"))


def test_the_error_of_the_slope_is_that_of_a_jackknife_over_the_runs(simulation):
    values = simulation.values[:, -2:, simulation.names.index("nucleus")]
    before, after = (values.sum(axis=0) - values).T
    slopes = np.log(after / before) / log(100 / 30)
    error = slopes.std() * np.sqrt(len(slopes) - 1)
    written = line_named(plot.nucleus(simulation), "last slope").get_label()
    assert written == rf"last slope, ${slopes.mean():.4f} \pm {error:.4f}$"


def test_families_draws_all_three_methods_in_the_colour_of_the_family(simulation):
    formulas = {"star": lambda n: 2 / (n - 1), "path": lambda n: 2 / factorial(int(n) - 1)}
    ax = plot.families(map(irnet.derive, formulas), simulation, irnet.ensembles(7))
    for name, formula in formulas.items():
        colour = line_named(ax, name).get_color()
        curve, listed, simulated = (line for line in ax.lines if line.get_color() == colour)
        for x, y in (line.get_xydata()[1:].T for line in (curve, listed)):
            assert y == pytest.approx(list(map(formula, x)), rel=1e-5, abs=0)
        assert (curve.get_xdata()[-1], listed.get_xdata()[-1]) == (100, 7)
        # No run was a long path, and a logarithmic axis has no place for that 0.
        assert list(simulated.get_xdata()) == (SIZES if name == "star" else [6])
        assert simulated.get_ydata()[0] == simulation.estimate(name, 6).mean
    assert ax.get_ylim() == (1e-12, 2)


def test_a_family_that_is_never_grown_is_marked():
    star, triangle = irnet.derive("star"), irnet.derive("0-1,1-2,2-0@0")
    legend = plot.families([star, triangle]).get_legend()
    assert legend.get_texts()[1].get_text().endswith("(never grown)")
    with pytest.raises(InputError, match="grows none"):
        plot.families(triangle)


def test_results_of_different_models_never_share_axes(simulation):
    other = Model(redirect=0)
    for draw in (
        lambda: plot.nucleus(simulation, [irnet.law(4, "nucleus", model=other)]),
        lambda: plot.degrees(simulation, irnet.joint_law(4, ["degree-count:1"], model=other)),
        lambda: plot.families(irnet.derive("star", model=other), simulation),
    ):
        with pytest.raises(InputError, match="different models"):
            draw()


def test_given_axes_are_used_and_the_users_style_is_left_alone(simulation):
    before = dict(pyplot.rcParams)
    figure, (left, right) = pyplot.subplots(1, 2)
    assert plot.nucleus(simulation, ax=left) is left
    assert plot.degrees(simulation, ax=right) is right
    assert pyplot.get_fignums() == [figure.number]
    assert dict(pyplot.rcParams) == before
