"""The 95% intervals hold the truth at least 90% of the time, and only a constant has no error."""

import csv
import json
from math import inf

import networkx as nx
import numpy as np
import pytest
from scipy import stats

from irnet import Model, simulate
from irnet.sim.measures.quantities import Range
from irnet.sim.results.intervals import estimate_frequencies, estimate_means

UNKNOWN = Range(-inf, inf, 0)


def coverage(samples, truth, possible):
    """Return the share of the rows whose interval holds the truth."""
    seen = samples.min(1), samples.max(1)
    found = estimate_means(
        samples.mean(1), samples.var(1, ddof=1), samples.shape[1], possible, seen
    )
    return np.mean((found.interval[:, 0] <= truth) & (truth <= found.interval[:, 1]))


@pytest.mark.parametrize("runs", [2, 3, 10, 100, 1000])
def test_exact_coverage_of_an_event_however_rare(runs):
    counts = np.arange(runs + 1.0)
    share = counts / runs
    variance = share * (1 - share) * runs / (runs - 1)
    seen = 1.0 * (counts == runs), 1.0 * (counts > 0)
    as_family = estimate_frequencies(counts, runs, fixed=False)
    as_count = estimate_means(share, variance, runs, Range(0, 10**4, 1), seen)
    as_function = estimate_means(share, variance, runs, UNKNOWN, seen)
    chances = np.geomspace(0.01 / runs, 0.5, 200)[:, None]
    chances = np.vstack([chances, 1 - chances])
    for (_, stderr, interval), least in ((as_family, 0.95), (as_count, 0.92), (as_function, 0.92)):
        holds = (interval[:, 0] <= chances) & (chances <= interval[:, 1])
        assert (stats.binom.pmf(counts, runs, chances) * holds).sum(1).min() >= least
        assert stderr.min() > 0


def test_coverage_of_observables_over_few_runs_and_many():
    names = ["nucleus", "max-degree", "degree-rank:3", "degree-count:30", "diameter"]
    result = simulate([50, 2000], runs=100_000, observables=names, keep_values=True, rng=1)
    for values in result.values.reshape(100_000, -1).T:
        for runs in (2, 3, 5, 10, 50):
            samples = values[: len(values) // runs * runs].reshape(-1, runs)
            assert coverage(samples, values.mean(), Range(0, 2000, 1)) > 0.9


def test_many_runs_give_the_usual_two_standard_errors():
    estimate = simulate(100, runs=10_000, rng=1).estimate()
    low, high = (np.array(estimate.interval) - estimate.mean) / estimate.stderr
    assert (low, high) == pytest.approx((-1.96, 1.96), abs=0.03)


def test_what_was_never_seen_has_an_error_in_every_format(command):
    words = ("simulate", 100, "--runs", 100, "--family", "path", "--observable", "degree-count:99")
    count, path = json.loads(command(*words, "--format", "json").out)["results"]
    assert (path["mean"], path["stderr"]) == (0, 0.01)
    assert path["interval"] == pytest.approx([0, 1 - 0.025 ** (1 / 100)])
    assert count["stderr"] > 0
    *_, row = csv.DictReader(command(*words, "--format", "csv").out.splitlines())
    assert [float(row["interval_low"]), float(row["interval_high"])] == path["interval"]
    for format in ("table", "markdown", "latex"):
        assert "0.000 to 0.036" in command(*words, "--format", format).out


@pytest.mark.parametrize(
    ("size", "model", "observable", "varies"),
    [
        (50, Model(), "edges", False),
        (50, Model(), "triangles", False),
        (50, Model(), "degree-count:50", False),
        (50, Model(directed=True), "diameter", False),
        (4, Model(links=2), "clustering", False),
        (3, Model(), "mean-distance", False),
        (2, Model(), nx.radius, False),
        (50, Model(directed=True, redirect=1 - 1e-12), "mean-distance", True),
        (50, Model(rule="copy", redirect=1e-12), "edges", True),
        (50, Model(), lambda graph: 0.5, True),
    ],
)
def test_only_what_cannot_vary_has_no_error(size, model, observable, varies):
    result = simulate(size, runs=5, model=model, histograms=observable)
    low, high = result.estimate().interval
    assert (result.estimate().stderr > 0, high > low) == (varies, varies)
    assert result.histogram(result.names[0]).stderr.any() == varies
