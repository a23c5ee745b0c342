"""Estimates of ln P, against the exact sum."""

import math
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest

import irnet
from irnet import Model
from irnet.likelihood import any_rule, estimate_probability, isotropic
from irnet.likelihood.draws import Draws, NoEstimateError, Sampler, converged


def exact_log(tree, model):
    p = irnet.probability(tree, model=model).probability
    return math.log(p.numerator) - math.log(p.denominator)


def shy(net):
    """Make every kind of move that carries a weight, and sometimes start again."""
    target = net.node_by_degree() if net.coin(1, 3) else net.node()
    for other in net.neighbours(target):
        if net.degree(other) > 3 and net.degree(target) == 2 and net.coin(2, net.size):
            return net.again()
    if net.redirects() and net.coin(1, net.degree(target)):
        return net.neighbour(target)
    return target


@pytest.mark.parametrize(
    ("size", "options"),
    [
        (2, {}),
        (3, {}),
        (40, {}),
        (28, {"redirect": "9/10"}),
        (20, {"redirect": "1/3"}),
        (16, {"rule": "ancestor:2", "redirect": "2/3"}),
        (12, {"rule": shy, "redirect": "3/4"}),
    ],
)
def test_an_estimate_agrees_with_the_exact_probability(size, options):
    model = Model(**options)
    tree = irnet.grow(size, model=model, rng=size)
    found = estimate_probability(tree, model=model, rng=1, workers=1)
    assert found.stderr < 0.03
    assert abs(found.log_probability - exact_log(tree, model)) < 4 * found.stderr + 1e-9


@pytest.mark.parametrize(
    "options",
    [
        {"redirect": 0},
        {"directed": True, "redirect": "2/5"},
        {"rule": "preferential"},
        {"rule": "preferential:-1/2"},
    ],
)
def test_where_the_order_does_not_matter_the_answer_is_exact(options):
    model = Model(**options)
    for tree in nx.nonisomorphic_trees(8):  # with every symmetry, and with two centroids
        found = estimate_probability(tree, model=model)
        assert found.stderr == 0
        assert found.log_probability == pytest.approx(exact_log(tree, model), abs=1e-10)


def test_a_rule_that_cannot_be_compiled_is_followed_in_python(monkeypatch):
    def fussy(net):
        target = net.node()
        odds = Fraction(1, net.degree(target))
        return net.neighbour(target) if net.coin(odds.numerator, odds.denominator) else target

    monkeypatch.setattr("irnet.likelihood.curves.MOST_PASSES", 5000)
    model, tree = Model(rule=fussy), irnet.grow(8, model=Model(redirect=0), rng=1)
    with pytest.warns(irnet.Notice, match="is not compiled"):
        found = estimate_probability(tree, model=model, rng=1, workers=1)
    assert abs(found.log_probability - exact_log(tree, model)) < 4 * found.stderr < 0.3


def test_a_tree_that_cannot_grow_has_no_finite_logarithm():
    found = estimate_probability(nx.path_graph(4), model=Model(directed=True))
    assert found.log_probability == -math.inf
    assert '"log_probability": null' in found.render("json")


def test_errors_match_the_scatter_where_chains_must_anneal(monkeypatch):
    monkeypatch.setattr("irnet.likelihood.curves.WORK", 0)
    model = Model(redirect=0.7)
    tree = irnet.grow(300, model=model, rng=1)
    found = [estimate_probability(tree, model=model, rng=seed, workers=1) for seed in range(40)]
    scatter = np.std([each.log_probability for each in found], ddof=1)
    assert 0.7 < scatter / np.mean([each.stderr**2 for each in found]) ** 0.5 < 1.4


def test_the_numbers_depend_on_the_seed_and_not_on_the_workers():
    tree = irnet.grow(20, rng=1)
    one, two = (estimate_probability(tree, rng=5, workers=workers) for workers in (1, 2))
    assert one == two != estimate_probability(tree, rng=6, workers=1)


def test_runs_that_never_agree_give_no_answer():
    def draw(length, runs, rng):
        return Draws(rng.normal(0, 5, (runs, 1, 1)), np.zeros((runs, 1, 1), int))

    with pytest.raises(NoEstimateError, match="no answer"):
        converged(Sampler(draw, float, 1000), 0, 100, np.random.default_rng(1), 1)


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (nx.cycle_graph(4), {}, "needs a tree"),
        (nx.path_graph(5), {"links": 2}, "one link at a time"),
        (nx.path_graph(5), {"redirect": "r"}, "needs a number"),
        (nx.path_graph(isotropic.MOST_NODES + 1), {}, "up to 50,000 nodes"),
        (nx.path_graph(any_rule.MOST_NODES + 1), {"rule": "walk:2"}, "up to 2,000 nodes"),
    ],
)
def test_refusals(graph, options, message):
    with pytest.raises(irnet.InputError, match=message):
        estimate_probability(graph, model=Model(**options))
