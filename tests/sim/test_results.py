"""What `simulate` measures and reports, against the same networks measured in plain Python."""

import csv
import json
from itertools import product

import networkx as nx
import numpy as np
import pytest

import irnet
from irnet import InputError, Model, simulate
from irnet.model import shape_of
from irnet.model.observables import Observable
from irnet.sim.running import job
from tests.sim.fit import agrees, occurs_with

SAMPLERS = ("node-by-node", "nucleus-only")


@pytest.mark.parametrize("family", ["book", "book-defect-b", "book-defect-c"])
def test_a_book_implies_two_links_and_has_its_derived_probability(family):
    result = simulate(16, runs=50_000, families=family, rng=1)
    assert occurs_with(irnet.derive(family, at=16).value, result.estimate().mean, 50_000)


def test_a_users_function_sees_the_network_at_each_size():
    model = Model(redirect="1/2", directed=True)
    diameter = Observable("diameter")
    functions = {
        "ours": "diameter",
        "theirs": lambda graph: diameter.of(shape_of(graph), 1),
        "children": lambda graph: sum(degree == 1 for _, degree in graph.out_degree),
    }
    result = simulate([5, 30], runs=50, model=model, observables=functions, rng=1)
    assert result.means("theirs").tolist() == result.means("ours").tolist()
    assert result.means("children").tolist() == [4, 29]


def test_a_function_takes_any_form_and_returns_several_numbers():
    def from_edges(edges):
        degrees = np.bincount(edges.ravel())
        return {"hub": degrees.max(), "inner": (degrees > 1).sum()}

    def from_nucleus(tree):
        return tree.degrees.max(), len(tree.parents)

    for function, form, size in ((from_edges, "edges", 50), (from_nucleus, "nucleus", 1e7)):
        measured = [function, "max-degree", "nucleus"]
        result = simulate([9, size], runs=20, observables=measured, form=form, keep_values=True)
        assert np.array_equal(result.values[..., :2], result.values[..., 2:])
    assert result.names == ("from_nucleus[0]", "from_nucleus[1]", "max-degree", "nucleus")


@pytest.mark.parametrize("scale", [1, -3, 0.001, 1e30])
def test_a_functions_histogram_bins_its_values_however_the_chunks_fall(scale, monkeypatch):
    def hubs(tree):
        return scale * tree.degrees.max(), 0.25

    monkeypatch.setattr(job, "_SHORTEST_CHUNK_NS", 1e5)
    result = simulate(300, runs=200, histograms=hubs, form="nucleus", bins=20, keep_values=True)
    found = result.histogram("hubs[0]")
    counts, _ = np.histogram(result.values[:, 0, 0], found.edges)
    assert found.counts * 200 == pytest.approx(counts)
    assert (counts.sum(), 10 <= len(counts) <= 20) == (200, True)
    assert (found.edges.dtype.kind == "i") == isinstance(scale, int)
    assert result.histogram("hubs[1]").x == pytest.approx([0.25])


@pytest.mark.parametrize("model", [Model(), Model(rule="copy", redirect="1/3")])
def test_histograms_of_distances_and_of_unbounded_observables(model):
    def pairs_three_apart(graph):
        return np.sum(nx.floyd_warshall_numpy(graph) == 3) / 2

    names = ["distances", "edges", "clustering", "max-degree"]
    result = simulate(30, runs=60, model=model, observables=pairs_three_apart, histograms=names)
    found = result.histogram("distances")
    expected = result.estimate("pairs_three_apart")
    assert (found.x[2], found.density[2], found.stderr[2]) == pytest.approx((3, *expected))
    assert found.counts.sum() == pytest.approx(30 * 29 / 2)
    assert [result.histogram(name).counts.sum() for name in names[1:]] == pytest.approx([1] * 3)


