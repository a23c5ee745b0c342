"""P(k_max ≤ K) against exact laws, and its error against its scatter."""

import json
from fractions import Fraction
from math import lgamma, log

import networkx as nx
import numpy as np
import pytest

import irnet
from irnet import Model, Notice, tail
from irnet.sim.tails import estimate

# With 20 runs, Student's t passes this about once in 10^5 comparisons.
ERRORS = 6


def exact_logarithms(size, model):
    law = irnet.law(size, "max-degree", model=model).distribution
    return {most: log(sum(p for k, p in law.items() if k <= most)) for most in law}


def agrees(found, exact):
    return abs(found.log_probability - exact) <= ERRORS * found.stderr < 1


@pytest.fixture
def few_copies(monkeypatch):
    monkeypatch.setattr(estimate, "_LEAST_NODES", 0)


def test_every_degree_agrees_with_the_exact_law(few_copies):
    for most, exact in exact_logarithms(14, Model()).items():
        assert agrees(tail(14, most, runs=20, rng=1), exact)


@pytest.mark.parametrize(
    "model",
    [
        Model(redirect=0),
        Model(redirect="1/2", start=nx.cycle_graph(4)),
        Model(redirect="99/100", directed=True),
        Model(rule="preferential:-1/2"),
    ],
    ids=str,
)
def test_other_rules_and_starts_agree_with_their_exact_laws(model):
    exact = exact_logarithms(10, model)
    for most in (3, 7):
        assert agrees(tail(10, most, model=model, runs=40, rng=1), exact[most])


def test_a_rule_that_runs_in_python():
    def either(net):
        return net.node() if net.coin(1, Fraction(1, 2).denominator) else net.node_by_degree()

    model = Model(rule=either)
    with pytest.warns(Notice, match="Python"):
        found = tail(6, 3, model=model, runs=20, rng=1)
    assert agrees(found, exact_logarithms(6, model)[3])


def test_the_path(few_copies):
    assert agrees(tail(40, 2, runs=20, rng=1), log(2) - lgamma(40))


def test_the_error_is_the_scatter_between_seeds(few_copies):
    exact = exact_logarithms(14, Model())[3]
    found = [tail(14, 3, runs=20, rng=seed, workers=1) for seed in range(40)]
    scatter = np.sqrt(np.mean([(each.log_probability - exact) ** 2 for each in found]))
    assert 0.7 < scatter / np.mean([each.stderr for each in found]) < 1.4


def test_the_command_and_its_checkpoint(command, tmp_path, few_copies):
    words = ("tail", 30, "--max-degree", 5, "--runs", 20, "--format")
    first = command(*words, "json", "--checkpoint", tmp_path / "run")
    record = json.loads(first.out)
    assert command(*words, "json", "--checkpoint", tmp_path / "run") == first
    assert command(*words, "json", "--seed", record["seed"], "--workers", 3) == first
    assert record["interval"][0] < record["log_probability"] < record["interval"][1]
    for format in ("table", "csv", "markdown", "latex"):
        assert "interval" in command(*words, format).out


def test_a_degree_that_no_network_can_pass_is_certain():
    found = tail(1e9, 1e9)
    assert (found.log_probability, found.stderr, "1 exactly" in found.render()) == (0, 0, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("10 --max-degree 1", "the probability is 0"),
        ("10 --max-degree 0", "the probability is 0"),
        ("10 --max-degree 5 --directed", "the probability is 0, or"),
        ("10 --max-degree 2.5", "whole number"),
        ("10 --max-degree 3 --links 2", "one link"),
        ("10 --max-degree 3 --rule copy", "one link"),
        ("10 --max-degree 3 --redirect r", "a number for --redirect"),
        ("10 --max-degree 3 --runs 2", "at least 20"),
        ("1e9 --max-degree 100", "at most 100,000 nodes"),
        ("1e4 --max-degree 2", "so seldom"),
    ],
)
def test_bad_input_is_refused(command, words, cause):
    assert command("tail", *words.split()).is_refusal(cause)
