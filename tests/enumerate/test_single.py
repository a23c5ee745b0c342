"""The probability of one graph."""

import json
from fractions import Fraction
from math import factorial, prod

import networkx as nx
import pytest
from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

import irnet
from irnet import Model
from irnet.enumerate.products import product_weight
from irnet.enumerate.subshapes import class_weight
from irnet.model import shape_of
from tests import strategies
from tests.user_rules import dan


@given(strategies.models_and_sizes(strategies.any_models()))
def test_equals_the_enumerated_weight_of_every_class(case):
    model, size = case
    for each in irnet.ensemble(size, model=model):
        assert irnet.probability(each.graph(), model=model).probability == each.probability


@pytest.mark.parametrize(
    ("model", "size"),
    [
        (Model(), 11),
        (Model(links=2), 8),
        (Model(links=2, rule="b"), 7),
        (Model(redirect="r"), 7),
        (Model(links=2, rule="b", redirect="r"), 6),
        (Model(rule="copy", redirect="r"), 5),
        (Model(redirect=0), 10),
        (Model(redirect=0, directed=True), 8),
        (Model(rule="preferential:-1/2"), 10),
    ],
)
def test_equals_the_enumerator_on_larger_graphs(model, size):
    for each in irnet.ensemble(size, model=model):
        assert irnet.probability(each.shape, model=model).probability == each.probability


@given(strategies.trees(), st.booleans(), st.data())
def test_relabelling_changes_nothing(tree, directed, data):
    model, other = (
        Model(redirect="2/3", directed=directed),
        data.draw(strategies.relabelled(tree, directed)),
    )
    assert irnet.probability(tree, model=model) == irnet.probability(other, model=model)


@pytest.mark.parametrize(
    ("graph", "model", "reason"),
    [
        (nx.cycle_graph(4), Model(), "cycle"),
        (nx.Graph([(0, 1), (2, 3)]), Model(), "2 components"),
        (nx.complete_graph(5), Model(links=2), "10 edges"),
        (nx.lollipop_graph(4, 1), Model(links=2), "degree 1"),
        (nx.empty_graph(1), Model(), "fewer nodes"),
        (nx.path_graph(4), Model(directed=True), "no order of arrival"),
        (nx.complete_bipartite_graph(3, 3), Model(links=2), "no order of arrival"),
        (nx.path_graph(6), Model(start=nx.star_graph(3)), "no order of arrival"),
    ],
)
def test_impossible_graphs_say_why(graph, model, reason):
    result = irnet.probability(graph, model=model)
    assert result.probability == 0
    assert reason in result.render()


def test_the_root_is_found_or_named():
    model = Model(directed=True, redirect="1/2")
    chain = nx.DiGraph([("c", "b"), ("b", "a")])
    assert irnet.probability(chain, model=model).probability == Fraction(1, 4)
    assert irnet.probability(chain, model=model, root="b").probability == Fraction(3, 4)
    assert irnet.probability([(1, 0), (2, 1)], model=model).probability == Fraction(1, 4)
    with pytest.raises(irnet.InputError, match="root="):
        irnet.probability(chain.to_undirected(), model=model)
    with pytest.raises(irnet.InputError, match="child to parent"):
        irnet.probability(nx.DiGraph([(0, 1), (0, 2)]), model=model)


@pytest.mark.parametrize(
    "options",
    [
        *({"rule": rule, "redirect": "1/3"} for rule in ("a", "walk:3", "ancestor:2", "copy")),
        *({"rule": rule} for rule in ("preferential:2", "any-ancestor", "enhanced")),
        {"directed": True, "redirect": "r"},
    ],
    ids=str,
)
@pytest.mark.parametrize("family", [nx.path_graph, lambda size: nx.star_graph(size - 1)])
def test_paths_and_stars_equal_the_sum_over_subshapes(options, family):
    for start in (2, 4):
        model, shape = Model(**options, start=family(start)), shape_of(family(14))
        assert product_weight(shape, model) == class_weight(shape, model)


def test_a_long_path_and_a_large_star():
    size = 20_000
    assert irnet.probability(nx.path_graph(size)).probability == Fraction(2, factorial(size - 1))
    assert irnet.probability(nx.star_graph(size)).probability == Fraction(2, size)


def test_a_star_under_a_rule_that_lists_its_leaves_is_refused():
    with pytest.raises(irnet.TooLargeError, match="too many branches"):
        irnet.probability(nx.star_graph(2000), model=Model(rule=dan))


def test_equal_orders_reach_any_size():
    """In the random recursive tree, a rooted tree has N!/∏ (subtree sizes) of the histories."""
    height, model = 12, Model(redirect=0, directed=True)
    tree = nx.balanced_tree(2, height)
    sizes = prod((2 ** (level + 1) - 1) ** 2 ** (height - level) for level in range(height + 1))
    expected = Fraction(len(tree), sizes * 2 ** (2**height - 1))
    assert irnet.probability(tree, model=model).probability == expected


def test_thousands_of_digits_print_in_full():
    r = fmpq(1, 10**25 + 1)
    result = irnet.probability(nx.star_graph(200), model=Model(redirect=str(r)))
    expected = fmpq(1)
    for n in range(3, 201):
        expected *= (1 + r * (n - 2)) / n
    assert len(str(expected.q)) > 4300
    assert json.loads(result.render("json"))["probability"] == str(expected)
    assert all(str(expected) in result.render(form) for form in ("table", "csv", "markdown"))


@pytest.mark.parametrize("size", [200, 20_000])
def test_too_many_subshapes_are_refused(size):
    with pytest.raises(irnet.TooLargeError, match=r"too many sub-shapes.*estimate_probability"):
        irnet.probability(nx.random_labeled_tree(size, seed=1))