def test_a_sweep_has_r_as_a_column(command):
    words = ("simulate", 9, 12, "--redirect", "0,0.25,1", "--runs", 20_000, "--seed", 1, "--format")
    record = json.loads(command(*words, "json").out)
    rows = record["results"]
    assert [(row["redirect"], row["n"]) for row in rows] == [*product([0, 0.25, 1], [9, 12])]
    for row in rows[::2]:
        exact = irnet.law(9, "nucleus", model=Model(redirect=row["redirect"])).mean
        assert agrees(row["mean"], row["stderr"], exact)
    assert np.diag(record["covariance"]) ** 0.5 == pytest.approx([row["stderr"] for row in rows])
    table = list(csv.DictReader(command(*words, "csv", "--histogram", "degrees").out.splitlines()))
    assert {row["redirect"] for row in table} == {"0.0", "0.25", "1.0"}
    sweep = simulate([9, 12], runs=20_000, model=[Model(redirect=r) for r in (0, 0.25, 1)], rng=1)
    assert sweep.means().ravel().tolist() == [row["mean"] for row in rows]
    assert all("1/4" in sweep.render(format) for format in ("table", "markdown", "latex"))


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_pooled_moments_are_those_of_the_values(sampler):
    names = ["nucleus", "max-degree"]
    options = {"observables": names, "keep_values": True, "sampler": sampler, "rng": 1}
    result = simulate([300, 30], runs=30_011, **options)
    table = result.values.reshape(30_011, 4)
    assert result.sizes == (30, 300)
    assert result.mean.ravel() == pytest.approx(table.mean(axis=0), rel=1e-12)
    assert result.covariance.reshape(4, 4) == pytest.approx(np.cov(table.T) / 30_011, rel=1e-9)
    assert result.stderr.ravel() == pytest.approx(table.std(axis=0, ddof=1) / 30_011**0.5)
    assert np.corrcoef(table.T)[0, 2] > 0.5
    assert (table[:, 2:] >= table[:, :2]).all()


def test_error_bars_match_the_scatter_between_seeds():
    """Chunks that shared draws would leave the means right and these too small."""
    exact = irnet.law(12, "nucleus").mean
    estimates = (simulate(12, runs=2_000_000, rng=seed).estimate() for seed in range(4))
    assert all(agrees(*estimate, exact) for estimate in estimates)
    values = simulate(1e6, runs=2000, observables="max-degree", keep_values=True, rng=1).values
    assert len(np.unique(values)) > 1950


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_histograms_bin_the_values(sampler):
    names = ["max-degree", "degree-rank:3", "nucleus", "degrees"]
    options = {"observables": "degree-count:2", "keep_values": True, "sampler": sampler, "rng": 1}
    result = simulate([10, 2000], runs=3000, histograms=names, bins=20, **options)
    for row, size in enumerate(result.sizes):
        for name in names[:3]:
            found, values = result.histogram(name, size), result.values[:, row]
            counts, _ = np.histogram(values[:, result.names.index(name)], found.edges - 0.5)
            assert found.counts * 3000 == pytest.approx(counts)
            assert found.density @ found.widths == pytest.approx(1)
        degrees = result.histogram("degrees", size)
        assert degrees.counts.sum() == pytest.approx(size)
        pairs = result.estimate("degree-count:2", size)
        assert (degrees.x[1], degrees.density[1], degrees.stderr[1]) == pytest.approx((2, *pairs))
    assert result.histogram("degree-rank:3", 2000).x[-1] == pytest.approx(1 / 3, abs=0.01)


def test_wide_bins_of_the_degree_distribution():
    def between(graph):
        return sum(64 <= degree < 68 for _, degree in graph.degree)

    result = simulate(200, runs=200, observables=between, histograms="degrees", rng=1)
    found = result.histogram("degrees")
    assert found.density[found.x == 65.5] * 4 == pytest.approx(result.estimate().mean)
    assert result.estimate().mean > 0


