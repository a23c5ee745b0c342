"""Families under any growth rule, against labelled histories and the enumerator."""

from fractions import Fraction

import networkx as nx
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import irnet
from irnet import InputError, Model, check, derive
from irnet.families import parse_family
from tests import user_rules
from tests.formulas.drawing import R, close, decimal, evaluated, grown
from tests.histories import class_weights
from tests.strategies import drawn_rule_models, named_models


def cautious(net):
    target = net.node()
    return net.neighbour(target) if net.degree(target) < 5 else target


def larger_of_two(net):
    one, other = net.node(), net.neighbour(net.node())
    return one if one == other or net.degree(one) > net.degree(other) else other


def later_preferential(net):
    return net.node_by_degree() if net.size > 6 else net.node()


def even_degrees(net):
    target = net.node()
    return net.neighbour(target) if net.degree(target) % 2 else target


def listed_degrees(net):
    target = net.node()
    return net.neighbour(target) if net.degree(target) in {1, 20} else target


def distant_change(net):
    return net.node_by_degree() if net.size > 500 else net.node()


def assert_equals_enumeration(result, sizes):
    for size in sizes:
        wanted = irnet.probability(result.family.shape(size), model=result.model).probability
        assert result.exact(size) == wanted
    assert close(evaluated(result.expression, size), decimal(wanted))


@given(named_models() | drawn_rule_models(several_hosts=False), st.data())
def test_a_drawn_family_follows_a_drawn_rule(model, data):
    assume(not model.links_vary)
    skeleton = grown(data.draw, model.start, data.draw(st.integers(3, 5)), model.links)
    nodes = st.integers(0, skeleton.size - 1)
    spine = data.draw(st.sets(nodes, min_size=model.links, max_size=model.links))
    edges = ",".join(f"{u}-{v}" for u, v in skeleton.edges)
    result = derive(f"{edges}@{','.join(map(str, spine))}", model=model)
    assert_equals_enumeration(result, range(result.system.smallest, result.valid_from + 5))
    if exact := decimal(result.exact(size := 1200)):
        assert close(result.decimal(size, 12), exact, 12)
    assert result.render()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("path", {"rule": "walk:3", "redirect": "1/2"}),
        ("path", {"rule": "preferential:-1/2", "start": nx.path_graph(4)}),
        ("path", {"rule": "ancestor:2", "redirect": "1/3"}),
        ("path", {"rule": "enhanced"}),
        ("path", {"rule": user_rules.dan}),
        ("one-defect", {"rule": "any-ancestor"}),
        ("book", {"links": 2, "rule": "b", "redirect": "1/2"}),
    ],
)
def test_families_match_the_labelled_histories(name, options):
    model = Model(**options)
    result = derive(name, model=model)
    for size in range(result.system.smallest, 7):
        shape = result.family.shape(size).canonical(rooted=model.directed)
        assert result.exact(size) == class_weights(size, model).get(shape, 0)


@pytest.mark.parametrize("name", ["path", "star", "one-defect"])
@pytest.mark.parametrize("rule", [cautious, larger_of_two, later_preferential])
def test_a_rule_with_tests_is_followed_on_both_sides_of_them(name, rule):
    result = derive(name, model=Model(rule=rule))
    assert_equals_enumeration(result, range(3, result.valid_from + 6))


def test_a_test_moves_the_start_no_further_than_it_must():
    assert derive("star", model=Model(rule=cautious)).valid_from == 6
    assert derive("star", model=Model(rule=later_preferential)).valid_from == 7


@pytest.mark.parametrize(("rule", "value"), [("preferential", "1/720"), ("walk:2", "9/2240")])
def test_the_path_of_eight_nodes(rule, value):
    assert derive("path", model=Model(rule=rule), at=8).value == Fraction(value)
    assert check("path", "2/(N-1)!", model=Model(rule=rule)).verdict == "refuted"


def test_rule_a_takes_many_links():
    model = Model(links=40)
    assert_equals_enumeration(derive("book-defect-c", model=model), [43, 44])


@pytest.mark.parametrize("rule", ["walk:2", "ancestor:2"])
def test_a_symbolic_r_holds_at_each_r(rule):
    general = derive("two-hub:2", model=Model(rule=rule, redirect="r"))
    special = derive("two-hub:2", model=Model(rule=rule, redirect="3/7"))
    assert general.exact(9).subs(R, Fraction(3, 7)) == special.exact(9)
    assert close(evaluated(general.expression, 9), decimal(special.exact(9)))
    assert general.render()


@pytest.mark.parametrize("rule", ["preferential:1", "enhanced", "walk:2", cautious])
def test_two_hubs_follow_the_rule(rule):
    hubs = derive("two-hub", model=Model(rule=rule))
    assert hubs.scaling is None
    for m, n in ((1, 1), (1, 7), (6, 2), (5, 5), (7, 6)):
        shape = parse_family(f"two-hub:{n}").shape(m + n + 2)
        assert hubs.exact(m, n) == irnet.probability(shape, model=hubs.model).probability
    assert close(hubs.decimal(60, 20, 40), decimal(hubs.exact(60, 20)), 39)


@pytest.mark.parametrize(
    ("name", "rule", "cause"),
    [
        ("star", "copy", "a fixed number of links"),
        ("two-hub", "copy", "a fixed number of links"),
        ("star", user_rules.dan, "lists the neighbours"),
        ("star", even_degrees, "added, multiplied and compared"),
        ("star", listed_degrees, "added, multiplied and compared"),
        ("star", distant_change, "one answer from 100 nodes"),
        ("two-hub", larger_of_two, "one answer from 100 nodes"),
        ("path", "any-ancestor", "only a few steps"),
    ],
)
def test_a_rule_that_cannot_be_read_says_why(name, rule, cause):
    with pytest.raises(InputError, match=cause):
        derive(name, model=Model(rule=rule))