def test_json_holds_all_that_was_asked_for(command):
    extras = ("--values", "--classes", "--histogram", "degrees", "--family", "star")
    words = ("simulate", 5, 6, "--runs", 40, "--observable", "diameter", *extras, "--seed", 7)
    record = json.loads(command(*words, "--format", "json").out)
    rows = [(row["n"], row["observable"]) for row in record["results"]]
    assert rows == [(5, "diameter"), (5, "star"), (6, "diameter"), (6, "star")]
    errors = [row["stderr"] for row in record["results"]]
    assert np.diag(record["covariance"]) ** 0.5 == pytest.approx(errors)
    assert (record["seed"], record["partial"], len(record["values"])) == (7, False, 160)
    assert sum(row["count"] for row in record["classes"]) == 80
    assert sum(row["density"] for row in record["histograms"]) == pytest.approx(11)
    for format in ("table", "csv", "markdown", "latex"):
        assert "star" in command(*words, "--format", format).out


def test_one_run_has_no_standard_error(command):
    words = ("simulate", 100, "--runs", 1, "--format")
    record = json.loads(command(*words, "json").out)
    assert (record["results"][0]["stderr"], record["covariance"]) == (None, None)
    assert next(csv.DictReader(command(*words, "csv").out.splitlines()))["stderr"] == ""
    assert "no standard error" in command(*words, "table").out
    result = simulate(100, runs=1, histograms="degrees")
    assert (result.estimate().stderr, result.histogram("degrees").stderr) == (None, None)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("10 --runs 0", "runs must be at least 1"),
        ("10 --runs 1e20", "runs must be at most"),
        ("1", "at least 2"),
        ("3 --links 3", "at least 4"),
        ("ten", "must be a number"),
        ("1e16", "too large"),
        ("1e12 --links 2 --rule b", "too large"),
        ("2e9 --links 100", "memory"),
        ("10 --runs 1e14 --values", "the result needs"),
        ("100 --runs 1e13 --classes", "the result needs"),
        ("1000 --classes", "up to N = 100"),
        ("10 --redirect r", "needs a number"),
        ("10 --observable diamter", "did you mean 'diameter'"),
        ("10 --observable degree-rank:11", "at least 11 nodes"),
        ("10 --histogram degrees --bins 0", "bins must be at least 1"),
        ("10 --family two-hub", "fix one hub"),
        ("10 --family book --family star", "links"),
        ("10 --sampler quick", "unknown sampler"),
        ("10 --sampler nucleus-only --redirect 1/2", "redirect = 1"),
        ("10 --redirect 0.5,1/2", "each value of --redirect once"),
        ("3 --links 2 --observable assortativity", "undefined"),
        ("10 --seed -1", "seed must be at least 0"),
        ("10 --workers 0", "workers must be at least 1"),
    ],
)
def test_bad_input_is_refused(command, tmp_path, words, cause):
    assert command("simulate", *words.split(), "-o", tmp_path / "out.csv").is_refusal(cause)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sizes": []}, "at least one size"),
        ({"observables": nx.degree_histogram, "runs": 50}, "the same numbers for every"),
        ({"observables": lambda graph: "3"}, "finite number"),
        ({"observables": lambda graph: [[1, 2]]}, "finite number"),
        ({"observables": lambda graph: np.ones(200_000), "runs": 1}, "the covariance of"),
        ({"observables": len, "form": "igraph"}, "unknown form"),
        ({"form": "nucleus"}, "form= applies only"),
        ({"model": "preferential"}, "model= takes a Model"),
        ({"model": [Model(), Model(links=2)]}, "differ only in redirect="),
        ({"observables": lambda graph: float("nan")}, "finite number"),
        ({"observables": [lambda graph: 1, lambda graph: 2]}, "two observables"),
        ({"observables": len, "sampler": "nucleus-only"}, "node-by-node"),
    ],
)
def test_the_library_refuses_bad_input(options, cause):
    with pytest.raises(InputError, match=cause):
        simulate(**{"sizes": 10, "runs": 2} | options)
